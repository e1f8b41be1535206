package dev.loam.internal.storage.history;

import java.nio.ByteBuffer;

/**
 * A place in the history.
 *
 * @param step counts the entries of the commit, from 0
 */
public record Moment(long revision, int step) {
  /** Returns the moment after all of a commit. */
  public static Moment after(long revision) {
    return new Moment(revision, Integer.MAX_VALUE);
  }

  /** Returns whether the entry at a place comes later than this. */
  public boolean precedes(long otherRevision, int otherStep) {
    return revision != otherRevision ? revision < otherRevision : step < otherStep;
  }

  public boolean precedes(Moment other) {
    return precedes(other.revision, other.step);
  }

  /** Returns a record's name. Such names sort as their moments do. */
  public byte[] name() {
    return ByteBuffer.allocate(Long.BYTES + Integer.BYTES).putLong(revision).putInt(step).array();
  }

  public static Moment named(byte[] name) {
    ByteBuffer in = ByteBuffer.wrap(name);
    return new Moment(in.getLong(), in.getInt());
  }

  // A record's own equals and hashCode would cost a cold JVM many milliseconds.
  @Override
  public boolean equals(Object other) {
    return other instanceof Moment that && revision == that.revision && step == that.step;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(revision) * 31 + step;
  }
}
