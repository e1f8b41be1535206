/**
 * Scalaris's operations and optimistic transactions, which must run inside the state machine to be
 * atomic. Each command is given the subtree of its door and never leaves it.
 */
@NullMarked
package dev.loam.internal.commands.scalaris;

import org.jspecify.annotations.NullMarked;
