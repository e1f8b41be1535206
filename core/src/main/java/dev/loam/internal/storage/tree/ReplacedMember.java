package dev.loam.internal.storage.tree;

import dev.loam.internal.storage.history.HistoryEntry;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * A member as the {@link HistoryEntry} of its removal or replacement keeps it.
 *
 * <pre>
 * old     fieldBytes:1 | fields | content
 * fields  flags:1 | node?, both as in {@link Records}
 * </pre>
 */
final class ReplacedMember {
  private ReplacedMember() {}

  static void writeFields(Member member, Encoder out) {
    int start = out.size();
    if (member instanceof Node node) {
      Records.write(node, out.fixed(Records.flags(node) << 8, 2));
    } else {
      out.fixed(0, 2);
    }
    out.array()[start] = (byte) (out.size() - start - 1);
  }

  /** Returns where the content starts in an entry, which is its end if it has none there. */
  static int contentAt(HistoryEntry entry) {
    int at = entry.oldAt();
    return at == entry.end ? at : at + 1 + (entry.array[at] & 0xFF);
  }

  /** Returns the member with the content that the entry itself holds, or null if there was none. */
  static @Nullable Member read(HistoryEntry entry, byte[] name) {
    int at = entry.oldAt();
    if (at == entry.end) {
      return null;
    }
    Decoder in = Decoder.trusted(entry.array, at + 1, entry.end);
    Member member = Records.read(in.u8(), in, name);
    return member.holding(entry.array, in.position(), entry.end - in.position()).withOwnContent();
  }
}
