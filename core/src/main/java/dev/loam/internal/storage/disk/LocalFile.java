package dev.loam.internal.storage.disk;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * A real file. An interrupt closes a FileChannel for every thread, so this is an asynchronous
 * channel whose tasks run on the calling thread: the same system calls, and no interrupts.
 */
final class LocalFile implements DiskFile {
  /** The JDK keeps a native buffer as large as each thread's largest transfer. */
  private static final int MAX_TRANSFER_BYTES = 2 << 20;

  /** Direct I/O must be aligned to the device's sectors, and a page is a multiple of them. */
  private static final int PAGE_BYTES = 4096;

  private static final ExecutorService CALLING_THREAD = new CallingThread();

  final AsynchronousFileChannel channel;

  LocalFile(Path path, StandardOpenOption... creation) throws IOException {
    Set<OpenOption> options = new HashSet<>(Arrays.asList(creation));
    options.add(StandardOpenOption.READ);
    options.add(StandardOpenOption.WRITE);
    channel =
        creation.length == 0
            ? AsynchronousFileChannel.open(path, options, CALLING_THREAD)
            : AsynchronousFileChannel.open(
                path,
                options,
                CALLING_THREAD,
                PosixFilePermissions.asFileAttribute(
                    EnumSet.of(PosixFilePermission.OWNER_READ, PosixFilePermission.OWNER_WRITE)));
  }

  private LocalFile(AsynchronousFileChannel channel) {
    this.channel = channel;
  }

  static LocalFile openToRead(Path path) throws IOException {
    return new LocalFile(
        AsynchronousFileChannel.open(path, Set.of(StandardOpenOption.READ), CALLING_THREAD));
  }

  /** Syncs a file or a directory, which takes no permission to write. */
  static void sync(Path path) throws IOException {
    try (LocalFile file = openToRead(path)) {
      file.channel.force(true);
    }
  }

  /** Returns whether a range of a file is the same on the device as in the kernel's cache. */
  static boolean isSameOnDevice(Path path, long position, int length) throws IOException {
    AsynchronousFileChannel device;
    try {
      device =
          AsynchronousFileChannel.open(
              path, Set.of(StandardOpenOption.READ, direct()), CALLING_THREAD);
    } catch (FileSystemException noDevice) {
      // File systems such as tmpfs and squashfs refuse direct I/O, but they also have no write-back
      // that could fail.
      return true;
    }
    try (device;
        LocalFile cache = openToRead(path)) {
      byte[] cached = new byte[Math.min(length, MAX_TRANSFER_BYTES)];
      ByteBuffer stored =
          ByteBuffer.allocateDirect(cached.length + PAGE_BYTES).alignedSlice(PAGE_BYTES);
      for (int done = 0; done < length; done += cached.length) {
        int count = Math.min(cached.length, length - done);
        finish(device.read(stored.clear().limit(count), position + done));
        if (!cache.read(position + done, cached, 0, count)
            || !stored.flip().equals(ByteBuffer.wrap(cached, 0, count))) {
          return false;
        }
      }
      return true;
    }
  }

  /**
   * Returns O_DIRECT. Newer compilers warn of any mention of its class, and the warning cannot be
   * suppressed, hence the reflection.
   */
  private static OpenOption direct() throws IOException {
    try {
      return (OpenOption)
          Class.forName("com.sun.nio.file.ExtendedOpenOption").getField("DIRECT").get(null);
    } catch (ReflectiveOperationException e) {
      throw new IOException("reading it after a crash needs Java's module jdk.unsupported", e);
    }
  }

  @Override
  public long size() throws IOException {
    return channel.size();
  }

  @Override
  public boolean read(long position, byte[] into, int from, int length) throws IOException {
    for (int done = 0; done < length; ) {
      int count = finish(channel.read(slice(into, from + done, length - done), position + done));
      if (count < 0) {
        return false;
      }
      done += count;
    }
    return true;
  }

  @Override
  public void write(long position, ByteBuffer bytes) throws IOException {
    int end = bytes.limit();
    for (long at = position; bytes.position() < end; ) {
      bytes.limit(bytes.position() + Math.min(end - bytes.position(), MAX_TRANSFER_BYTES));
      at += finish(channel.write(bytes, at));
    }
  }

  @Override
  public void sync() throws IOException {
    // This is fdatasync on Linux, which also persists a length that has grown.
    channel.force(false);
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  private static ByteBuffer slice(byte[] bytes, int from, int length) {
    return ByteBuffer.wrap(bytes, from, Math.min(length, MAX_TRANSFER_BYTES));
  }

  private static int finish(Future<Integer> done) throws IOException {
    try {
      return done.get();
    } catch (ExecutionException e) {
      throw new IOException(requireNonNull(e.getCause()).getMessage(), e);
    } catch (InterruptedException e) {
      throw new AssertionError("the task has run, so nothing is waited for", e);
    }
  }

  private static final class CallingThread extends AbstractExecutorService {
    @Override
    public void execute(Runnable task) {
      task.run();
    }

    @Override
    public void shutdown() {}

    @Override
    public List<Runnable> shutdownNow() {
      return List.of();
    }

    @Override
    public boolean isShutdown() {
      return false;
    }

    @Override
    public boolean isTerminated() {
      return false;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
      return false;
    }
  }
}
