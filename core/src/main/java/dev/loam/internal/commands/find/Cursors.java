package dev.loam.internal.commands.find;

import dev.loam.LoamException;
import dev.loam.internal.storage.tree.RangeWalk;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.fields.SortKeys;
import java.util.Arrays;
import java.util.Base64;

/**
 * The text by which a page tells where it ended: {@code order:1 | sort key | stored name}, in the
 * Base64 of URLs. It holds the position itself, so it outlasts the member that it was taken from.
 */
final class Cursors {
  private Cursors() {}

  /**
   * Returns the cursor that follows the current member. A long sort key is abridged to fit a URL.
   */
  static String afterCurrent(Selection selection) {
    byte[] position = selection.position().toByteArray();
    int nameAt = selection.nameAt(position);
    Encoder out = new Encoder().u8(orderOf(selection));
    out.bytes(SortKeys.abridged(Arrays.copyOf(position, nameAt)));
    out.bytes(Arrays.copyOfRange(position, nameAt, position.length));
    return Base64.getUrlEncoder().withoutPadding().encodeToString(out.toByteArray());
  }

  /** Returns the position that a cursor follows. */
  static byte[] position(String cursor, Selection selection) {
    byte[] key;
    byte[] name;
    try {
      Decoder in = Decoder.of(Base64.getUrlDecoder().decode(cursor));
      in.require(in.u8() == orderOf(selection));
      key = in.bytes();
      name = in.bytes();
      in.require(Arrays.compareUnsigned(name, RangeWalk.END) < 0);
      in.require(selection.sortField == null ? key.length == 0 : SortKeys.isAbridgedKey(key));
      in.require(!in.hasMore());
    } catch (IllegalArgumentException | LoamException malformed) {
      throw LoamException.invalid(
          "the cursor is not one of this find's; pass the \"next\" of a page with the same order");
    }
    return key.length > SortKeys.KEPT_BYTES
        ? positionOfAbridged(key, name, selection)
        : Selection.joined(key, name);
  }

  /**
   * The member has the whole key, unless it has changed. Then the find goes on ahead of all whose
   * keys start alike, and so repeats members rather than missing any.
   */
  private static byte[] positionOfAbridged(byte[] key, byte[] name, Selection selection) {
    if (selection.members.lookUp(name)) {
      byte[] position = selection.position().toByteArray();
      byte[] present = Arrays.copyOf(position, selection.nameAt(position));
      if (Arrays.equals(SortKeys.abridged(present), key)) {
        return position;
      }
    }
    byte[] kept = Arrays.copyOf(key, SortKeys.KEPT_BYTES);
    return selection.isReversed ? Selection.joined(kept, new byte[] {-1, -1}) : kept;
  }

  /** Tells most other orders from this one, in which a cursor would skip members unnoticed. */
  private static int orderOf(Selection selection) {
    int field = selection.sortField == null ? 0 : selection.sortField.hashCode();
    return (Math.floorMod(field, 127) << 1) | (selection.isReversed ? 1 : 0);
  }
}
