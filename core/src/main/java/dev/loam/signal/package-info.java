/** Signals to this process, for the commands. The library itself handles none. */
@NullMarked
package dev.loam.signal;

import org.jspecify.annotations.NullMarked;
