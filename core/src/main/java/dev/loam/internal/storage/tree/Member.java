package dev.loam.internal.storage.tree;

import org.jspecify.annotations.Nullable;

/** What a layer holds under one name: a {@link Node}, a list's item, a due mark or a tombstone. */
public sealed class Member permits Node, Verbatim {
  public static final byte[] NO_BYTES = {};
  private static final byte[] TOMBSTONE = {};

  /** Content so large that it stays in its file until somebody asks for it. */
  public interface Distant {
    int length();

    byte[] read(int from, int length);
  }

  public final byte[] name;

  /** A scalar node's content, or an item's encoded value, unless that is distant. */
  final byte[] near;

  public final @Nullable Distant distant;

  public Member(byte[] name, byte[] bytes) {
    this(name, bytes, null);
  }

  public Member(byte[] name, byte[] near, @Nullable Distant distant) {
    this.name = name;
    this.near = near;
    this.distant = distant;
  }

  public static Member tombstone(byte[] name) {
    return new Member(name, TOMBSTONE);
  }

  public final boolean isTombstone() {
    return near == TOMBSTONE;
  }

  /** Returns the content. */
  public final byte[] bytes() {
    return distant == null ? near : distant.read(0, distant.length());
  }

  /** Returns the length of the content, without reading it. */
  public final int length() {
    return distant == null ? near.length : distant.length();
  }

  /** Returns roughly the bytes that this and all beneath it take in a checkpoint. */
  public long weight() {
    return name.length + length() + 20L;
  }
}
