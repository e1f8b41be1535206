package dev.loam.internal.embedded;

import dev.loam.internal.engine.History;
import dev.loam.internal.engine.StoreView;
import dev.loam.internal.storage.checkpoint.Checkpoint;
import dev.loam.internal.storage.checkpoint.Checkpoints;
import dev.loam.internal.storage.checkpoint.Manifest;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.Failures;
import dev.loam.internal.storage.disk.LockName;
import dev.loam.internal.storage.disk.LockWait;
import dev.loam.internal.storage.disk.SharedHeader;
import dev.loam.internal.storage.log.Frame;
import dev.loam.internal.storage.log.LogReader;
import dev.loam.internal.storage.log.Recovery;
import dev.loam.internal.storage.tree.Commit;
import dev.loam.internal.storage.tree.Draft;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps this process's view up to date, by replaying the log frames that any process has made
 * durable.
 */
final class LogTailer implements Closeable {
  private static final long WRITER_WAIT_NANOS = 50_000;
  private static final long DRAFT_BYTES = 2 << 20;

  /** When a store that is being opened replays the log after its checkpoint. */
  enum Replay {
    AT_ONCE,
    WHEN_NEEDED
  }

  private final Disk disk;
  private final SharedHeader header;
  private final Checkpoints checkpoints;
  private final History history;
  private final long salt;
  private final LogReader reader;
  private volatile StoreView view;

  private LogTailer(Disk disk, Checkpoints checkpoints, Checkpoint checkpoint, History history)
      throws IOException {
    this.disk = disk;
    this.header = disk.sharedHeader();
    this.checkpoints = checkpoints;
    this.history = history;
    this.salt = checkpoint.manifest().salt();
    this.reader = new LogReader(disk, salt, checkpoint.manifest().position());
    // If the shared header has another generation, either it is stale or the manifest has just
    // changed. In both cases the manifest is read again.
    this.view = StoreView.of(checkpoint, checkpoint.manifest().generation());
  }

  /** Starts from a checkpoint, after recovering the log if its last writer did not finish. */
  static LogTailer open(
      Disk disk, Checkpoints checkpoints, Checkpoint checkpoint, History history, Replay replay)
      throws IOException {
    LogTailer tailer = new LogTailer(disk, checkpoints, checkpoint, history);
    try {
      tailer.verifyPublishedPosition();
      if (replay == Replay.AT_ONCE) {
        tailer.current();
      }
      return tailer;
    } catch (IOException | RuntimeException e) {
      tailer.close();
      throw e;
    }
  }

  private void verifyPublishedPosition() throws IOException {
    long published = header.position();
    if (published >= view.position() && endsAt(published)) {
      return;
    }
    // If the position is advancing, a live writer has already verified it, so recovery can be
    // skipped.
    LockWait wait = LockWait.endless(disk, LockName.LOG);
    while (header.position() == published || header.position() == 0) {
      try (Closeable lock = disk.tryLock(LockName.LOG)) {
        if (lock != null) {
          boolean isOnlyRead = disk.isReadOnly() || isOldFormat();
          recover(isOnlyRead ? Recovery.Mode.READ_ONLY : Recovery.Mode.REPAIR);
          return;
        }
      }
      wait.noteFailedTry();
      LockSupport.parkNanos(WRITER_WAIT_NANOS);
    }
  }

  private boolean endsAt(long position) throws IOException {
    try {
      reader.moveTo(position);
      return reader.isAtEnd();
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  /** Finds and publishes the log's durable end. The caller holds the log's lock. */
  void recover() throws IOException {
    recover(Recovery.Mode.REPAIR);
  }

  private void recover(Recovery.Mode mode) throws IOException {
    while (true) {
      Manifest manifest = checkpoints.current().manifest();
      try {
        long end =
            Recovery.recover(
                disk, salt, manifest.position(), manifest.revision(), header.position(), mode);
        if (mode == Recovery.Mode.READ_ONLY) {
          header.keepPosition(end);
          return;
        } else if (header.isWriting()) {
          // The writer may have died in a migration, before it had told the others.
          header.publishGeneration(manifest.generation());
        }
        header.publishPosition(end);
        header.endWriting();
        return;
      } catch (NoSuchFileException e) {
        requireNewerThan(manifest, e);
      }
    }
  }

  /** Returns a view that holds every commit that has been acknowledged to anybody. */
  StoreView current() throws IOException {
    StoreView known = view;
    return known.position() >= header.position() && known.generation() == header.generation()
        ? known
        : catchUp();
  }

  /** Returns whether the store had format 1 when this process last looked. */
  boolean isOldFormat() {
    return view.checkpoint().manifest().isOldFormat();
  }

  long publishedPosition() {
    return header.position();
  }

  private StoreView catchUp() throws IOException {
    StoreView before = view;
    StoreView after = catchUpUnderLock();
    if (after.tree().revision() != before.tree().revision()) {
      history.wakeFeeds(after.tree());
    }
    return after;
  }

  private synchronized StoreView catchUpUnderLock() throws IOException {
    StoreView next = view;
    // Feeds want every frame, and a newer checkpoint would skip some.
    boolean switchesCheckpointFirst = !history.hasFeeds();
    while (true) {
      long generation = header.generation();
      if (switchesCheckpointFirst && generation != next.generation()) {
        next = next.on(checkpoints.current(), generation);
      }
      try {
        next = replay(next, header.position());
        if (switchesCheckpointFirst || generation == next.generation()) {
          view = next;
          return next;
        }
      } catch (NoSuchFileException e) {
        next = StoreView.of(requireNewerThan(next.checkpoint().manifest(), e), generation);
      }
      switchesCheckpointFirst = true;
    }
  }

  private StoreView replay(StoreView from, long end) throws IOException {
    if (from.position() >= end) {
      return from;
    }
    Draft draft = new Draft(from.tree());
    int frames = 0;
    long unfinishedBytes = 0;
    reader.moveTo(from.position());
    for (Frame frame = reader.next(end); frame != null; frame = reader.next(end)) {
      long revisionBefore = draft.revision();
      for (Commit commit : Commit.decodeAll(frame.payload())) {

        draft.replay(commit);
      }
      if (history.wants(frame.payload().length)) {
        history.add(revisionBefore, frame.revision(), frame.payload());
      }
      frames++;
      // A draft's objects take several times the memory of the finished layer.
      unfinishedBytes += frame.payload().length;
      if (unfinishedBytes > DRAFT_BYTES) {
        draft.finish();
        unfinishedBytes = 0;
      }
    }
    return from.advanced(draft.finish(), end, frames);
  }

  /** A segment may be deleted once a newer checkpoint covers it. Otherwise its loss is damage. */
  private Checkpoint requireNewerThan(Manifest manifest, NoSuchFileException missing)
      throws IOException {
    Checkpoint now = checkpoints.current();
    if (now.manifest().generation() == manifest.generation()) {
      throw Failures.damaged(disk, String.valueOf(missing.getFile()), "is missing");
    }
    return now;
  }

  /** Shows a view that this process has made durable, to its own readers and to all others. */
  synchronized void publish(StoreView next) {
    // Other processes are told first, so that a value that was read in this one is never missing in
    // another.
    header.publishPosition(next.position());
    view = next;
  }

  /** Freezes the memtable, unless one is frozen already, and returns the view. */
  synchronized StoreView freeze() {
    if (view.frozen() == null) {
      view = view.freeze();
    }
    return view;
  }

  @Override
  public synchronized void close() throws IOException {
    reader.close();
  }
}
