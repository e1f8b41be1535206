/**
 * Apocrypha's TCP protocol. Each way, a message is its length (4 bytes, big-endian) and then that
 * much UTF-8: a request's words, each ended by a newline, or the text that they print.
 */
@NullMarked
package dev.loam.server.compat.apocrypha;

import org.jspecify.annotations.NullMarked;
