package dev.loam.internal.commands.find;

import dev.loam.Find;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.machine.LiveMembers;
import dev.loam.internal.storage.tree.RangeWalk;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.codec.Utf8;
import dev.loam.internal.value.fields.Field;
import dev.loam.internal.value.fields.SortKeys;
import java.util.Arrays;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * Which members a find wants, and in what order. A member's place in that order is its position:
 * its sort key, if the find sorts, followed by its stored name.
 */
final class Selection implements Comparator<byte[]> {
  final LiveMembers members;
  final Filter[] filters;
  final @Nullable Field sortField;
  final boolean isReversed;

  /** The positions after which the matches start, and before which they stop. */
  final byte @Nullable [] start;

  final byte @Nullable [] stop;

  /** The stored names of all matches lie from the one up to the other. */
  final byte[] firstName;

  final byte[] endOfNames;

  private final byte[] prefix;
  private final Encoder scratch = new Encoder();

  Selection(Find find, Filter[] filters, LiveMembers members) {
    this.members = members;
    this.filters = filters;
    this.sortField = find.sortField().isEmpty() ? null : Field.parse(find.sortField().get());
    this.isReversed = find.isReversed();
    this.prefix = Utf8.encode(find.prefix());
    this.start =
        find.cursor().isPresent()
            ? Cursors.position(find.cursor().get(), this)
            : positionOf(find.after().orElse(null), find);
    this.stop = positionOf(find.before().orElse(null), find);

    byte[] names = members.isList() ? new byte[0] : prefix;
    byte[] below = sortField != null ? null : isReversed ? stop : start;
    byte[] above = sortField != null ? null : isReversed ? start : stop;
    this.firstName = below == null ? names : later(names, followedBy(below, (byte) 0));
    this.endOfNames = above == null ? endOf(names) : earlier(endOf(names), above);
  }

  private byte @Nullable [] positionOf(@Nullable String name, Find find) {
    if (name == null) {
      return null;
    }
    byte[] stored = members.isList() ? nameOfItem(name) : Utf8.encode(name);
    if (sortField == null) {
      return stored;
    } else if (members.lookUp(stored)) {
      return position().toByteArray();
    } else if (sortField.kind == Field.Kind.NAME && !members.isList()) {
      return joined(SortKeys.of(stored), stored);
    }
    throw new LoamException(
        LoamException.Kind.MISSING,
        find.key()
            + " has no member "
            + Value.of(name)
            + ", so that name has no place in the sorted order; test the field instead");
  }

  private byte[] nameOfItem(String name) {
    long position = Field.positionOf(name);
    if (position == Field.NO_POSITION) {
      throw LoamException.invalid(
          Value.of(name) + " names no item: in a list, after and before take an index");
    }
    return members.nameOfItem(position);
  }

  /** Returns whether the current member has the prefix and passes all tests. */
  boolean accepts() {
    for (Filter filter : filters) {
      if (!filter.passes(members)) {
        return false;
      }
    }
    return prefix.length == 0 || startsWith(members.name(), prefix);
  }

  boolean hasPrefix() {
    return prefix.length > 0;
  }

  /** Returns whether a stored name can be a match's. */
  boolean allowsName(byte[] name) {
    return Arrays.compareUnsigned(firstName, name) <= 0
        && Arrays.compareUnsigned(name, endOfNames) < 0;
  }

  /** Returns the current member's position, which is good until the next call. */
  Encoder position() {
    scratch.truncate(0);
    if (sortField != null) {
      members.writeSortKey(sortField, scratch);
    }
    byte[] name = members.storedName();
    return scratch.raw(name, 0, name.length);
  }

  /** Returns where the name starts in a position. */
  int nameAt(byte[] position) {
    return sortField == null ? 0 : SortKeys.end(position, 0);
  }

  @Override
  public int compare(byte[] left, byte[] right) {
    return compare(left, left.length, right);
  }

  /** Compares the position at the start of an array with another. */
  int compare(byte[] left, int length, byte[] right) {
    int order = Arrays.compareUnsigned(left, 0, length, right, 0, right.length);
    boolean hasOneNoKey =
        sortField != null && (left[0] == SortKeys.NONE) != (right[0] == SortKeys.NONE);
    return isReversed && !hasOneNoKey ? -order : order;
  }

  static boolean startsWith(byte[] bytes, byte[] start) {
    return bytes.length >= start.length
        && Arrays.equals(bytes, 0, start.length, start, 0, start.length);
  }

  /** Returns what follows all names, and all positions, that have this start. */
  static byte[] endOf(byte[] start) {
    return joined(start, RangeWalk.END);
  }

  static byte[] followedBy(byte[] bytes, byte last) {
    return joined(bytes, new byte[] {last});
  }

  static byte[] joined(byte[] first, byte[] second) {
    byte[] both = Arrays.copyOf(first, first.length + second.length);
    System.arraycopy(second, 0, both, first.length, second.length);
    return both;
  }

  static byte[] earlier(byte[] one, byte[] other) {
    return Arrays.compareUnsigned(one, other) <= 0 ? one : other;
  }

  static byte[] later(byte[] one, byte[] other) {
    return Arrays.compareUnsigned(one, other) <= 0 ? other : one;
  }
}
