package dev.loam.internal.storage.tree;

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

  private final Members.Cursor cursor;
  private byte[] mark = Member.NO_BYTES;

  /** Starts a walk over an object's marks, earliest first. */
  public DueIndex(Branch object) {
    cursor = object.members.from(markName(object.dueMillis, Member.NO_BYTES));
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
    for (Member member = cursor.next(); member != null; member = cursor.next()) {
      if (!member.isTombstone()) {
        mark = member.name;
        return ByteBuffer.wrap(mark).getLong() & TIME_MASK;
      }
    }
    return Node.NEVER;
  }

  /** Returns the name of the member that the current mark files. */
  public byte[] memberName() {
    return Arrays.copyOfRange(mark, HEAD_BYTES, mark.length);
  }

  /** Returns the latest time at which a node may be filed. */
  static long latestFiling(Node node) {
    long beneath =
        node instanceof Branch object && object.expiringBeneath > 0
            ? new DueIndex(object).advance()
            : Node.NEVER;
    return Math.min(node.deadlineMillis(), beneath);
  }
}
