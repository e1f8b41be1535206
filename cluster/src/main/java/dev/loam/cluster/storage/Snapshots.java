package dev.loam.cluster.storage;

import static java.util.Objects.requireNonNull;

import dev.loam.internal.storage.checkpoint.Checkpoint;
import dev.loam.internal.storage.checkpoint.Checkpoints;
import dev.loam.internal.storage.checkpoint.Manifest;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.LocalDisk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.SnapshotRetentionPolicy;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.impl.FileListSnapshotInfo;
import org.apache.ratis.util.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * The engine's checkpoint in the role of Raft's snapshot. Ratis replaces its own snapshot directory
 * wholesale and reads files late, so the checkpoint lives elsewhere: it is lent out as hard links,
 * and one that arrives is moved into its place.
 */
public final class Snapshots implements StateMachineStorage, Closeable {
  static final String TREE = "tree";

  private final NodeDirectory node;
  private final Path tree;
  private final Path snapshotDirectory;
  private final Path receiving;
  private final Map<Path, Long> pinnedIndexes = new ConcurrentHashMap<>();
  private final Lock purgeLock = new ReentrantLock();

  /** Keeps the manifest that is lent and the checksum that goes with it from moving apart. */
  private final Object checksumLock = new Object();

  private volatile LocalDisk disk;
  private volatile Checkpoints checkpoints;

  /** Ratis asks for this on every append. */
  private volatile @Nullable SnapshotInfo latest;

  /** Opens the checkpoint, after finishing an installation that a crash has cut short. */
  public Snapshots(NodeDirectory node) throws IOException {
    this.node = node;
    this.tree = node.root().resolve(TREE);
    this.snapshotDirectory = node.group().resolve("sm");
    this.receiving = node.group().resolve("tmp");
    this.disk = LocalDisk.at(tree);
    this.checkpoints = new Checkpoints(disk);
    installReceived();
    FileUtils.deleteFully(receiving);
    for (Path leftover : Syncs.children(node.group())) {
      if (leftover.getFileName().toString().startsWith("sm.tmp")) {
        FileUtils.deleteFully(leftover);
      }
    }
  }

  public Disk disk() {
    return disk;
  }

  public Checkpoints checkpoints() {
    return checkpoints;
  }

  /**
   * Returns the lock that keeps a purge of the log and the arrival of a snapshot apart. Ratis drops
   * its queued work for a snapshot, and a purge would then neither end nor delete its files.
   */
  public Lock purgeLock() {
    return purgeLock;
  }

  /** Returns the checkpoint as the directory has it now, and tells Ratis of it. */
  public synchronized Checkpoint publish() throws IOException {
    Checkpoint checkpoint = checkpoints.current();
    Manifest manifest = checkpoint.manifest();
    latest =
        manifest.position() < 0
            ? null
            : new FileListSnapshotInfo(List.of(), manifest.mark(), manifest.position());
    return checkpoint;
  }

  /** Returns the checksum of all commits up to the present checkpoint, which has this index. */
  public int checksumAt(long index) throws IOException {
    return ChecksumFile.read(disk, index);
  }

  /** Notes the checksum of a checkpoint, before that takes the place of the present one. */
  public void storeChecksum(long presentIndex, long nextIndex, int checksum) throws IOException {
    synchronized (checksumLock) {
      ChecksumFile.write(disk, presentIndex, nextIndex, checksum);
    }
  }

  /** Checks every byte of the checkpoint, opened afresh, and returns its manifest. */
  public Manifest verify() throws IOException {
    Checkpoint checkpoint = new Checkpoints(disk).current();
    checkpoint.verify();
    return checkpoint.manifest();
  }

  /** Returns the checkpoint's files under names that stay until they are {@link #unpin}. */
  public SnapshotInfo pin(String pinName) throws IOException {
    Path links = snapshotDirectory.resolve(pinName);
    while (true) {
      unpin(pinName);
      Files.createDirectories(links);
      List<FileInfo> files = new ArrayList<>();
      Path manifestLink;
      synchronized (checksumLock) {
        manifestLink = link(links, Manifest.FILE);
        if (disk.exists(ChecksumFile.NAME)) {
          files.add(new FileInfo(link(links, ChecksumFile.NAME), null));
        }
      }
      Manifest manifest = requireNonNull(manifestIn(links));
      pinnedIndexes.put(links, manifest.position());
      try {
        for (Manifest.Entry run : manifest.runs()) {
          files.add(new FileInfo(link(links, run.fileName()), null));
        }
        files.add(new FileInfo(manifestLink, null));
        return new FileListSnapshotInfo(files, manifest.mark(), manifest.position());
      } catch (NoSuchFileException e) {
        // Unless a merge has replaced the run meanwhile, it is lost.
        if (Files.isSameFile(manifestLink, tree.resolve(Manifest.FILE))) {
          throw e;
        }
      }
    }
  }

  private Path link(Path links, String name) throws IOException {
    return Files.createLink(links.resolve(name), tree.resolve(name));
  }

  public void unpin(String pinName) throws IOException {
    pinnedIndexes.remove(snapshotDirectory.resolve(pinName));
    FileUtils.deleteFully(snapshotDirectory.resolve(pinName));
  }

  /** Returns the index after which the log is needed by those who are getting a snapshot. */
  public long oldestPinnedIndex() {
    return pinnedIndexes.values().stream().min(Long::compare).orElse(Long.MAX_VALUE);
  }

  /** Deletes what earlier transfers have left, once a new one has begun. */
  public void deleteTransfersExcept(String requestId) throws IOException {
    for (Path transfer : Syncs.children(receiving)) {
      if (!transfer.getFileName().toString().endsWith(requestId)) {
        FileUtils.deleteFully(transfer);
      }
    }
  }

  /** Syncs the files that have arrived, before Ratis drops the log that they replace. */
  public void syncReceivedFiles() throws IOException {
    Syncs.all(receiving);
  }

  /** Syncs the name under which Ratis has put them. */
  public void syncReceivedName() throws IOException {
    Syncs.one(node.group());
  }

  /** Puts a newer checkpoint that has arrived in the place of the present one, if there is one. */
  public synchronized void installReceived() throws IOException {
    Path old = node.root().resolve(TREE + ".old");
    for (Path candidate : Syncs.children(snapshotDirectory)) {
      Manifest received = manifestIn(candidate);
      Manifest own = manifestIn(tree);
      if (received != null && (own == null || received.position() > own.position())) {
        syncReceivedName();
        disk.close();
        if (Files.exists(tree)) {
          FileUtils.deleteFully(old);
          Files.move(tree, old, StandardCopyOption.ATOMIC_MOVE);
        }
        Files.move(candidate, tree, StandardCopyOption.ATOMIC_MOVE);
        Syncs.one(node.root());
        disk = LocalDisk.at(tree);
        checkpoints = new Checkpoints(disk);
      }
      FileUtils.deleteFully(candidate);
    }
    FileUtils.deleteFully(old);
    for (String name : disk.list()) {
      if (name.endsWith(".md5")) {
        disk.delete(name);
      }
    }
  }

  private static @Nullable Manifest manifestIn(Path directory) throws IOException {
    try (LocalDisk disk = LocalDisk.at(directory)) {
      return Manifest.read(disk);
    }
  }

  @Override
  public @Nullable SnapshotInfo getLatestSnapshot() {
    return latest;
  }

  @Override
  public void init(RaftStorage storage) {}

  @Override
  public void format() {}

  @Override
  public void cleanupOldSnapshots(SnapshotRetentionPolicy policy) {}

  @Override
  public void close() throws IOException {
    disk.close();
  }
}
