/**
 * The tokens that a server accepts besides its own, each limited to a subtree and perhaps to
 * reading. The store holds only their hashes, so neither its files nor a backup give a token away.
 */
@NullMarked
package dev.loam.internal.commands.tokens;

import org.jspecify.annotations.NullMarked;
