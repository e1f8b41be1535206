package dev.loam.internal.storage.disk;

import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * The 64-bit words that all processes on a store share through the mapped file {@code hints}, so
 * that one memory read tells a reader whether it is up to date. They are exact while any process
 * runs. After a reboot they may be stale or zero, so opening a store verifies them.
 *
 * <pre>
 *  0  the log position up to which everything is durable (48 bits), and its checksum (16 bits)
 *  8  a number that rises whenever the manifest changes: its generation, or more
 * 16  1 while a writer is between its first write and publishing, so still 1 if it died there
 * 24  1 while the last writer has a long tail, which it will flush if it is asked to
 * 32  the position up to which somebody has asked for a flush
 * 64  for each lock: how many nanoseconds newcomers should pause so that a waiter goes first
 * </pre>
 */
public final class SharedHeader {
  public static final int BYTES = 128;
  private static final int POSITION = 0;
  private static final int GENERATION = 8;
  private static final int WRITING = 16;
  private static final int LONG_TAIL = 24;
  private static final int FLUSH_WANTED = 32;
  private static final int WAITERS = 64;

  private final ByteBuffer words;

  /** Syncs the header's file. It is null if the header is read-only. */
  private final @Nullable Sync persist;

  /** The durable position that a process has found without recovering the log for others. */
  private volatile long ownPosition;

  /** Syncs the header's file. */
  public interface Sync {
    void run() throws IOException;
  }

  /** Takes the shared memory, and the way to sync the file behind it. */
  public SharedHeader(ByteBuffer words, @Nullable Sync persist) {
    this.words = words.order(ByteOrder.LITTLE_ENDIAN);
    this.persist = persist;
  }

  /** Returns a header that shows what writers publish, and never changes the shared memory. */
  public static SharedHeader readOnly(ByteBuffer words) {
    return new SharedHeader(words, null);
  }

  /** Returns the durable position, or 0 if the word is unset or fails its checksum. */
  public long position() {
    long word = get(POSITION);
    return Math.max(ownPosition, word == withChecksum(word >>> 16) ? word >>> 16 : 0);
  }

  public void publishPosition(long position) {
    if (persist == null) {
      keepPosition(position);
    }
    set(POSITION, withChecksum(position));
  }

  /** Notes a durable position for this process alone. */
  public void keepPosition(long position) {
    ownPosition = position;
  }

  public long generation() {
    return get(GENERATION);
  }

  /**
   * Announces a new manifest. The word always rises, because after a power cut it may already be
   * ahead of the generation of the manifest that survived.
   */
  public void publishGeneration(long generation) {
    set(GENERATION, Math.max(generation, generation() + 1));
  }

  public boolean isWriting() {
    return get(WRITING) != 0;
  }

  public void beginWriting() {
    set(WRITING, 1);
  }

  public void endWriting() {
    set(WRITING, 0);
  }

  public boolean hasLongTail() {
    return get(LONG_TAIL) != 0;
  }

  public void publishLongTail(boolean isLong) {
    if (isLong != hasLongTail()) {
      set(LONG_TAIL, isLong ? 1 : 0);
    }
  }

  public long flushWanted() {
    return get(FLUSH_WANTED);
  }

  public void askForFlush(long position) {
    set(FLUSH_WANTED, position);
  }

  /**
   * Syncs the header. With a durable position, recovery can tell corruption at the log's end from a
   * torn write.
   */
  public void persist() throws IOException {
    if (persist != null) {
      persist.run();
    }
  }

  @SuppressWarnings("EnumOrdinal") // The order is the format.
  long waiterNanos(LockName lock) {
    return get(WAITERS + Long.BYTES * lock.ordinal());
  }

  @SuppressWarnings("EnumOrdinal") // The order is the format.
  void setWaiterNanos(LockName lock, long nanos) {
    set(WAITERS + Long.BYTES * lock.ordinal(), nanos);
  }

  private static long withChecksum(long position) {
    return (position << 16) | ((position * 0x9E3779B97F4A7C15L) >>> 48);
  }

  // These are plain aligned accesses with fences, because a VarHandle would cost a cold JVM several
  // milliseconds.
  private long get(int offset) {
    long word = words.getLong(offset);
    VarHandle.acquireFence();
    return word;
  }

  private void set(int offset, long word) {
    if (persist != null) {
      VarHandle.releaseFence();
      words.putLong(offset, word);
      VarHandle.fullFence();
    }
  }
}
