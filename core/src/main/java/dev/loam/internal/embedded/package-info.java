/**
 * The store in a directory, which any number of processes use at once without a daemon.
 *
 * <p>{@link dev.loam.internal.embedded.GroupCommit} gathers writes into batches. {@link
 * dev.loam.internal.embedded.LogAppender} runs a batch under the log's lock, syncs one frame and
 * publishes it. {@link dev.loam.internal.embedded.LogTailer} keeps this process's {@link
 * dev.loam.internal.engine.StoreView} up to date with what any process has published. {@link
 * dev.loam.internal.embedded.LogCheckpointer} turns the log into checkpoints.
 *
 * <p>Invariants: a view holds only what is durable; a position is published only after its sync;
 * after a failed sync this engine writes no more.
 */
@NullMarked
package dev.loam.internal.embedded;

import org.jspecify.annotations.NullMarked;
