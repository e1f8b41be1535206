package dev.loam.internal.storage.history;

import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a {@link HistoryEntry} that come before its key. A writer fills one in again and
 * again. Fields without a width are numbers as {@link Encoder} writes them.
 *
 * <pre>
 * head  entryBytes:3 | flags:2 | kind:1 | revision | step | time | author
 *       | end? | heldBytes? | earlierRemoval? | undo? | destination? | position?
 * </pre>
 */
public sealed class EntryHead permits HistoryEntry {
  /** The entry only keeps something for a change whose own entry comes before it. */
  public static final int SILENT = 1;

  /** The change has left the node's content as it was, so only the old fields are kept. */
  public static final int SAME_CONTENT = 2;

  /** The old content is in a record of its own. */
  public static final int CONTENT_APART = 4;

  /** The old content has expired, and is not kept. */
  public static final int ENDED = 8;

  /** Erasure has dealt with the end of the old content. */
  public static final int ERASED = 16;

  static final int LENGTH_BYTES = 3;
  private static final int HAS_END = 32;
  private static final int HAS_HELD = 64;
  private static final int HAS_EARLIER_REMOVAL = 128;
  private static final int HAS_UNDO = 256;
  private static final int HAS_DESTINATION = 512;
  private static final int HAS_POSITION = 1024;
  private static final byte[] NOBODY = {};

  public int flags;

  /** The code of the kind of change. */
  public int kind;

  public long revision;
  public int step;
  public long timeMillis;

  /** In UTF-8. */
  public byte[] author = NOBODY;

  /** When the old content expires. */
  public long endMillis = HistoryRecords.NEVER;

  /** What is kept for this entry's sake outside it. */
  public long heldBytes;

  /** For a removal, the one before it of the same name. */
  public @Nullable Moment earlierRemoval;

  /** If the commit is an undo, the revision that it has gone back to; else -1. */
  public long undoneTo = -1;

  /** If the commit is an undo, the length of the key that was undone. */
  public int undoneDepth;

  /** If a branch was moved away, the tags of its new key. */
  public long @Nullable [] destination;

  /**
   * For a change of a list, its position as users count it. For an item, its index. For what has
   * expired in the trash, the revision of its removal. Else -1.
   */
  public long position = -1;

  public final boolean has(int flag) {
    return (flags & flag) != 0;
  }

  public final Moment moment() {
    return new Moment(revision, step);
  }

  /** Starts an entry, and returns where. Add its key and what it keeps, then {@link #seal} it. */
  public final int write(Encoder out) {
    int start = out.size();
    long all =
        flags
            | (endMillis != HistoryRecords.NEVER ? HAS_END : 0)
            | (heldBytes != 0 ? HAS_HELD : 0)
            | (earlierRemoval != null ? HAS_EARLIER_REMOVAL : 0)
            | (undoneTo >= 0 ? HAS_UNDO : 0)
            | (destination != null ? HAS_DESTINATION : 0)
            | (position >= 0 ? HAS_POSITION : 0);
    out.fixed(all << 24 | (long) kind << 40, LENGTH_BYTES + 3);
    out.number(revision).number(step).number(timeMillis).bytes(author);
    if (all >= HAS_END) {
      writeOptional(out);
    }
    return start;
  }

  private void writeOptional(Encoder out) {
    if (endMillis != HistoryRecords.NEVER) {
      out.number(endMillis);
    }
    if (heldBytes != 0) {
      out.number(heldBytes);
    }
    if (earlierRemoval != null) {
      out.number(earlierRemoval.revision()).number(earlierRemoval.step());
    }
    if (undoneTo >= 0) {
      out.number(undoneTo).number(undoneDepth);
    }
    if (destination != null) {
      out.bytes(NameTags.join(destination));
    }
    if (position >= 0) {
      out.number(position);
    }
  }

  /** Fills in the length of the entry that ends the encoder. */
  public static void seal(Encoder out, int start) {
    int length = out.size() - start;
    byte[] array = out.array();
    array[start] = (byte) length;
    array[start + 1] = (byte) (length >>> 8);
    array[start + 2] = (byte) (length >>> 16);
  }

  /** Returns the size of the entry at a place. */
  public static int bytesAt(byte[] array, int at) {
    return (array[at] & 0xFF) | (array[at + 1] & 0xFF) << 8 | (array[at + 2] & 0xFF) << 16;
  }

  /** Returns whether the entry at a place is of a branch that was moved away. */
  public static boolean hasDestinationAt(byte[] array, int at) {
    return (array[at + LENGTH_BYTES + 1] << 8 & HAS_DESTINATION) != 0;
  }

  /** Returns whether the entry at a place comes before a moment, and reads no more than it must. */
  static boolean isBefore(byte[] array, int at, Moment moment) {
    Decoder in = Decoder.trusted(array, at + LENGTH_BYTES + 3, array.length);
    long revision = in.number();
    return revision != moment.revision()
        ? revision < moment.revision()
        : in.number() < moment.step();
  }

  /** Reads what follows the length. */
  final void read(Decoder in) {
    int all = in.u8() | in.u8() << 8;
    flags = all & (HAS_END - 1);
    kind = in.u8();
    revision = in.number();
    step = (int) in.number();
    timeMillis = in.number();
    author = in.bytes();
    endMillis = (all & HAS_END) != 0 ? in.number() : HistoryRecords.NEVER;
    heldBytes = (all & HAS_HELD) != 0 ? in.number() : 0;
    earlierRemoval =
        (all & HAS_EARLIER_REMOVAL) != 0 ? new Moment(in.number(), (int) in.number()) : null;
    if ((all & HAS_UNDO) != 0) {
      undoneTo = in.number();
      undoneDepth = (int) in.number();
    }
    destination = (all & HAS_DESTINATION) != 0 ? NameTags.split(in.bytes()) : null;
    position = (all & HAS_POSITION) != 0 ? in.number() : -1;
  }
}
