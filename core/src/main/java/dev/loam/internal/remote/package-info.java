/**
 * The {@link dev.loam.internal.backend.Backend} on a server or a cluster, reached over the frames
 * that {@link dev.loam.internal.remote.Wire} describes.
 *
 * <p>A caller that waits borrows a connection and does its own I/O, so one command starts no
 * pipeline and an interrupt touches nobody else. Submitted commands share one pipelined connection.
 * Invariants: every write carries a client id and a sequence number, so sending it again is always
 * safe; a failure is "outcome unknown" only if the write may have reached a server. The path of a
 * single command uses no lambdas, which would slow a cold start.
 */
@NullMarked
package dev.loam.internal.remote;

import org.jspecify.annotations.NullMarked;
