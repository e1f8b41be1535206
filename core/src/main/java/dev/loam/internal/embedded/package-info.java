/**
 * The store in a directory, which any number of processes use at once without a daemon.
 *
 * <p>{@link dev.loam.internal.embedded.GroupCommit} gathers writes into batches, and finds threads
 * for them. {@link dev.loam.internal.embedded.LogAppender} applies each batch under the log's lock,
 * while it syncs and publishes the frame of those before. {@link
 * dev.loam.internal.embedded.LogTailer} keeps this process's {@link
 * dev.loam.internal.engine.StoreView} up to date with what any process has published. {@link
 * dev.loam.internal.embedded.LogCheckpointer} turns the log into checkpoints.
 *
 * <p>Invariants: a view holds only what is durable; at most one frame is unsynced; a position is
 * published, and a write answered, only after the sync of all that it has changed or seen; after a
 * failed sync this engine writes no more.
 */
@NullMarked
package dev.loam.internal.embedded;

import org.jspecify.annotations.NullMarked;
