/**
 * The parts of two borrowed protocols that must run inside the state machine: Humus's entities and
 * Scalaris's request lists. Each command is given the subtree of its door and never leaves it.
 */
@NullMarked
package dev.loam.internal.commands.entity;

import org.jspecify.annotations.NullMarked;
