/**
 * The tree as records in layers. Each branch has a lasting number, and a member's record is keyed
 * by its parent's number and its name. So deleting a subtree of any size changes one link, and
 * merges later drop the {@link dev.loam.internal.storage.tree.Orphans}. A small object or list is
 * one record, with {@link dev.loam.internal.storage.tree.PackedMembers}, until something inside it
 * changes.
 *
 * <p>A {@link dev.loam.internal.storage.tree.Tree} is a free snapshot. A {@link
 * dev.loam.internal.storage.tree.Draft} applies {@link dev.loam.internal.storage.tree.Change}s to
 * the memtable, beyond the end of every snapshot, and so makes the next tree. Nothing here reads a
 * clock or decides anything: expired nodes are present until a change removes them.
 *
 * <p>The main classes, by their jobs:
 *
 * <ul>
 *   <li>Nodes and their records: {@code Node}, {@code Branch}, {@code Items}, {@code Records}.
 *   <li>Reading: {@code Tree}, {@code Draft}, {@code MemberWalk}, {@code RangeWalk}.
 *   <li>Writing: {@code Rewriter}, {@code ItemWriter}, {@code Removals}, {@code RecordWriter}.
 *   <li>Indexes: {@code Index}, {@code IndexWriter}, {@code FieldReader}.
 *   <li>Writing the history: {@code Recorder}, {@code HistoryWriter}, {@code Trash}.
 *   <li>Reading the past: {@code Past}, {@code PastTree}, {@code KeyHistory}, {@code Restoration}.
 *   <li>For merges and checks: {@code Orphans}, {@code HistoryFilter}, {@code Renumbering}, {@code
 *       TreeCheck}.
 * </ul>
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>The same changes give the same numbers and the same packing, however they are batched.
 *   <li>Only a memtable's newest tree grows it. Building on an older one copies the memtable first.
 *   <li>A walk over a draft does not survive a change; one over a tree survives anything.
 *   <li>A node with a deadline at or beneath it is filed in its parent's {@link
 *       dev.loam.internal.storage.tree.DueIndex}, at that deadline or earlier.
 *   <li>Whatever must be erased from older layers has an {@link
 *       dev.loam.internal.storage.tree.ErasureOrder}.
 * </ul>
 */
@NullMarked
package dev.loam.internal.storage.tree;

import org.jspecify.annotations.NullMarked;
