package dev.loam.internal.commands.query;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A path, cut after each {@code !name}.
 *
 * @param head the names up to and including the first {@code !name}
 * @param rest what goes on from each target that is stored at the head; null if the path ends there
 */
record ReferencePath(Key head, @Nullable ReferencePath rest) {
  /**
   * Returns the path over these names. {@code spreads} marks those that were written {@code !name}.
   */
  static ReferencePath of(byte[][] names, boolean[] spreads) {
    ReferencePath path = null;
    int end = names.length;
    for (int start = end; start >= 0; start--) {
      if (start == 0 || spreads[start - 1]) {
        path = new ReferencePath(Packed.key(Arrays.copyOfRange(names, start, end)), path);
        end = start;
      }
    }
    return requireNonNull(path);
  }

  /** Returns the path that some words spell from a root, in which no backslash escapes. */
  static ReferencePath of(Key root, byte[][] words, int from, int to) {
    Limits.checkDepth(root.size() + to - from);
    byte[][] names = new byte[root.size() + to - from][];
    boolean[] spreads = null;
    for (int i = 0; i < names.length; i++) {
      names[i] = i < root.size() ? Packed.name(root, i) : words[from + i - root.size()];
      if (i >= root.size() && names[i].length > 1 && names[i][0] == '!') {
        spreads = spreads == null ? new boolean[names.length] : spreads;
        spreads[i] = true;
        names[i] = Arrays.copyOfRange(names[i], 1, names[i].length);
      }
    }
    return spreads == null ? new ReferencePath(Packed.key(names), null) : of(names, spreads);
  }

  /** Returns this path followed by another. */
  ReferencePath then(ReferencePath next) {
    return rest == null
        ? new ReferencePath(head.resolve(next.head), next.rest)
        : new ReferencePath(head, rest.then(next));
  }

  /** Returns what is left after the first names of the head. */
  ReferencePath after(int count) {
    byte[][] names = new byte[head.size() - count][];
    for (int i = 0; i < names.length; i++) {
      names[i] = Packed.name(head, count + i);
    }
    return new ReferencePath(Packed.key(names), rest);
  }

  void encode(Encoder out) {
    out.key(head).flag(rest != null);
    if (rest != null) {
      rest.encode(out);
    }
  }

  static ReferencePath decode(Decoder in, int level) {
    in.require(level <= Limits.DEPTH);
    return new ReferencePath(in.key(), in.flag() ? decode(in, level + 1) : null);
  }
}
