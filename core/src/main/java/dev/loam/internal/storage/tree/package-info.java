/**
 * The tree as data: a stack of layers, each a partial tree that overrides those beneath it.
 *
 * <p>The top layer, or memtable, is an {@link dev.loam.internal.storage.tree.Arena} in memory,
 * which only grows, so a {@link dev.loam.internal.storage.tree.Tree} is a free snapshot. Beneath it
 * lie the runs of a checkpoint, and at times an arena that is being written as one. Both kinds hold
 * {@link dev.loam.internal.storage.tree.Records}. A {@link dev.loam.internal.storage.tree.Draft}
 * applies {@link dev.loam.internal.storage.tree.Change}s to private {@link
 * dev.loam.internal.storage.tree.Page}s, and makes the next tree by adding those to the arena.
 * Nothing here reads a clock or decides anything: expired nodes are present until a change removes
 * them.
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>A layer that holds a node holds all its ancestors, with their metadata as of that layer.
 *   <li>A tombstone hides its name in lower layers; an opaque branch hides all their members.
 *   <li>Only an arena's newest tree grows it. Building on an older one copies the arena first.
 *   <li>A walk over a draft does not survive a change; one over a tree survives anything.
 *   <li>A node with a deadline at or beneath it is filed in its parent's {@link
 *       dev.loam.internal.storage.tree.DueIndex}, at that deadline or earlier.
 * </ul>
 */
@NullMarked
package dev.loam.internal.storage.tree;

import org.jspecify.annotations.NullMarked;
