package dev.loam.internal.embedded;

import static java.util.Objects.requireNonNull;

import dev.loam.internal.engine.CommitSource;
import dev.loam.internal.engine.StoreView;
import dev.loam.internal.storage.checkpoint.Checkpoint;
import dev.loam.internal.storage.checkpoint.Checkpoints;
import dev.loam.internal.storage.checkpoint.Manifest;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.Failures;
import dev.loam.internal.storage.disk.LockName;
import dev.loam.internal.storage.disk.Locking;
import dev.loam.internal.storage.log.LogReader;
import dev.loam.internal.storage.log.Position;
import dev.loam.internal.storage.log.Recovery;
import dev.loam.internal.storage.log.Segment;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;

/** Reads every byte that a store depends on, and checks that its tree is sound. */
final class IntegrityCheck {
  private IntegrityCheck() {}

  /** Returns a summary, or throws on damage. */
  static String of(Disk disk, Checkpoints checkpoints, LogTailer tailer) throws IOException {
    // With this lock no segment is deleted meanwhile. Writers go on.
    StringBuilder notes = new StringBuilder();
    StoreView view;
    try (Closeable ignored = Locking.acquire(disk, LockName.MANIFEST)) {
      Manifest manifest = checkpoints.current().manifest();
      view = tailer.current();
      checkLog(disk, manifest, view.position(), notes);
    }
    // Opened afresh, so that a file that was deleted or replaced under this process is noticed.
    requireNonNull(Checkpoint.open(disk, null)).verify();
    return CommitSource.checkTree(view.tree(), view.checkpoint().manifest(), disk.path("")) + notes;
  }

  private static void checkLog(Disk disk, Manifest manifest, long end, StringBuilder notes)
      throws IOException {
    try (LogReader reader =
        new LogReader(disk, manifest.salt(), Position.startOf(manifest.mark()))) {
      for (long number = manifest.mark(); number <= Position.segment(end); number++) {
        LogReader.revisionBefore(disk, manifest.salt(), number);
        if (number < Position.segment(end)
            && Recovery.endsInTornWrite(disk, manifest.salt(), number)) {
          notes.append(
              "\nan unfinished write was cut off after a crash; its bytes are at the end of ");
          notes.append(disk.path(Segment.name(number)));
        }
      }
      while (reader.next(end) != null) {
        // Reading a frame checks it.
      }
    } catch (NoSuchFileException e) {
      throw Failures.damaged(disk, String.valueOf(e.getFile()), "is missing");
    }
  }
}
