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

/** Keeps this process's view level with what any process has made durable. */
final class LogTailer implements Closeable {
  private static final long WRITER_WAIT_NANOS = 50_000;
  private static final long DRAFT_BYTES = 2 << 20;

  private final Disk disk;
  private final SharedHeader hints;
  private final Checkpoints checkpoints;
  private final History history;
  private final long salt;
  private final LogReader reader;
  private volatile StoreView view;

  private LogTailer(Disk disk, Checkpoints checkpoints, Checkpoint checkpoint, History history)
      throws IOException {
    this.disk = disk;
    this.hints = disk.hints();
    this.checkpoints = checkpoints;
    this.history = history;
    this.salt = checkpoint.manifest().salt();
    this.reader = new LogReader(disk, salt, checkpoint.manifest().position());
    // If the hint differs, it is old or the manifest has just changed. Either way it is read again.
    this.view = StoreView.of(checkpoint, checkpoint.manifest().generation());
  }

  /** Starts from a checkpoint, after recovering the log if its last writer did not finish. */
  static LogTailer open(Disk disk, Checkpoints checkpoints, Checkpoint checkpoint, History history)
      throws IOException {
    LogTailer follower = new LogTailer(disk, checkpoints, checkpoint, history);
    try {
      follower.makeHintsTrue();
      follower.current();
      return follower;
    } catch (IOException | RuntimeException e) {
      follower.close();
      throw e;
    }
  }

  private void makeHintsTrue() throws IOException {
    long published = hints.position();
    if (published >= view.position() && endsAt(published)) {
      return;
    }
    // A position that moves is kept by a live writer, which made it true when it opened the store.
    LockWait wait = LockWait.endless(disk, LockName.LOG);
    while (hints.position() == published || hints.position() == 0) {
      try (Closeable lock = disk.tryLock(LockName.LOG)) {
        if (lock != null) {
          recover();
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
    while (true) {
      Manifest manifest = checkpoints.current().manifest();
      try {
        long end =
            Recovery.recover(
                disk, salt, manifest.position(), manifest.revision(), hints.position());
        hints.publishPosition(end);
        hints.endWriting();
        return;
      } catch (NoSuchFileException e) {
        requireNewerThan(manifest, e);
      }
    }
  }

  /** Returns a view that holds every commit that has been acknowledged to anybody. */
  StoreView current() throws IOException {
    StoreView known = view;
    return known.position() >= hints.position() && known.generation() == hints.generation()
        ? known
        : catchUp();
  }

  long publishedPosition() {
    return hints.position();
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
    boolean adoptsFirst = !history.hasFeeds();
    while (true) {
      long generation = hints.generation();
      if (adoptsFirst && generation != next.generation()) {
        next = next.on(checkpoints.current(), generation);
      }
      try {
        next = replay(next, hints.position());
        if (adoptsFirst || generation == next.generation()) {
          view = next;
          return next;
        }
      } catch (NoSuchFileException e) {
        next = StoreView.of(requireNewerThan(next.checkpoint().manifest(), e), generation);
      }
      adoptsFirst = true;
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
    // Others first: a value that was read here must never be missing there.
    hints.publishPosition(next.position());
    view = next;
  }

  /** Freezes the top layer, unless one is frozen already, and returns the view. */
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
