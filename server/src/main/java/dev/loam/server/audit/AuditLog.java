package dev.loam.server.audit;

import dev.loam.LoamException;
import dev.loam.internal.storage.disk.Failures;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Set;
import java.util.function.LongFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The file of lines. What the disk does not take waits in memory, and is tried again with the next
 * line or {@link #isWritable} call.
 */
public final class AuditLog implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);
  private static final int MOST_WAITING_BYTES = 4 << 20;

  /** Refusals leave this much of the disk, or half of a small one, to the lines of writes. */
  private static final long RESERVED_DISK_BYTES = 256 << 20;

  private final Path file;

  /** Each kind of caller has its own, so that strangers cannot hide what a token's holder tries. */
  private final RefusalAllowance strangers;

  private final RefusalAllowance tokenHolders;
  private long omittedRefusals;
  private final ArrayDeque<ByteBuffer> waiting = new ArrayDeque<>();
  private FileChannel out;
  private long waitingBytes;
  private long lostLines;
  private volatile boolean isFailing;

  /** Opens a file to append to, which only its owner can read if it is new. */
  public AuditLog(Path file) {
    this(file, InstantSource.system());
  }

  AuditLog(Path file, InstantSource clock) {
    this.file = file;
    strangers = new RefusalAllowance(clock);
    tokenHolders = new RefusalAllowance(clock);
    try {
      out = open();
    } catch (IOException e) {
      throw LoamException.invalid(
          "cannot open the audit log "
              + file
              + ": "
              + Failures.reason(e)
              + "; name a file in a directory that the server may write");
    }
  }

  private FileChannel open() throws IOException {
    if (waiting.isEmpty() && endsMidLine()) {
      // After a crash, the next line must not be glued to half of another.
      add(new byte[] {'\n'});
    }
    return FileChannel.open(
        file,
        Set.of(StandardOpenOption.CREATE, StandardOpenOption.APPEND),
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
  }

  private boolean endsMidLine() throws IOException {
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      return false;
    }
    try (FileChannel in = FileChannel.open(file)) {
      ByteBuffer last = ByteBuffer.allocate(1);
      return in.size() > 0 && in.read(last, in.size() - 1) == 1 && last.get(0) != '\n';
    }
  }

  /** Writes a line, which ends in its line break. It never throws. */
  synchronized void append(byte[] line) {
    if (isWritable() || waitingBytes + line.length <= MOST_WAITING_BYTES) {
      add(line);
      drain();
    } else {
      lostLines++;
    }
  }

  /** Returns the allowance of those who have shown no valid token. */
  RefusalAllowance strangers() {
    return strangers;
  }

  RefusalAllowance tokenHolders() {
    return tokenHolders;
  }

  /**
   * Writes the line of a refusal, or only counts it if the allowance or the disk is running out.
   *
   * @param line makes the line, given the number of refusals that were omitted before it
   */
  synchronized void appendRefusal(RefusalAllowance allowance, LongFunction<byte[]> line) {
    byte[] bytes = line.apply(allowance.omitted);
    if (allowance.take(bytes.length) && !isDiskLow()) {
      allowance.omitted = 0;
      append(bytes);
      return;
    }
    allowance.omitted++;
    if (omittedRefusals++ == 0) {
      LOG.warn("the audit log omits refusals, since there are too many or its disk is low");
    }
  }

  /** A pipe, or a file that has been renamed, reports a disk of no size, which is never low. */
  private boolean isDiskLow() {
    File onDisk = file.toFile();
    return onDisk.getUsableSpace() < Math.min(RESERVED_DISK_BYTES, onDisk.getTotalSpace() / 2);
  }

  /** Returns how many refusals have had no line. */
  public synchronized long omittedRefusals() {
    return omittedRefusals;
  }

  private void add(byte[] line) {
    waiting.add(ByteBuffer.wrap(line));
    waitingBytes += line.length;
  }

  /** Returns whether every line so far is in the file, after another try if one was not. */
  public boolean isWritable() {
    if (isFailing) {
      drain();
    }
    return !isFailing;
  }

  private synchronized void drain() {
    // An interrupt would close the channel.
    boolean wasInterrupted = Thread.interrupted();
    try {
      if (!out.isOpen()) {
        out = open();
      }
      while (!waiting.isEmpty()) {
        waitingBytes -= out.write(waiting.element());
        if (!waiting.element().hasRemaining()) {
          waiting.remove();
        }
      }
      if (isFailing) {
        isFailing = false;
        LOG.info("the audit log takes lines again; {} have been lost so far", lostLines);
      }
    } catch (IOException e) {
      if (!isFailing) {
        isFailing = true;
        LOG.error(
            "cannot write the audit log {}: {}; writes are refused until it has room",
            file,
            Failures.reason(e));
      }
    } finally {
      if (wasInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Returns how many lines found no room in the file or in memory. */
  public synchronized long lostLines() {
    return lostLines;
  }

  /** Goes on in the file that now has the name, after a rotation. If that fails, it stays. */
  public synchronized void reopen() {
    FileChannel old = out;
    try {
      out = open();
      // A line that the old file has cut off goes whole into the new one.
      ByteBuffer first = waiting.peek();
      if (first != null && out.size() == 0) {
        waitingBytes += first.position();
        first.rewind();
      }
      old.close();
      LOG.info("reopened the audit log {}", file);
    } catch (IOException e) {
      LOG.error("cannot reopen the audit log {}: {}", file, Failures.reason(e));
    }
    drain();
  }

  @Override
  public synchronized void close() throws IOException {
    if (!isWritable()) {
      LOG.error("{} lines never reached the audit log", lostLines + waiting.size());
    }
    out.close();
  }
}
