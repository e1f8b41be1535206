/** Implements the Java API: it turns calls into commands for a backend, and their results back. */
@NullMarked
package dev.loam.internal.client;

import org.jspecify.annotations.NullMarked;
