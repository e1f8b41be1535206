package dev.loam.internal.storage.log;

import dev.loam.internal.storage.disk.Disk;
import java.io.IOException;

/**
 * Finds the log's end after a writer died or the machine stopped, and makes it durable.
 *
 * <pre>
 * a frame that fails its checksum
 *   before the published position, or in any segment but the last   damage
 *   with a whole frame after it, so that it had been synced         damage
 *   otherwise                                                       torn: the log ends before it
 * a whole frame past the published position
 *   with another after it                                           durable
 *   the last one                                                    in doubt: copied
 * </pre>
 *
 * A frame in doubt may be in the page cache alone, and after a failed sync the kernel will not
 * write it again. But it may also be acknowledged and the only copy, so it is not rewritten in
 * place. The log goes on in a new segment, which also leaves torn bytes where they can be looked
 * at.
 *
 * <p>A read-only process copies nothing. It accepts the frame in doubt if the device holds it after
 * a sync. Otherwise the frame was never acknowledged, and the log ends before it.
 */
public final class Recovery {
  /** Whether the log may be written. */
  public enum Mode {
    REPAIR,
    READ_ONLY
  }

  private Recovery() {}

  /**
   * Returns the durable end. The caller holds {@link LockName#LOG}. Damage is thrown before
   * anything is written.
   *
   * @param from where the checkpoint ends
   * @param revision the revision there
   * @param published a position up to which the log is known to be durable, or 0
   */
  public static long recover(
      Disk disk, long salt, long from, long revision, long published, Mode mode)
      throws IOException {
    long durable = Math.max(from, published);
    for (String name : disk.list()) {
      durable = Math.max(durable, Position.startOf(Segment.numberOf(name)));
    }
    try (LogReader reader = new LogReader(disk, salt, from);
        LogWriter writer = new LogWriter(disk, salt)) {
      long revisionBefore = revision;
      for (Frame frame = reader.next(durable); frame != null; frame = reader.next(durable)) {
        revisionBefore = frame.revision();
      }
      Segment last = reader.segment();
      Frame inDoubt = null;
      int block = Position.block(durable);
      for (Frame frame = last.read(block); frame != null; frame = last.read(block)) {
        if (inDoubt != null) {
          durable = inDoubt.end();
          revisionBefore = inDoubt.revision();
        }
        inDoubt = frame;
        block = Position.block(frame.end());
      }
      if (last.nextWholeFrame(block) >= 0) {
        throw last.damageAt(disk, block);
      }
      if (mode == Mode.READ_ONLY) {
        durable =
            inDoubt != null && last.isStored(disk, Position.block(durable), block)
                ? inDoubt.end()
                : durable;
      } else if (inDoubt != null || !last.isUnused(block)) {
        return writer.startSegment(durable, revisionBefore, inDoubt);
      }
      // The writer may have died between naming a new segment and syncing that name.
      disk.syncDirectory();
      return durable;
    }
  }

  /** Returns whether a segment that has a successor ends in a torn write. */
  public static boolean endsInTornWrite(Disk disk, long salt, long number) throws IOException {
    try (Segment segment = Segment.open(disk, number, salt);
        Segment next = Segment.open(disk, number + 1, salt)) {
      int end = Position.block(Segment.previousEnd(next.header(disk)));
      return !segment.isUnused(end) && segment.read(end) == null;
    }
  }
}
