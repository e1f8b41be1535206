package dev.loam.internal.value;

import dev.loam.Key;
import dev.loam.Value;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of a string, which says whether it is a reference and how far that may reach.
 *
 * <pre>
 * text                             plain text that is not markable
 * 0xFF | !text                     plain text
 * !text                            a reference that may reach the whole tree, as 0.1.0 wrote all
 * (0xFE | name)... | 0xFF | !text  a reference that may reach only the subtree at these names
 * </pre>
 *
 * No UTF-8 holds either leading byte. A string is markable if it starts with {@code !} and is short
 * enough to spell a path, so a mark never takes a string past the limit for a scalar.
 */
public final class Marks {
  /** The longest text that can spell a path. */
  public static final int LONGEST_TEXT_BYTES = Limits.DEPTH * (Limits.NAME_BYTES + 2);

  /** A stored string that is longer than this is nothing but its text. */
  public static final int LONGEST_STORED_BYTES = 2 * LONGEST_TEXT_BYTES + 3;

  private static final byte PLAIN = (byte) 0xFF;
  private static final byte LIMITED = (byte) 0xFE;

  private Marks() {}

  /** Returns whether a string, given as its text or in its stored form, can carry a mark. */
  public static boolean isMarkable(byte[] string) {
    return string.length > 0
        && (string[0] == '!' ? string.length <= LONGEST_TEXT_BYTES : hasPrefix(string));
  }

  /** Returns false if a stored string that starts with this byte is nothing but its text. */
  public static boolean mayBeMarked(byte first) {
    return first == '!' || first == PLAIN || first == LIMITED;
  }

  private static boolean hasPrefix(byte[] stored) {
    return stored.length > 0 && (stored[0] == PLAIN || stored[0] == LIMITED);
  }

  /** Returns the stored form of a text: a reference with this reach, or plain text for null. */
  public static byte[] stored(byte[] text, @Nullable Key reach) {
    if (!isMarkable(text) || (reach != null && reach.isRoot())) {
      return text;
    }
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (int i = 0; reach != null && i < reach.size(); i++) {
      out.write(LIMITED);
      out.writeBytes(Packed.name(reach, i));
    }
    out.write(PLAIN);
    out.writeBytes(text);
    return out.toByteArray();
  }

  /** Returns a stored scalar's content, without any mark. */
  public static byte[] content(Value.Type type, byte[] stored) {
    if (type != Value.Type.STRING || !hasPrefix(stored)) {
      return stored;
    }
    int from = 0;
    while (stored[from++] != PLAIN) {
      // The text follows the names.
    }
    return Arrays.copyOfRange(stored, from, stored.length);
  }

  /** Returns the subtree that a stored scalar may lead into, or null if it is no reference. */
  public static @Nullable Key reach(Value.Type type, byte[] stored) {
    if (type != Value.Type.STRING || !isMarkable(stored) || stored[0] == PLAIN) {
      return null;
    }
    return stored[0] == LIMITED ? limit(stored) : Key.root();
  }

  private static Key limit(byte[] stored) {
    Key key = Key.root();
    for (int start = 1, at = 1; stored[start - 1] == LIMITED; at++) {
      if (stored[at] == LIMITED || stored[at] == PLAIN) {
        key = Packed.child(key, Arrays.copyOfRange(stored, start, at));
        start = at + 1;
      }
    }
    return key;
  }

  /** Returns the value with no reference in it. */
  public static Value plain(Value value) {
    return Packed.hasMarkable(value) ? marked(value, null, Map.of()) : value;
  }

  /**
   * Returns the value with each markable string made a reference of this reach, or plain for null.
   *
   * @param exceptions what to put in place of certain texts instead
   */
  public static Value marked(Value value, @Nullable Key reach, Map<String, Value> exceptions) {
    if (!Packed.hasMarkable(value)) {
      return value;
    } else if (value.type().isScalar()) {
      Value exception = exceptions.get(value.asString());
      return exception != null
          ? exception
          : Packed.scalar(Value.Type.STRING, stored(Packed.content(value), reach));
    }
    Value[] children = Packed.children(value).clone();
    long addedBytes = 0;
    for (int i = 0; i < children.length; i++) {
      Value child = marked(children[i], reach, exceptions);
      // Each reference holds its reach, so a long one could make a small value fill the heap.
      addedBytes += Packed.size(child) - Packed.size(children[i]);
      Limits.checkCommit(addedBytes);
      children[i] = child;
    }
    return Packed.withChildren(value, children);
  }
}
