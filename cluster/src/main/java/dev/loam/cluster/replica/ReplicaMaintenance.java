package dev.loam.cluster.replica;

import static java.util.Objects.requireNonNull;

import dev.loam.Settings;
import dev.loam.cluster.ratis.LogTrimmer;
import dev.loam.cluster.ratis.Raft;
import dev.loam.cluster.ratis.Snapshots;
import dev.loam.cluster.records.ClusterCommands;
import dev.loam.internal.engine.BackgroundTask;
import dev.loam.internal.engine.Maintenance;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.engine.StoreView;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.memory.Heap;
import dev.loam.internal.storage.checkpoint.Checkpoint;
import dev.loam.internal.storage.checkpoint.Checkpoints;
import dev.loam.internal.storage.disk.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@link Maintenance} on Raft's log, and adds what only a node needs: it carries out the
 * cluster's requests to compact, and installs snapshots from the leader.
 */
public final class ReplicaMaintenance implements Maintenance.Log, AutoCloseable {
  private static final long FLUSH_BYTES = Heap.bufferBytes(12 << 20);
  private static final int FLUSH_FRAMES = 8192;
  private static final long IDLE_FLUSH_BYTES = 1 << 20;
  private static final long POLL_NANOS = 10_000_000;

  private final Raft raft;
  private final ReplicaState state;
  private final Snapshots snapshots;
  private final LogTrimmer log;
  private final Proposer proposer;
  private final Maintenance maintenance;

  /** Flushes and merges share the checkpoint's directory. Installing a snapshot needs it alone. */
  private final ReadWriteLock directory = new ReentrantReadWriteLock();

  private final Lock flushLock = new ReentrantLock();
  private final Object compactLock = new Object();
  private final BackgroundTask trimming = new BackgroundTask("loam-trim");
  private final BackgroundTask compacting = new BackgroundTask("loam-compact");
  private volatile long compactionsDone;
  private long lastNeededIndex = Long.MAX_VALUE;

  ReplicaMaintenance(
      Raft raft,
      ReplicaState state,
      Snapshots snapshots,
      LogTrimmer log,
      Proposer proposer,
      Settings settings) {
    this.raft = raft;
    this.state = state;
    this.snapshots = snapshots;
    this.log = log;
    this.proposer = proposer;
    OpenMode mode = new OpenMode(true, FLUSH_BYTES, FLUSH_FRAMES);
    this.maintenance = new Maintenance(this, settings, mode, IDLE_FLUSH_BYTES, FLUSH_FRAMES);
    this.compactionsDone = compactionsAsked();
  }

  /** Starts a flush if one is due, and waits for it if the log has outrun the checkpoints. */
  void afterEntry() {
    try {
      maintenance.keepUp(state.view());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Starts the work that waits for time to pass. One thread calls it. */
  public void tick() {
    long neededIndex = log.neededAfterIndex();
    if (neededIndex != lastNeededIndex) {
      // A follower has kept the log from being trimmed, and no later flush may come to trim it.
      lastNeededIndex = neededIndex;
      maintenance.repeatIdleWork();
    }
    if (log.isFollowerCatchingUp()) {
      // Erasing and compacting drop the whole log, so they wait.
      return;
    } else if (compactionsAsked() > compactionsDone) {
      compacting.start(this::compact);
    } else {
      // Reads add entries too, so the log's position would never stand still.
      StoreView view = state.view();
      maintenance.tick(view, view.tree().revision());
    }
  }

  /** Compacts the node's files, unless it has done so since the cluster's latest request. */
  public void compact() throws IOException {
    synchronized (compactLock) {
      long asked = compactionsAsked();
      if (asked > compactionsDone) {
        maintenance.compact();
        compactionsDone = asked;
        maintenance.repeatIdleWork();
      }
    }
  }

  private long compactionsAsked() {
    return ClusterCommands.Compact.latest(Context.reading(state.tree(), 0));
  }

  /** Replaces the checkpoint and the tree by a snapshot that has been received. */
  void installReceived() throws IOException {
    directory.writeLock().lock();
    try {
      snapshots.installReceived();
      state.restart();
    } finally {
      directory.writeLock().unlock();
    }
  }

  @Override
  public StoreView view() {
    return state.view();
  }

  @Override
  public Disk disk() {
    return snapshots.disk();
  }

  @Override
  public Checkpoints checkpoints() {
    return snapshots.checkpoints();
  }

  @Override
  public Closeable holdDirectory() {
    directory.readLock().lock();
    return directory.readLock()::unlock;
  }

  @Override
  public Lock flushLock() {
    return flushLock;
  }

  @Override
  public void rebase() throws IOException {
    state.rebase();
  }

  @Override
  public boolean flush() throws IOException {
    Checkpoint written = writeMemtable();
    // The caller may be the thread that applies entries, which must not wait for Ratis's log.
    trimming.start(this::shrink);
    return written != null;
  }

  /** Returns the new checkpoint, or null between the parts of a large write. */
  private @Nullable Checkpoint writeMemtable() throws IOException {
    flushLock.lock();
    try {
      ReplicaState.Freeze freeze = state.freeze();
      if (freeze == null) {
        return null;
      }
      StoreView.Frozen frozen = requireNonNull(freeze.view().frozen());
      long base = freeze.view().checkpoint().manifest().position();
      snapshots.storeChecksum(base, frozen.position(), freeze.checksum());
      Checkpoint written =
          checkpoints().flush(frozen.tree(), base, frozen.position(), freeze.term());
      state.rebase();
      return written;
    } finally {
      flushLock.unlock();
    }
  }

  @Override
  public Checkpoint flushAndDrop() throws IOException {
    Checkpoint checkpoint = flushAndDropLog();
    state.history().forgetThrough(checkpoint.manifest().revision());
    return checkpoint;
  }

  @Override
  public boolean decidesRetention() {
    return raft.division().getInfo().isLeaderReady();
  }

  @Override
  public void commit(Command<?> command) {
    proposer.write(command);
  }

  /**
   * This waits for new entries, so it must not hold the flush lock, which applying them may need.
   */
  private Checkpoint flushAndDropLog() throws IOException {
    log.requireNoFollowerCatchingUp();
    Checkpoint checkpoint = flushAll();
    log.closeSegmentOf(
        checkpoint.manifest().position(), bytes -> proposer.write(new ClusterCommands.Pad(bytes)));
    // Another node's entries may have closed the segment, and the next flush must cover those too.
    proposer.read();
    log.trimAll(flushAll().manifest().position(), checkpoint.manifest().position());
    return checkpoint;
  }

  /** Returns a checkpoint that holds at least what has been applied so far. */
  private Checkpoint flushAll() throws IOException {
    long index = state.view().position();
    while (true) {
      Checkpoint written = writeMemtable();
      if (written != null && written.manifest().position() >= index) {
        return written;
      }
      LockSupport.parkNanos(POLL_NANOS);
      // A new entry advances the log's clock, by which the parts of an abandoned write expire.
      proposer.read();
    }
  }

  @Override
  public void shrink() throws IOException {
    log.trim(state.view().checkpoint().manifest().position());
  }

  @Override
  public void close() {
    compacting.stop();
    // A caller may be in the middle of a compaction.
    synchronized (compactLock) {
      maintenance.stop();
    }
    trimming.stop();
  }
}
