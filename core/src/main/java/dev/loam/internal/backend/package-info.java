/**
 * The one contract between the doors and the places where a tree can live. Embedded, remote and
 * replicated stores are each a {@link dev.loam.internal.backend.Backend}.
 */
@NullMarked
package dev.loam.internal.backend;

import org.jspecify.annotations.NullMarked;
