package dev.loam.cluster.replica;

import static java.util.Objects.requireNonNull;

import dev.loam.Settings;
import dev.loam.cluster.records.ClusterCommands;
import dev.loam.cluster.storage.Snapshots;
import dev.loam.internal.engine.BackgroundTask;
import dev.loam.internal.engine.FlushScheduler;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.engine.StoreView;
import dev.loam.internal.machine.Context;
import dev.loam.internal.memory.Heap;
import dev.loam.internal.storage.checkpoint.Checkpoint;
import dev.loam.internal.storage.checkpoint.MergePolicy;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/** The work that keeps a node's log short, its runs few and expired data off its disk. */
public final class ReplicaMaintenance implements FlushScheduler.Work, AutoCloseable {
  private static final long FLUSH_BYTES = Heap.bufferBytes(12 << 20);
  private static final int FLUSH_FRAMES = 8192;
  private static final long RESTING_FLUSH_BYTES = 1 << 20;

  private final ReplicaState state;
  private final Snapshots snapshots;
  private final LogTrimmer log;
  private final FlushScheduler pace;

  /**
   * Maintenance jobs share the checkpoint's directory. Replacing it by a snapshot needs it alone.
   */
  private final ReadWriteLock directory = new ReentrantReadWriteLock();

  private final Object flushLock = new Object();
  private final Object compactLock = new Object();

  private final BackgroundTask trimming = new BackgroundTask("loam-trim");
  private final BackgroundTask compacting = new BackgroundTask("loam-compact");
  private volatile long compactionsDone;
  private long lastNeededIndex = Long.MAX_VALUE;

  ReplicaMaintenance(ReplicaState state, Snapshots snapshots, LogTrimmer log, Settings settings) {
    this.state = state;
    this.snapshots = snapshots;
    this.log = log;
    this.pace = new FlushScheduler(this, settings, new OpenMode(true, FLUSH_BYTES, FLUSH_FRAMES));
    this.compactionsDone = compactionsAsked();
  }

  /** Is called after each entry. A log that outruns the checkpoints is held up here. */
  void keepPace() {
    try {
      pace.keepUp(state.view());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Starts the work that waits for time to pass. One thread calls it. */
  public void tick() {
    long neededIndex = log.neededAfterIndex();
    if (neededIndex != lastNeededIndex) {
      // A follower has kept the log from being trimmed, and no checkpoint may follow that.
      lastNeededIndex = neededIndex;
      pace.restAgain();
    }
    if (log.isFollowerCatchingUp()) {
      // Erasing and compacting drop the whole log, so they wait.
      return;
    } else if (compactionsAsked() > compactionsDone) {
      compacting.start(() -> share(this::compactIfAsked));
    } else {
      // Reads add entries too, so the log's position would never stand still.
      StoreView view = state.view();
      pace.tick(view, view.tree().revision());
    }
  }

  @Override
  public StoreView view() {
    return state.view();
  }

  @Override
  public void flush(long aboveBytes, int aboveFrames) throws IOException {
    share(() -> flushIfAbove(aboveBytes, aboveFrames));
    // The caller may be the thread that applies, which must not wait for Ratis's log.
    trimming.start(this::trim);
  }

  private void flushIfAbove(long bytes, int frames) throws IOException {
    synchronized (flushLock) {
      StoreView view = state.view();
      if (view.frozen() != null || view.tree().freshBytes() > bytes || view.frames() > frames) {
        writeTopLayer();
      }
    }
  }

  private long compactionsAsked() {
    return ClusterCommands.Compact.latest(Context.reading(state.tree(), 0));
  }

  /** Returns the new checkpoint, or null if there can be none just now. */
  private @Nullable Checkpoint writeTopLayer() throws IOException {
    synchronized (flushLock) {
      ReplicaState.Freeze freeze = state.freeze();
      if (freeze == null) {
        return null;
      }
      StoreView.Frozen frozen = requireNonNull(freeze.view().frozen());
      long base = freeze.view().checkpoint().manifest().position();
      snapshots.noteChecksum(base, frozen.position(), freeze.checksum());
      Checkpoint written =
          snapshots.checkpoints().flush(frozen.tree(), base, frozen.position(), freeze.term());
      state.rebase();
      return written;
    }
  }

  /** Returns a checkpoint that holds at least what has been applied so far. */
  private Checkpoint flushAll() throws IOException {
    long index = state.view().position();
    while (true) {
      Checkpoint written = writeTopLayer();
      if (written != null && written.manifest().position() >= index) {
        return written;
      }
      log.awaitNextEntry();
    }
  }

  private void trim() throws IOException {
    log.trim(state.view().checkpoint().manifest().position());
  }

  @Override
  public void rest() throws IOException {
    share(() -> flushIfAbove(RESTING_FLUSH_BYTES, FLUSH_FRAMES));
    trim();
    merge(MergePolicy.IDLE);
  }

  @Override
  public void merge(MergePolicy policy) throws IOException {
    share(
        () -> {
          snapshots.checkpoints().merge(policy);
          state.rebase();
        });
  }

  @Override
  public void erase() throws IOException {
    share(
        () -> {
          try (Closeable ignored = snapshots.checkpoints().lockMerging()) {
            snapshots.checkpoints().erase(dropLog());
          }
          state.rebase();
        });
  }

  /**
   * Rewrites the node's files as one run and a short log, unless that is done for all who asked.
   */
  public void compact() throws IOException {
    synchronized (compactLock) {
      share(this::compactIfAsked);
    }
  }

  private void compactIfAsked() throws IOException {
    try (Closeable ignored = snapshots.checkpoints().lockMerging()) {
      long asked = compactionsAsked();
      if (asked > compactionsDone) {
        snapshots.checkpoints().mergeAll(dropLog());
        compactionsDone = asked;
      }
    }
    state.rebase();
    pace.restAgain();
  }

  /** Returns a checkpoint of which no entry is in the log any more. */
  private Checkpoint dropLog() throws IOException {
    log.requireNoFollowerCatchingUp();
    Checkpoint checkpoint = flushAll();
    log.closeSegmentOf(checkpoint.manifest().position());
    log.trimAll(flushAll().manifest().position(), checkpoint.manifest().position());
    state.history().forgetThrough(checkpoint.manifest().revision());
    return checkpoint;
  }

  /** Replaces the checkpoint and the tree by a snapshot that has arrived. */
  void adoptArrival() throws IOException {
    directory.writeLock().lock();
    try {
      snapshots.adoptArrival();
      state.restart();
    } finally {
      directory.writeLock().unlock();
    }
  }

  private void share(BackgroundTask.Job job) throws IOException {
    directory.readLock().lock();
    try {
      job.run();
    } finally {
      directory.readLock().unlock();
    }
  }

  @Override
  public void close() {
    // A caller may be in the middle of a compaction.
    synchronized (compactLock) {
      compacting.stop();
    }
    pace.stop();
    trimming.stop();
  }
}
