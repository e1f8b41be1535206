/**
 * What an operator watches: whether the server can read and write, and the measurements of its
 * store, its certificates and its cluster. A scrape needs no majority, since it matters most when
 * there is none.
 */
@NullMarked
package dev.loam.server.monitor;

import org.jspecify.annotations.NullMarked;
