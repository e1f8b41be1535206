/**
 * Proposes commands to Raft's log, and applies that log to this node's tree.
 *
 * <p>Each node gathers its callers' writes into one entry at a time, and answers them when it
 * applies that entry itself. Reads wait for the first entry that the node proposes after they came.
 *
 * <p>Invariants: an entry names a term, and enters the log only in that term and only once. So a
 * node that applies a later term without having applied its entry knows that the entry is lost, and
 * proposes it again. A checkpoint is never taken between the parts of a large entry. An entry runs
 * under the rules of the release that proposed it, on every node and at every replay.
 */
@NullMarked
package dev.loam.cluster.replica;

import org.jspecify.annotations.NullMarked;
