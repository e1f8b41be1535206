/**
 * The size of this process's heap, and the one budget in which a server counts what its clients
 * hold. The fixed limits, which never depend on the heap, are in {@link
 * dev.loam.internal.value.Limits}.
 */
@NullMarked
package dev.loam.internal.memory;

import org.jspecify.annotations.NullMarked;
