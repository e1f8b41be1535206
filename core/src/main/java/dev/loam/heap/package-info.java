/** What the commands do about the heap of their own JVM. The library leaves a program's alone. */
@NullMarked
package dev.loam.heap;

import org.jspecify.annotations.NullMarked;
