package dev.loam.internal.embedded;

import dev.loam.LoamException;
import dev.loam.internal.storage.checkpoint.Checkpoints;
import dev.loam.internal.storage.checkpoint.Manifest;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.LockName;
import dev.loam.internal.storage.disk.Locking;
import dev.loam.internal.storage.disk.TempFile;
import dev.loam.internal.storage.log.ClosedSegment;
import dev.loam.internal.storage.log.Frame;
import dev.loam.internal.storage.log.Position;
import dev.loam.internal.storage.log.Segment;
import dev.loam.internal.storage.tree.Redaction;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;

/**
 * Applies a {@link Redaction} to the segments that are kept only for watchers. It rewrites those
 * that hold expired data, oldest first, so that if it is cut short the log still says what has
 * ended.
 */
final class HistoryRedaction {
  private static final String TEMP = Checkpoints.MERGE_PREFIX + "-log.tmp";

  private HistoryRedaction() {}

  /**
   * Redacts the segments before a checkpoint, or returns false if they must be dropped instead. The
   * caller holds the lock for merging.
   */
  static boolean apply(Disk disk, Manifest manifest) throws IOException {
    long end = Position.segment(manifest.position());
    Redaction redaction = new Redaction();
    try {
      for (long number = manifest.mark(); number < end; number++) {
        if (!note(new ClosedSegment(disk, manifest.salt(), number), redaction)) {
          return false;
        }
      }
      for (long number = manifest.mark(); number < end; number++) {
        if (!rewrite(disk, number, new ClosedSegment(disk, manifest.salt(), number), redaction)) {
          return false;
        }
      }
      return true;
    } catch (NoSuchFileException trimmedMeanwhile) {
      return false;
    } catch (LoamException damage) {
      // The checkpoint holds all that the segment did, and damage must not hold erasure up.
      System.getLogger("dev.loam")
          .log(System.Logger.Level.WARNING, "the watch history is dropped: " + damage.getMessage());
      return false;
    }
  }

  /** The changes that 0.1.0 logged do not say whether they have ended a lifetime. */
  private static boolean note(ClosedSegment segment, Redaction redaction) {
    for (Frame frame : segment.frames()) {
      if (segment.hasFormat1() || !redaction.note(frame.payload())) {
        return false;
      }
    }
    return true;
  }

  private static boolean rewrite(Disk disk, long number, ClosedSegment segment, Redaction redaction)
      throws IOException {
    boolean isChanged = segment.hasBytesPastEnd();
    for (int i = 0; i < segment.frames().size(); i++) {
      byte[] redacted = redaction.apply(segment.frames().get(i).payload());
      if (redacted != null && !segment.replacePayload(i, redacted)) {
        return false;
      }
      isChanged |= redacted != null;
    }
    if (isChanged) {
      try (TempFile temp = new TempFile(disk, TEMP)) {
        segment.writeTo(temp.file());
        // Under this lock no flush trims the log, so the rename brings no trimmed segment back.
        try (Closeable ignored = Locking.acquireForMaintenance(disk, LockName.MANIFEST)) {
          if (disk.exists(Segment.name(number))) {
            temp.renameTo(Segment.name(number));
            disk.syncDirectory();
          }
        }
      }
    }
    return true;
  }
}
