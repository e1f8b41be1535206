/**
 * The rules of steps (once, every, schedule, cache, lock, rate, hold and claim). All rest on one
 * mechanism: a lease on a key, with a fencing token.
 *
 * <p>Whether a step is due is decided inside {@link
 * dev.loam.internal.commands.steps.LeaseCommands}, so every door shares the rules. A run costs two
 * commits and a skip one read. {@link dev.loam.internal.steps.LeaseAcquirer} is the caller's side:
 * it waits in the queue, and frees what dead processes on this machine have left.
 *
 * <p>Invariants: leases live in the system space, so deleting a step's key forgets its history and
 * never frees a live lease. A key has one lease at a time, except for claims, rates and locks with
 * slots. A claimed item is in its list, under a lease or in the list of failures, never in two of
 * them. Success is recorded only by the holder of the lease. Fencing tokens rise across the whole
 * store. Waiters get a key in order of arrival. Nothing that a run has taken from a key, or records
 * there, outlives the key.
 */
@NullMarked
package dev.loam.internal.commands.steps;

import org.jspecify.annotations.NullMarked;
