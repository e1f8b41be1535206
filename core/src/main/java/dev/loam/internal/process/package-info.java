/** The signals and the heap of this JVM, for Loam's own programs. The library touches neither. */
@NullMarked
package dev.loam.internal.process;

import org.jspecify.annotations.NullMarked;
