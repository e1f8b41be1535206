/**
 * The server's side of {@link dev.loam.internal.remote.Wire}, for Java clients, {@code loam
 * --server} and {@code loamc}. Invariants: every command passes its caller's guard; a session ends
 * with its connection or its lease, but never during its commit; no worker thread waits for the
 * transaction lock.
 */
@NullMarked
package dev.loam.server.wire;

import org.jspecify.annotations.NullMarked;
