package dev.loam.cluster.ratis;

import static java.util.Objects.requireNonNull;

import dev.loam.cluster.storage.ChecksumFile;
import dev.loam.cluster.storage.NodeDirectory;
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
 * Presents the engine's checkpoint to Ratis as its snapshot. Ratis replaces its whole snapshot
 * directory when it receives one, and opens the files that it sends late. So the checkpoint lives
 * elsewhere: one that is being sent is pinned by hard links, and a received one is moved into
 * place.
 */
public final class Snapshots implements StateMachineStorage, Closeable {
  private final RatisDirectory files;
  private final Path tree;
  private final Path snapshotDirectory;
  private final Path receiving;
  private final Map<Path, Long> pinnedIndexes = new ConcurrentHashMap<>();
  private final Lock purgeLock = new ReentrantLock();

  /** Makes sure that a pinned manifest and the checksum pinned with it belong together. */
  private final Object checksumLock = new Object();

  private volatile LocalDisk disk;
  private volatile Checkpoints checkpoints;

  /** Ratis asks for this on every append. */
  private volatile @Nullable SnapshotInfo latest;

  /** Opens the checkpoint, after finishing an installation that a crash has cut short. */
  public Snapshots(NodeDirectory node) throws IOException {
    this.files = new RatisDirectory(node);
    this.tree = node.tree();
    this.snapshotDirectory = files.group().resolve("sm");
    this.receiving = files.group().resolve("tmp");
    this.disk = LocalDisk.at(tree);
    this.checkpoints = new Checkpoints(disk);
    installReceived();
    FileUtils.deleteFully(receiving);
    for (Path leftover : RatisDirectory.children(files.group())) {
      if (leftover.getFileName().toString().startsWith("sm.tmp")) {
        FileUtils.deleteFully(leftover);
      }
    }
  }

  public Disk disk() {
    return disk;
  }

  RatisDirectory files() {
    return files;
  }

  public Checkpoints checkpoints() {
    return checkpoints;
  }

  /**
   * Returns the lock that keeps a purge of the log and the arrival of a snapshot apart. Ratis drops
   * its queued work for a snapshot, and a purge would then neither end nor delete its files.
   */
  Lock purgeLock() {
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

  /** Stores the checksum of a checkpoint, before that replaces the present one. */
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

  /** Returns the checkpoint's files as hard links, which stay until {@link #unpin} is called. */
  SnapshotInfo pin(String pinName) throws IOException {
    Path links = snapshotDirectory.resolve(pinName);
    while (true) {
      unpin(pinName);
      Files.createDirectories(links);
      List<FileInfo> pinned = new ArrayList<>();
      Path manifestLink;
      synchronized (checksumLock) {
        manifestLink = link(links, Manifest.FILE);
        if (disk.exists(ChecksumFile.NAME)) {
          pinned.add(new FileInfo(link(links, ChecksumFile.NAME), null));
        }
      }
      Manifest manifest = requireNonNull(manifestIn(links));
      pinnedIndexes.put(links, manifest.position());
      try {
        for (Manifest.Part part : manifest.parts()) {
          pinned.add(new FileInfo(link(links, part.fileName()), null));
        }
        pinned.add(new FileInfo(manifestLink, null));
        return new FileListSnapshotInfo(pinned, manifest.mark(), manifest.position());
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

  void unpin(String pinName) throws IOException {
    pinnedIndexes.remove(snapshotDirectory.resolve(pinName));
    FileUtils.deleteFully(snapshotDirectory.resolve(pinName));
  }

  /**
   * Returns the index after which the log is needed by followers that are being sent a snapshot.
   */
  long oldestPinnedIndex() {
    return pinnedIndexes.values().stream().min(Long::compare).orElse(Long.MAX_VALUE);
  }

  /** Deletes what earlier transfers have left, once a new one has begun. */
  void deleteTransfersExcept(String requestId) throws IOException {
    for (Path transfer : RatisDirectory.children(receiving)) {
      if (!transfer.getFileName().toString().endsWith(requestId)) {
        FileUtils.deleteFully(transfer);
      }
    }
  }

  /** Syncs the received files, before Ratis drops the log that they replace. */
  void syncReceivedFiles() throws IOException {
    RatisDirectory.syncAll(receiving);
  }

  /** Syncs the directory in which Ratis has renamed a received snapshot. */
  void syncReceivedName() throws IOException {
    RatisDirectory.sync(files.group());
  }

  /**
   * Replaces the present checkpoint by a newer one that has been received, if there is one. It
   * migrates whichever remains, since a leader of 0.1.0 sends format 1.
   */
  public synchronized void installReceived() throws IOException {
    Path old = tree.resolveSibling(tree.getFileName() + ".old");
    for (Path candidate : RatisDirectory.children(snapshotDirectory)) {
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
        RatisDirectory.sync(requireNonNull(tree.getParent()));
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
    checkpoints.migrate();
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
