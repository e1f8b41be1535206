/**
 * The state machine: (tree, command, time) gives (changes, result).
 *
 * <p>A {@link dev.loam.internal.machine.Command} reads through a {@link
 * dev.loam.internal.machine.Context} and writes through its {@link
 * dev.loam.internal.machine.Editor}. Those two hold the rules of the model: what is visible,
 * lifetimes, policies, limits and access. Nothing here reads a clock, draws a random number or
 * touches a file, so every replica and every replay comes to the same tree.
 *
 * <p>The main classes, by their jobs:
 *
 * <ul>
 *   <li>Running commands: {@code Command}, {@code Machine}, {@code NestedCommand}, {@code
 *       TransactionDraft}.
 *   <li>Reading: {@code Context}, {@code LiveNode}, {@code LiveMembers}, {@code ItemPath}.
 *   <li>Writing: {@code Editor}, {@code ItemEditor}, {@code SubtreeEditor}, {@code WriteMemory}.
 *   <li>Lifetimes: {@code Policies}, {@code PolicyEnforcer}, {@code LifetimeEdits}, {@code Sweep}.
 *   <li>Indexes: {@code IndexPolicies}, {@code IndexBuilds}, {@code Uniqueness}.
 *   <li>Records that follow a key or an item: {@code Dependents}, {@code ItemNotes}, {@code
 *       DelayedItems}, {@code StepNotes}.
 *   <li>The history: {@code HistoryView}, {@code Events}, {@code Reversion}, {@code Retention}.
 * </ul>
 */
@NullMarked
package dev.loam.internal.machine;

import org.jspecify.annotations.NullMarked;
