package dev.loam.internal.storage.disk;

import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * The words that processes share through a mapped file, so that one memory read tells a reader it
 * is current. They are exact while any process runs. After a restart of the machine they may be old
 * or zero, so opening a store checks them.
 *
 * <pre>
 *  0  the log position up to which everything is durable (48 bits), and a check of it (16 bits)
 *  8  a number that rises whenever the manifest changes: its generation, or more
 * 16  1 while a writer is between its first write and publishing, so still 1 if it died there
 * 64  for each lock: the nanoseconds for which a waiter asks others to stand back
 * </pre>
 */
public final class SharedHeader {
  public static final int BYTES = 128;
  private static final int POSITION = 0;
  private static final int GENERATION = 8;
  private static final int WRITING = 16;
  private static final int WAITERS = 64;

  private final ByteBuffer words;

  /** Is null if the words can only be read. */
  private final @Nullable Sync persist;

  /** The durable position that this process has found, if it cannot publish one. */
  private volatile long ownPosition;

  /** Syncs the file behind the words. */
  public interface Sync {
    void run() throws IOException;
  }

  /** Takes the shared memory, and the way to sync the file behind it. */
  public SharedHeader(ByteBuffer words, @Nullable Sync persist) {
    this.words = words.order(ByteOrder.LITTLE_ENDIAN);
    this.persist = persist;
  }

  /** Returns hints that follow those of the writers, and change nothing for anybody else. */
  public static SharedHeader readOnly(ByteBuffer words) {
    return new SharedHeader(words, null);
  }

  /** Returns the durable position, or 0 if the word is unset or spoilt. */
  public long position() {
    long word = get(POSITION);
    return Math.max(ownPosition, word == checked(word >>> 16) ? word >>> 16 : 0);
  }

  public void publishPosition(long position) {
    if (persist == null) {
      ownPosition = position;
    }
    set(POSITION, checked(position));
  }

  public long generation() {
    return get(GENERATION);
  }

  /** Always moves the word on: after a power cut it may be ahead of the manifest that survived. */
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

  /** Syncs the hints. A durable position then tells damage at the log's end from a torn write. */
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

  private static long checked(long position) {
    return (position << 16) | ((position * 0x9E3779B97F4A7C15L) >>> 48);
  }

  // Fences around plain aligned accesses: a VarHandle would cost a cold JVM several milliseconds.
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
