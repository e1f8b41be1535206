/**
 * The backend for a tree that this process holds: reads, transactions, feeds, renewals and sweeps.
 * Where commits come from, Loam's own log or Raft's, is behind {@link
 * dev.loam.internal.engine.CommitSource}. {@link dev.loam.internal.engine.Maintenance} turns either
 * log into checkpoints.
 */
@NullMarked
package dev.loam.internal.engine;

import org.jspecify.annotations.NullMarked;
