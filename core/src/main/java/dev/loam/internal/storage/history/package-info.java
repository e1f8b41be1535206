/**
 * The records in which a store keeps its past. They lie in the tree's own layers, so they are
 * flushed, checked and sent to other nodes with it. This package does not know what a node is.
 *
 * <p>Each change adds a {@link dev.loam.internal.storage.history.HistoryEntry} with what it has
 * replaced to one {@link dev.loam.internal.storage.history.EntryStream}. Many entries share a
 * record, so a write costs no second look-up. There is no index: a node names the entry that made
 * it, which holds the node before, and so on. A {@link
 * dev.loam.internal.storage.history.HistoryTombstone} starts that chain for a name that is gone.
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>Entries follow from the changes in the log, which therefore holds none of them.
 *   <li>What is kept is decided by the {@link dev.loam.internal.storage.history.Floor}s and the
 *       {@link dev.loam.internal.storage.history.HistoryLedger}'s horizon, which only commits
 *       change. Merges drop the rest when it suits them, and no reader can tell whether they have.
 *   <li>A value is stored once: in the tree, or in the entry of the change that took it out.
 * </ul>
 */
@NullMarked
package dev.loam.internal.storage.history;

import org.jspecify.annotations.NullMarked;
