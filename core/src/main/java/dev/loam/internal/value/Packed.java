package dev.loam.internal.value;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Value;
import java.util.Arrays;
import java.util.Comparator;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Keys and values as the UTF-8 arrays that they are made of. Nothing is copied, so an array that
 * passes through here must never be changed, and text must be valid UTF-8.
 */
public final class Packed {
  /** The most values, itself included, in a container that {@linkplain #encoded stays encoded}. */
  public static final int MOST_ENCODED = Byte.MAX_VALUE;

  /** The most bytes of names and scalars in one. Anything larger is stored member by member. */
  public static final int MOST_ENCODED_BYTES = 1024;

  private static final byte[] NO_BYTES = {};
  private static final byte[][] NO_NAMES = {};
  private static final Value[] NO_CHILDREN = {};

  private static @Nullable Accessor installed;
  private static final Accessor ACCESSOR = loadAccessor();
  private static final Key SYSTEM = systemKey(NO_NAMES);

  /**
   * Reaches the fields of {@link Key} and {@link Value}, which the API does not show. Its one
   * subclass lies in the API's package, and installs itself when it is loaded.
   */
  public abstract static class Accessor {
    protected static void install(Accessor accessor) {
      installed = accessor;
    }

    protected abstract Key key(byte[][] names, boolean isSystem);

    protected abstract byte[][] names(Key key);

    protected abstract byte[][] names(Value object);

    protected abstract boolean isSystem(Key key);

    protected abstract Value value(Value.Type type, byte[] bytes, byte[][] names, Value[] children);

    protected abstract byte[] bytes(Value scalar);

    protected abstract Value[] children(Value container);

    protected abstract Value encoded(
        Value.Type type, byte[] encoding, int count, int depth, int size);

    protected abstract byte[] encoding(Value container);

    protected abstract int encodedCount(Value value);

    protected abstract int depth(Value value);

    protected abstract int size(Value value);

    protected abstract boolean hasMarkable(Value value);
  }

  private Packed() {}

  private static Accessor loadAccessor() {
    try {
      Class.forName("dev.loam.PackedAccessor");
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
    return requireNonNull(installed);
  }

  /** Returns the user's key with these names, if it is within the limits. */
  public static Key key(byte[][] names) {
    Limits.checkDepth(names.length);
    for (byte[] name : names) {
      Limits.checkName(name.length);
    }
    return ACCESSOR.key(names, false);
  }

  /** Returns the key of a member. */
  public static Key child(Key key, byte[] name) {
    boolean isSystem = isSystem(key);
    if (!isSystem) {
      Limits.checkDepth(key.size() + 1);
      Limits.checkName(name.length);
    }
    byte[][] names = Arrays.copyOf(ACCESSOR.names(key), key.size() + 1);
    names[key.size()] = name;
    return ACCESSOR.key(names, isSystem);
  }

  /**
   * Returns the root of the system space: a separate tree, out of users' reach, that holds Loam's
   * own records.
   */
  public static Key systemRoot() {
    return SYSTEM;
  }

  /** Returns the key with these names in the system space. */
  public static Key systemKey(byte[][] names) {
    return ACCESSOR.key(names, true);
  }

  /** Returns whether the key lies in the system space. */
  public static boolean isSystem(Key key) {
    return ACCESSOR.isSystem(key);
  }

  /** Returns one name of a key. */
  public static byte[] name(Key key, int index) {
    return ACCESSOR.names(key)[index];
  }

  /** Returns the name of an object's member, counted in order from 0. */
  public static byte[] name(Value object, int index) {
    return ACCESSOR.names(object)[index];
  }

  /** Returns a scalar's content: a string's UTF-8, bytes as they are, or else its JSON text. */
  public static byte[] content(Value scalar) {
    return Marks.content(scalar.type(), bytes(scalar));
  }

  /**
   * Returns a scalar in its stored form: its content, and for a string any of the {@link Marks}.
   */
  public static byte[] bytes(Value scalar) {
    return ACCESSOR.bytes(scalar);
  }

  /** Returns a list's items, or an object's members in the order of their names. */
  public static Value[] children(Value container) {
    return ACCESSOR.children(container);
  }

  /** Returns a string that is plain text, whatever it starts with. */
  public static Value string(byte[] utf8) {
    return scalar(Value.Type.STRING, Marks.stored(utf8, null));
  }

  /** Returns a scalar with this stored form. The limit on its size is checked when it is stored. */
  public static Value scalar(Value.Type type, byte[] bytes) {
    return ACCESSOR.value(type, bytes, NO_NAMES, NO_CHILDREN);
  }

  /** Returns a list of these items. */
  public static Value list(Value[] items) {
    return ACCESSOR.value(Value.Type.LIST, NO_BYTES, NO_NAMES, items);
  }

  /** Returns an object. The names must be distinct and in the order of their unsigned bytes. */
  public static Value object(byte[][] names, Value[] members) {
    return ACCESSOR.value(Value.Type.OBJECT, NO_BYTES, names, members);
  }

  /** Returns an object with the members of a map that came from {@link #newMembers}. */
  public static Value object(SortedMap<byte[], Value> members) {
    return object(members.keySet().toArray(NO_NAMES), members.values().toArray(NO_CHILDREN));
  }

  /**
   * Returns a small container that stays in the binary encoding until somebody asks for its
   * members. A bulk load only copies most of its records, and one array is far cheaper to copy and
   * to collect than a tree. It must hold no {@linkplain #hasMarkable markable} string.
   */
  public static Value encoded(Value.Type type, byte[] encoding, int count, int depth, int size) {
    return ACCESSOR.encoded(type, encoding, count, depth, size);
  }

  /** Returns how many values are in one that {@linkplain #encoded stays encoded}, and else 0. */
  public static int encodedCount(Value value) {
    return ACCESSOR.encodedCount(value);
  }

  /** Returns all of a container that stays encoded. Its type and its count take one byte each. */
  public static byte[] encoding(Value container) {
    return ACCESSOR.encoding(container);
  }

  /** Returns a list or an object like this one, with as many other children. */
  public static Value withChildren(Value container, Value[] children) {
    return ACCESSOR.value(container.type(), NO_BYTES, ACCESSOR.names(container), children);
  }

  /** Returns whether a value is or holds a {@linkplain Marks#isMarkable markable} string. */
  public static boolean hasMarkable(Value value) {
    return ACCESSOR.hasMarkable(value);
  }

  /** Returns an empty map that keeps names in the order of their code points. */
  public static SortedMap<byte[], Value> newMembers() {
    return new TreeMap<>(new NameOrder());
  }

  /** Returns the levels of nesting in a value: 0 for a scalar or an empty container. */
  public static int depth(Value value) {
    return ACCESSOR.depth(value);
  }

  /** Returns the bytes of a value's names and scalars, plus one for each part; at most 2 GiB. */
  public static int size(Value value) {
    return ACCESSOR.size(value);
  }

  private static final class NameOrder implements Comparator<byte[]> {
    @Override
    public int compare(byte[] left, byte[] right) {
      return Arrays.compareUnsigned(left, right);
    }
  }

  /** Returns the bytes of all of a key's names. */
  public static long nameBytes(Key key) {
    long bytes = 0;
    for (int i = 0; i < key.size(); i++) {
      bytes += name(key, i).length;
    }
    return bytes;
  }

  /** Returns the number of values in a value, itself included. */
  public static long valueCount(Value value) {
    if (encodedCount(value) > 0) {
      return encodedCount(value);
    }
    long count = 1;
    for (Value child : children(value)) {
      count += valueCount(child);
    }
    return count;
  }
}
