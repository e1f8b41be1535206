/**
 * Makes a write that is sent more than once apply once. An {@link
 * dev.loam.internal.commands.retry.AtMostOnceWrite} stores the write's {@link
 * dev.loam.internal.commands.retry.WriteOutcome} in the same commit as the write, and answers a
 * repeat from that. For a {@link dev.loam.internal.commands.retry.WriteSeries} that is the last of
 * its commits. {@link dev.loam.internal.commands.retry.Reservations} order the transactions that
 * are run again after a conflict.
 *
 * <p>Invariants: a refusal is remembered like a result, so a delayed copy of a write cannot succeed
 * after its sender was told that it failed. A remembered reply never outlives expiring data that it
 * may quote. What can no longer be answered is "outcome unknown", and is never applied again.
 */
@NullMarked
package dev.loam.internal.commands.retry;

import org.jspecify.annotations.NullMarked;
