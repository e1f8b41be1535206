/**
 * Processes as the operating system shows them, and the threads, the signals and the heap of this
 * JVM. Only Loam's own programs touch the last two, never the library.
 */
@NullMarked
package dev.loam.internal.process;

import org.jspecify.annotations.NullMarked;
