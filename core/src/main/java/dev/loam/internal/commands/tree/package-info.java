/**
 * The commands on the tree itself: reads, writes, lists, lifetimes, and the commands made of
 * others.
 */
@NullMarked
package dev.loam.internal.commands.tree;

import org.jspecify.annotations.NullMarked;
