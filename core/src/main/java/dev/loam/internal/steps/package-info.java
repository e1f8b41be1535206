/**
 * Runs a step under its lease: waits for the lease, renews it, and tells whether a local holder is
 * alive. The rules are the deterministic commands in {@code commands.steps}; the threads, clocks
 * and processes are here.
 */
@NullMarked
package dev.loam.internal.steps;

import org.jspecify.annotations.NullMarked;
