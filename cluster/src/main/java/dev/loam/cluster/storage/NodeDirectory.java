package dev.loam.cluster.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.LoamException;
import dev.loam.internal.embedded.Embedded;
import dev.loam.internal.storage.checkpoint.Checkpoints;
import dev.loam.internal.storage.checkpoint.Manifest;
import dev.loam.internal.storage.disk.LocalDisk;
import dev.loam.internal.storage.disk.LockName;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.ratis.util.FileUtils;

/** A node's directory, which one process at a time has open. */
public final class NodeDirectory implements Closeable {
  private static final String IDENTITY = "node";
  private static final String NEW_IDENTITY = "node.new";
  private static final String DIVERGED = "diverged";
  private static final String TREE = "tree";

  private final Path store;
  private final Path root;
  private final LocalDisk disk;
  private final Closeable lock;
  private final Identity identity;
  private final KnownFounders knownFounders;

  private NodeDirectory(Path store, LocalDisk disk, Closeable lock, Identity identity)
      throws IOException {
    this.store = store;
    this.root = rootOf(store);
    this.disk = disk;
    this.lock = lock;
    this.identity = identity;
    this.knownFounders = new KnownFounders(disk, identity);
  }

  private static Path rootOf(Path store) {
    return store.toAbsolutePath().resolve(Checkpoints.CLUSTER);
  }

  /** Returns whether a store's directory has ever been a node's, even if files have been lost. */
  public static boolean isUsed(Path store) {
    Path root = rootOf(store);
    return Files.exists(root.resolve(IDENTITY)) || Files.exists(root.resolve("raft"));
  }

  /** Returns whether a directory that is not yet a node's holds data to start a cluster with. */
  public static boolean holdsData(Path store) throws IOException {
    try (LocalDisk disk = LocalDisk.at(store)) {
      return StoreConversion.holdsData(disk) || holdsSeed(store);
    }
  }

  /**
   * Creates a node in a directory. The data of an embedded store there becomes the node's first
   * snapshot, and that store is deleted.
   */
  public static void create(Path store, Identity identity) throws IOException {
    Path root = rootOf(store);
    if (!Files.exists(root)) {
      // This refuses a directory that is unfit for a store, with the embedded store's messages.
      Embedded.create(store);
    }
    try (LocalDisk disk = LocalDisk.at(root)) {
      disk.createDirectory();
      try (Closeable ignored = lock(disk)) {
        if (Files.exists(store.resolve(Manifest.FILE))) {
          FileUtils.deleteFully(root.resolve(TREE));
          StoreConversion.move(store, root.resolve(TREE));
        } else if (!holdsSeed(store)) {
          StoreConversion.startEmpty(root.resolve(TREE));
        }
        disk.replace(NEW_IDENTITY, identity.toJson().getBytes(UTF_8));
      }
    }
  }

  /** Returns whether a creation was cut short after it had taken an embedded store's data. */
  private static boolean holdsSeed(Path store) throws IOException {
    try (LocalDisk tree = LocalDisk.at(rootOf(store).resolve(TREE))) {
      Manifest manifest = Manifest.read(tree);
      return manifest != null && manifest.position() >= 0;
    }
  }

  /** Opens a node's directory, and refuses one that has lost a part. */
  public static NodeDirectory open(Path store) throws IOException {
    LocalDisk disk = LocalDisk.at(rootOf(store));
    try {
      Closeable lock = lock(disk);
      boolean isNew = disk.exists(NEW_IDENTITY);
      Path file = rootOf(store).resolve(isNew ? NEW_IDENTITY : IDENTITY);
      NodeDirectory directory =
          new NodeDirectory(store, disk, lock, Identity.parse(Files.readString(file)));
      directory.prepare();
      return directory;
    } catch (IOException | RuntimeException e) {
      disk.close();
      throw e;
    }
  }

  private static Closeable lock(LocalDisk disk) throws IOException {
    disk.checkWritable();
    // A copy that is made of links would share Raft's log with the original.
    disk.refuseLink(LocalDisk.LOCK_FILE);
    Closeable lock = disk.tryLock(LockName.LOG);
    if (lock == null) {
      throw new IOException("another node is running on it");
    }
    return lock;
  }

  private void prepare() throws IOException {
    if (Files.exists(store.resolve(Manifest.FILE))) {
      throw new IOException("it holds both a node and an embedded store; move one of them away");
    } else if (disk.exists(DIVERGED)) {
      throw new IOException(
          "its data has diverged from its cluster's; remove it from the cluster, and --join a new, empty one");
    }
    StoreConversion.deleteRemains(store);
  }

  /** Returns whether Raft has created its files here, so that their absence would be a loss. */
  public boolean hasStarted() throws IOException {
    return !disk.exists(NEW_IDENTITY);
  }

  /** Records that Raft's files exist. The caller must have synced them. */
  public void markStarted() throws IOException {
    disk.syncDirectory();
    disk.rename(NEW_IDENTITY, IDENTITY);
    disk.syncDirectory();
  }

  /** Marks the node so that it never starts again, and returns the failure with which it stops. */
  public LoamException markDiverged(long logIndex) throws IOException {
    String finding = "its commits differ from those of a majority by log entry " + logIndex;
    disk.replace(DIVERGED, (finding + "\n").getBytes(UTF_8));
    return new LoamException(LoamException.Kind.DAMAGED, finding);
  }

  public Identity identity() {
    return identity;
  }

  public KnownFounders knownFounders() {
    return knownFounders;
  }

  /** Returns Ratis's storage directory. */
  public Path raft() {
    return root.resolve("raft");
  }

  /** Returns the directory of the engine's checkpoint. */
  public Path tree() {
    return root.resolve(TREE);
  }

  @Override
  public void close() throws IOException {
    try (disk) {
      lock.close();
    }
  }
}
