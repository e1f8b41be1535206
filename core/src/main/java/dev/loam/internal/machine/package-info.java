/**
 * The state machine: (tree, command, time) gives (changes, result).
 *
 * <p>A {@link dev.loam.internal.machine.Command} reads through a {@link
 * dev.loam.internal.machine.Context} and writes through its {@link
 * dev.loam.internal.machine.Editor}. Those two hold the rules of the model: what is visible,
 * lifetimes, policies, limits and access. Nothing here reads a clock, draws a random number or
 * touches a file, so every replica and every replay comes to the same tree.
 */
@NullMarked
package dev.loam.internal.machine;

import org.jspecify.annotations.NullMarked;
