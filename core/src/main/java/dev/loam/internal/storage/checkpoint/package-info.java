/**
 * The tree on disk, as of some position in a source of commits: Loam's own log, or Raft's.
 *
 * <p>A checkpoint is a {@link dev.loam.internal.storage.checkpoint.Manifest} that lists runs. A
 * flush adds a run with only what has changed, and merges keep the runs few and give space back.
 *
 * <p>A run consists of parts: immutable files of bounded size, which are searched in place. {@link
 * dev.loam.internal.storage.checkpoint.PartWriter} has their format. Sticky data and each {@link
 * dev.loam.internal.storage.checkpoint.ExpiryClass} have parts of their own, so that erasure
 * rewrites little that stays. So has the history of a large run: see {@link
 * dev.loam.internal.storage.checkpoint.HistoryParts}.
 *
 * <p>Invariants: a file is synced, and its name is synced, before the manifest names it. Nothing is
 * deleted before the manifest that drops it is synced. Files are unlinked and never overwritten, so
 * another process's snapshot stays good. No key is in two parts of one run.
 */
@NullMarked
package dev.loam.internal.storage.checkpoint;

import org.jspecify.annotations.NullMarked;
