/**
 * What all listeners share: sockets, event loops, workers, the memory budget, and the pipeline of
 * one connection.
 *
 * <p>Invariants: nothing blocks an event loop; replies leave in the order of their requests; a
 * request sees the earlier writes of its connection and none of the later ones; and a slow peer
 * holds bounded memory for a bounded time.
 *
 * <p>Backpressure works in both directions. A connection starts no request while its channel is not
 * writable, and is not read while its pipeline is full or a request waits for the budget.
 */
@NullMarked
package dev.loam.server.net;

import org.jspecify.annotations.NullMarked;
