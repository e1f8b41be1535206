package dev.loam.internal.storage.tree;

import dev.loam.internal.storage.layer.Names;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The hidden members by which an object finds those that may have expired, without a look at the
 * rest. A mark's name is {@code 0xFF | time:7 | member's name}; no UTF-8 holds that first byte, so
 * marks follow all real members, in the order of time.
 *
 * <p>A mark may be early. Renewing or replacing a member leaves it alone, and the sweep that comes
 * upon it files the member anew.
 */
public final class DueIndex {
  private static final int HEAD_BYTES = Long.BYTES;
  private static final long TIME_MASK = (1L << 56) - 1;

  private final Member.Cursor cursor;
  private byte[] mark = Member.NO_BYTES;

  /** Takes a walk over an object from its {@link #start}. */
  DueIndex(Member.Cursor cursor) {
    this.cursor = cursor;
  }

  /** Returns a name that no mark of an object is before. */
  static byte[] start(Branch object) {
    return markName(object.dueMillis, Member.NO_BYTES);
  }

  public static boolean isMark(Member member) {
    return member.name.length > 0 && member.name[0] == (byte) 0xFF;
  }

  static byte[] markName(long timeMillis, byte[] name) {
    long head = ~TIME_MASK | Math.max(0, Math.min(timeMillis, TIME_MASK));
    return ByteBuffer.allocate(HEAD_BYTES + name.length).putLong(head).put(name).array();
  }

  /** Moves to the next mark and returns its time, or {@link Node#NEVER} after the last. */
  public long advance() {
    Member member = cursor.next();
    if (member == null) {
      return Node.NEVER;
    }
    mark = member.name;
    return timeOf(mark);
  }

  static long timeOf(byte[] mark) {
    return Names.number(mark, 0) & TIME_MASK;
  }

  /** Returns the name of the member that the current mark files. */
  public byte[] memberName() {
    return Arrays.copyOfRange(mark, HEAD_BYTES, mark.length);
  }
}
