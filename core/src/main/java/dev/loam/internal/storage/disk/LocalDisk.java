package dev.loam.internal.storage.disk;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.MappedByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A directory on a local POSIX file system. */
public final class LocalDisk implements Disk {
  public static final String LOCK_FILE = "lock";
  public static final String HINTS_FILE = "hints";

  private final Path directory;
  private final Path lockPath;
  private final Path headerPath;
  private volatile @Nullable String whyReadOnly;
  private volatile @Nullable Object headerFileKey;
  private volatile @Nullable LockFile lockFile;
  private volatile @Nullable SharedHeader header;
  private @Nullable WriteNotifier notifier;
  private boolean isClosed;

  private LocalDisk(Path directory) {
    this.directory = directory;
    this.lockPath = directory.resolve(LOCK_FILE);
    this.headerPath = directory.resolve(HINTS_FILE);
  }

  /**
   * Returns the disk for a directory, which need not exist. A directory of another user is refused.
   * If the directory is read-only now, the disk stays read-only.
   */
  public static LocalDisk at(Path directory) {
    LocalDisk disk = new LocalDisk(directory.toAbsolutePath());
    try {
      disk.whyReadOnly = Permissions.whyReadOnly(disk.directory, disk.lockPath);
    } catch (IOException e) {
      throw Failures.unavailable(disk, e);
    }
    return disk;
  }

  @Override
  public @Nullable String whyReadOnly() {
    return whyReadOnly;
  }

  @Override
  public void refuseSymbolicLink(String name) throws IOException {
    if (Files.isSymbolicLink(directory.resolve(name))) {
      throw new IOException(
          path(name)
              + " is a symbolic link, and writes would damage the store that it leads to;"
              + " link to a store's whole directory, or copy it with loam --backup");
    }
  }

  @Override
  public void refuseLink(String name) throws IOException {
    refuseSymbolicLink(name);
    try {
      if ((Integer) Files.getAttribute(directory.resolve(name), "unix:nlink") > 1) {
        throw new IOException(
            path(name)
                + " is hard-linked into another directory, as by cp -al, and writes to either"
                + " would damage both; delete one of the two, or replace it with a copy by cp -a");
      }
    } catch (NoSuchFileException deletedMeanwhile) {
      // A file that no longer exists has no links to refuse.
    }
  }

  @Override
  public String path(String name) {
    return directory.resolve(name).toString();
  }

  @Override
  public List<String> list() throws IOException {
    List<String> names = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
      for (Path entry : entries) {
        String name = entry.getFileName().toString();
        if (!name.startsWith(".") && !name.equals("lost+found")) {
          names.add(name);
        }
      }
    } catch (NoSuchFileException e) {
      return List.of();
    }
    return names;
  }

  @Override
  public boolean exists(String name) {
    return Files.exists(directory.resolve(name));
  }

  @Override
  public void createDirectory() throws IOException {
    checkWritable();
    Permissions.createPrivateDirectory(directory);
    // Another user may have made it since this disk was opened.
    whyReadOnly = Permissions.whyReadOnly(directory, lockPath);
    checkWritable();
    String type = Files.getFileStore(directory).type();
    if (type.startsWith("nfs")
        || type.startsWith("smb")
        || type.equals("cifs")
        || type.equals("fuse.sshfs")) {
      throw new IOException(
          "it is on a network file system ("
              + type
              + "); use a local disk, and loam-server to share it");
    }
    // Any ancestor directory may be new, made here or by a process that was killed before it
    // synced.
    for (Path parent = directory.toRealPath().getParent();
        parent != null;
        parent = parent.getParent()) {
      if (Files.isWritable(parent) && Files.isReadable(parent)) {
        LocalFile.sync(parent);
      }
    }
  }

  @Override
  public DiskFile create(String name) throws IOException {
    delete(name);
    return new LocalFile(directory.resolve(name), StandardOpenOption.CREATE_NEW);
  }

  @Override
  public DiskFile open(String name) throws IOException {
    Path path = directory.resolve(name);
    return isReadOnly() ? LocalFile.openToRead(path) : new LocalFile(path);
  }

  @Override
  public MappedFile map(String name) throws IOException {
    return map(name, FileChannel.MapMode.READ_ONLY);
  }

  /**
   * Only a FileChannel can map, and an interrupt closes it, so the interrupt is deferred until the
   * file is mapped.
   */
  private MappedFile map(String name, FileChannel.MapMode mode) throws IOException {
    boolean wasInterrupted = Thread.interrupted();
    try (FileChannel channel =
        mode == FileChannel.MapMode.READ_ONLY
            ? FileChannel.open(directory.resolve(name))
            : FileChannel.open(
                directory.resolve(name), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      long size = channel.size();
      ByteBuffer[] windows = new ByteBuffer[(int) (size / MappedFile.STRIDE_BYTES) + 1];
      for (int i = 0; i < windows.length; i++) {
        long start = (long) i * MappedFile.STRIDE_BYTES;
        long length =
            Math.min(size - start, (long) MappedFile.STRIDE_BYTES + MappedFile.OVERLAP_BYTES);
        windows[i] = channel.map(mode, start, length).order(ByteOrder.LITTLE_ENDIAN);
      }
      return new MappedFile(windows, size);
    } catch (ClosedByInterruptException e) {
      return map(name, mode);
    } finally {
      if (wasInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public void rename(String from, String to) throws IOException {
    checkWritable();
    Files.move(directory.resolve(from), directory.resolve(to), StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public void delete(String name) throws IOException {
    checkWritable();
    Files.deleteIfExists(directory.resolve(name));
  }

  @Override
  public void syncDirectory() throws IOException {
    sync(directory);
  }

  @Override
  public boolean isStored(String name, long position, int length) throws IOException {
    sync(directory.resolve(name));
    return LocalFile.isSameOnDevice(directory.resolve(name), position, length);
  }

  private void sync(Path path) throws IOException {
    try {
      LocalFile.sync(path);
    } catch (IOException e) {
      // A file system such as squashfs, or one that errors have made read-only, refuses to sync.
      if (!isReadOnly() || !Files.getFileStore(path).isReadOnly()) {
        throw e;
      }
    }
  }

  @Override
  public @Nullable Closeable tryLock(LockName name) throws IOException {
    LockFile open = lockFile;
    if (open == null && isReadOnly() && !Files.exists(lockPath)) {
      // Every writer creates the lock file, so there is no writer to keep out.
      return () -> {};
    }
    open = open == null ? openLockFile() : open;
    Closeable lock = isReadOnly() ? open.trySharedLock(name) : open.tryLock(name);
    try {
      checkUnchanged();
      return lock;
    } catch (IOException e) {
      if (lock != null) {
        lock.close();
      }
      throw e;
    }
  }

  @Override
  public boolean isUnchanged() throws IOException {
    if (header != null && headerFileKey == null) {
      // This reader found no header file and uses a private one. If the file exists now, a writer
      // has arrived, and this process would miss its commits.
      return !hasHeaderFile();
    }
    LockFile open = lockFile;
    Object mapped = headerFileKey;
    try {
      return (open == null || open.fileKey.equals(LockFile.fileKey(lockPath)))
          && (mapped == null || mapped.equals(LockFile.fileKey(headerPath)));
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  @Override
  public void announceRelease() throws IOException {
    if (!isReadOnly() || Files.exists(lockPath)) {
      openLockFile();
    }
  }

  @Override
  public void refuseOlderProcesses() throws IOException {
    OlderProcesses.refuse(this, openLockFile());
  }

  private synchronized LockFile openLockFile() throws IOException {
    if (isClosed) {
      throw new IOException("it has been closed");
    }
    LockFile open = lockFile;
    if (open == null) {
      open = isReadOnly() ? LockFile.openToRead(lockPath) : LockFile.open(lockPath);
      lockFile = open;
    }
    return open;
  }

  @Override
  public SharedHeader sharedHeader() throws IOException {
    SharedHeader mapped = header;
    return mapped == null ? openHeader() : mapped;
  }

  private synchronized SharedHeader openHeader() throws IOException {
    SharedHeader mapped = header;
    if (mapped == null) {
      mapped = isReadOnly() ? mapHeaderToRead() : mapHeader();
      header = mapped;
    }
    return mapped;
  }

  private boolean hasHeaderFile() {
    return headerPath.toFile().length() >= SharedHeader.BYTES;
  }

  private SharedHeader mapHeaderToRead() throws IOException {
    if (!hasHeaderFile()) {
      return SharedHeader.readOnly(ByteBuffer.allocate(SharedHeader.BYTES));
    }
    headerFileKey = LockFile.fileKey(headerPath);
    return SharedHeader.readOnly(map(HINTS_FILE).window(0));
  }

  private SharedHeader mapHeader() throws IOException {
    if (!hasHeaderFile()) {
      // The block is allocated now, because writing to a mapped hole on a full disk raises SIGBUS.
      // The byte written lies past the header, which a process that got here first may already be
      // using.
      try (LocalFile file = new LocalFile(headerPath, StandardOpenOption.CREATE)) {
        file.write(SharedHeader.BYTES, new byte[1], 0, 1);
      }
    }
    headerFileKey = LockFile.fileKey(headerPath);
    MappedByteBuffer words =
        (MappedByteBuffer) map(HINTS_FILE, FileChannel.MapMode.READ_WRITE).window(0);
    return new SharedHeader(words, new Force(words));
  }

  private record Force(MappedByteBuffer words) implements SharedHeader.Sync {
    @Override
    public void run() throws IOException {
      try {
        words.force();
      } catch (UncheckedIOException e) {
        throw new IOException(e.getMessage(), e);
      }
    }
  }

  @Override
  public synchronized boolean notifyOfNextWrite(Runnable listener) {
    if (isClosed) {
      return false;
    }
    try {
      notifier = notifier == null ? WriteNotifier.start(directory) : notifier;
      notifier.notifyOnce(listener);
      return true;
    } catch (IOException e) {
      // The directory is yet to be made, or the user has used up the kernel's inotify watches.
      return false;
    }
  }

  @Override
  public synchronized void close() throws IOException {
    if (notifier != null) {
      notifier.close();
    }
    LockFile open = lockFile;
    lockFile = null;
    isClosed = true;
    if (open != null) {
      open.release();
    }
  }
}
