package dev.loam.internal.embedded;

import dev.loam.internal.engine.History;
import dev.loam.internal.engine.StoreView;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.log.Frame;
import dev.loam.internal.storage.log.LogReader;
import dev.loam.internal.storage.log.Position;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;

/** Reads history for watchers from the segments of the log that are still there. */
final class LogArchive {
  private static final int BYTES_AT_A_TIME = 1 << 20;

  private LogArchive() {}

  /** See {@link History.Archive#after}. */
  static List<History.CommitRange> after(Disk disk, StoreView view, long revision)
      throws IOException {
    long salt = view.checkpoint().manifest().salt();
    long first = Position.segment(view.position()) + 1;
    long revisionBefore = Long.MAX_VALUE;
    List<History.CommitRange> ranges = new ArrayList<>();
    try {
      while (revisionBefore > revision && first > 1) {
        revisionBefore = LogReader.revisionBefore(disk, salt, first - 1);
        first--;
      }
    } catch (NoSuchFileException trimmed) {
      if (revisionBefore == Long.MAX_VALUE) {
        return ranges;
      }
    }
    try (LogReader reader = new LogReader(disk, salt, Position.startOf(first))) {
      for (int bytes = 0; bytes < BYTES_AT_A_TIME; ) {
        Frame frame = reader.next(view.position());
        if (frame == null) {
          break;
        } else if (frame.revision() > Math.max(revision, revisionBefore)) {
          ranges.add(new History.CommitRange(revisionBefore, frame.revision(), frame.payload()));
          bytes += frame.payload().length;
        }
        revisionBefore = frame.revision();
      }
      return ranges;
    } catch (NoSuchFileException trimmedMeanwhile) {
      return ranges;
    }
  }
}
