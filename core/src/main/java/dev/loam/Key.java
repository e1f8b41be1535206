package dev.loam;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Utf8;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The address of a node: a list of names from the root down, where a name may be any string. Keys
 * are immutable.
 */
public final class Key {
  private static final Key ROOT = new Key(new byte[0][], false);

  final byte[][] names;

  /** Whether the key lies among Loam's own records, which no user's key can reach. */
  final boolean system;

  Key(byte[][] names, boolean system) {
    this.names = names;
    this.system = system;
  }

  /** Returns the key of the whole tree. */
  public static Key root() {
    return ROOT;
  }

  /** Returns the key with these names, outermost first. */
  public static Key of(String... names) {
    Limits.checkDepth(names.length);
    byte[][] packed = new byte[names.length][];
    for (int i = 0; i < names.length; i++) {
      packed[i] = Utf8.encode(names[i]);
      Limits.checkName(packed[i].length);
    }
    return new Key(packed, false);
  }

  /** Returns the key with these names, outermost first. */
  public static Key of(List<String> names) {
    return of(names.toArray(new String[0]));
  }

  /** Returns the key of this node's member of that name. */
  public Key child(String name) {
    return Packed.child(this, Utf8.encode(name));
  }

  /** Returns this key followed by the names of another. */
  public Key resolve(Key relative) {
    byte[][] joined = Arrays.copyOf(names, names.length + relative.names.length);
    System.arraycopy(relative.names, 0, joined, names.length, relative.names.length);
    return system ? new Key(joined, true) : Packed.key(joined);
  }

  /** Returns the key without its last name. The root has no parent. */
  public Key parent() {
    if (isRoot()) {
      throw new IllegalStateException("the root has no parent");
    }
    return prefix(names.length - 1);
  }

  /** Returns the key made of the first {@code size} names. */
  public Key prefix(int size) {
    Objects.checkFromToIndex(0, size, names.length);
    return size == names.length ? this : new Key(Arrays.copyOf(names, size), system);
  }

  /** Returns whether this is the key of the whole tree. */
  public boolean isRoot() {
    return names.length == 0;
  }

  /** Returns the number of names. */
  public int size() {
    return names.length;
  }

  /** Returns one name, counted from 0. */
  public String name(int index) {
    return new String(names[index], UTF_8);
  }

  /** Returns the names, outermost first. */
  public List<String> names() {
    String[] text = new String[names.length];
    for (int i = 0; i < text.length; i++) {
      text[i] = name(i);
    }
    return List.of(text);
  }

  /** Returns whether this key is the other one or lies beneath it. */
  public boolean startsWith(Key other) {
    if (system != other.system || other.names.length > names.length) {
      return false;
    }
    for (int i = other.names.length - 1; i >= 0; i--) {
      if (!Arrays.equals(names[i], other.names[i])) {
        return false;
      }
    }
    return true;
  }

  /** Returns the names as a list of strings. */
  public Value toValue() {
    Value[] items = new Value[names.length];
    for (int i = 0; i < items.length; i++) {
      items[i] = Packed.string(names[i]);
    }
    return Packed.list(items);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Key key && key.names.length == names.length && startsWith(key);
  }

  @Override
  public int hashCode() {
    int hash = 0;
    for (byte[] name : names) {
      hash = hash * 1_000_003 + Arrays.hashCode(name);
    }
    return hash;
  }

  /** Returns the names on one line, with any that is not a plain word quoted as in JSON. */
  @Override
  public String toString() {
    if (isRoot()) {
      return "the root";
    }
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < names.length; i++) {
      text.append(i == 0 ? "" : " ");
      text.append(isWord(names[i]) ? name(i) : Value.of(name(i)).toJson());
    }
    return text.toString();
  }

  private static boolean isWord(byte[] name) {
    for (byte b : name) {
      if ((b >= 0 && b <= ' ') || b == '"' || b == '\\') {
        return false;
      }
    }
    return name.length > 0;
  }
}
