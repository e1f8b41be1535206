/**
 * Runs a step under its lease, on the side that has threads and processes: it waits for the lease,
 * renews it, and tells whether a local holder is alive.
 */
@NullMarked
package dev.loam.internal.steps;

import org.jspecify.annotations.NullMarked;
