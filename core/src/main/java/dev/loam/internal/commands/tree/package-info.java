/** The commands on the tree itself, in families, and the decoder of every command. */
@NullMarked
package dev.loam.internal.commands.tree;

import org.jspecify.annotations.NullMarked;
