/**
 * The commands on Humus's entities, which must run inside the state machine to be atomic. Each is
 * given the subtree of its door and never leaves it.
 */
@NullMarked
package dev.loam.internal.commands.humus;

import org.jspecify.annotations.NullMarked;
