/**
 * The write-ahead log (WAL). It appends frames durably and reads them back after a crash, and knows
 * nothing of what their payloads mean.
 *
 * <p>The log is a series of files {@code log-1}, {@code log-2}, …, each filled with zeros and
 * synced before it is used, so that the sync of a frame carries no metadata. {@link
 * dev.loam.internal.storage.log.Segment} has the format.
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>One frame is one write and one sync, and starts on a fresh block. So only the last frame
 *       can be torn, and tearing it cannot harm another.
 *   <li>A segment's first frame says where the one before ends. Whatever lies past that is ignored.
 *   <li>Nothing is written twice, or after a frame that is in doubt: {@link
 *       dev.loam.internal.storage.log.Recovery} goes on in a new segment.
 * </ul>
 */
@NullMarked
package dev.loam.internal.storage.log;

import org.jspecify.annotations.NullMarked;
