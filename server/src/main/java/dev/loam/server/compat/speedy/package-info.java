/** The Speedy KV door: keys over HTTP, permanent or expiring, in the subtree {@code kv}. */
@NullMarked
package dev.loam.server.compat.speedy;

import org.jspecify.annotations.NullMarked;
