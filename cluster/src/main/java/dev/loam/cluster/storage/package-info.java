/**
 * What a node keeps on disk, all in the subdirectory {@code cluster} of its store's directory.
 *
 * <pre>
 * node                  who this node is; "node.new" until Ratis has made its own files
 * acquaintances         the founders' directories, and this one once it has been accepted
 * diverged              only on a node whose commits have differed from a majority's
 * tree/                 the engine's checkpoint, which is also Raft's snapshot, and its checksum
 * raft/GROUP/current/   Ratis's log, term and vote
 * raft/GROUP/sm/        hard links to checkpoints that are being sent, or one that was received
 * raft/GROUP/tmp/       a checkpoint that is being received
 * </pre>
 *
 * <p>What is beneath {@code raft} is the business of {@link dev.loam.cluster.ratis}.
 *
 * <p>Invariants: a node that has lost any of these never starts again under its name. The store's
 * directory has no manifest of its own, so nothing can open it as an embedded store.
 */
@NullMarked
package dev.loam.cluster.storage;

import org.jspecify.annotations.NullMarked;
