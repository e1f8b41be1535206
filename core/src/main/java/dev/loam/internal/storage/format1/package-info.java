/**
 * Reads the checkpoints of format 1, which Loam 0.1.0 wrote. Its log is that of format 2. Nothing
 * here writes, and none of it is loaded for a store of format 2.
 *
 * <p>A checkpoint is an {@link dev.loam.internal.storage.format1.OldManifest} and a stack of {@link
 * dev.loam.internal.storage.format1.OldRun}s, each a partial tree that overrides those beneath it.
 * {@link dev.loam.internal.storage.format1.OldLayer} shows the whole stack as one layer of format
 * 2.
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>A run that holds a node holds all its ancestors, with their metadata as of that run.
 *   <li>A tombstone hides its name in older runs, and an opaque branch hides all their members.
 * </ul>
 */
@NullMarked
package dev.loam.internal.storage.format1;

import org.jspecify.annotations.NullMarked;
