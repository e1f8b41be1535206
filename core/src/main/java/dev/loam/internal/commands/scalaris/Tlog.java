package dev.loam.internal.commands.scalaris;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.Base64;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Scalaris's transaction log: the state of a transaction, which the client holds between calls. Its
 * checksum keeps a damaged one from being committed. It needs no signature: its keys are single
 * names beneath the door's subtree, so one that is made up can do nothing that a plain write could
 * not.
 */
public final class Tlog {
  /** The transaction that has done nothing yet. */
  public static final Tlog EMPTY = new Tlog(new TreeMap<>());

  private static final int FORMAT = 1;
  private static final int CHECKSUM_BYTES = 4;

  final SortedMap<String, Entry> entries;

  /**
   * What the transaction knows of one key.
   *
   * @param seen the key's revision when the transaction first read it; if it was absent, the
   *     store's revision, negated
   * @param pending the value that the commit will store, if any
   * @param replaces whether storing it sets the key's lifetime anew
   * @param isMarked whether an operation on the key has failed
   */
  record Entry(long seen, @Nullable Value pending, boolean replaces, boolean isMarked) {
    Entry marked() {
      return new Entry(seen, pending, replaces, true);
    }

    Entry after(ScalarisRequest request, ScalarisRequest.Effect effect) {
      if (effect.next() != null) {
        return new Entry(seen, effect.next(), replaces || request.replaces(), isMarked);
      }
      return effect.isFailure() ? marked() : this;
    }
  }

  Tlog(SortedMap<String, Entry> entries) {
    this.entries = Collections.unmodifiableSortedMap(entries);
  }

  /** Reads what {@link #toText} returned, and refuses any other text. */
  public static Tlog parse(String text) {
    try {
      Decoder in = Decoder.of(Base64.getUrlDecoder().decode(text));
      in.require(in.u8() == FORMAT);
      Tlog tlog = decode(in);
      in.require(tlog.toText().equals(text));
      return tlog;
    } catch (IllegalArgumentException | LoamException e) {
      throw new LoamException(
          LoamException.Kind.INVALID,
          "the tlog is not one that Loam gave out; start the transaction again",
          e);
    }
  }

  /** Returns the text for the client, in characters that percent-encoding leaves alone. */
  String toText() {
    Encoder out = new Encoder().withoutMarks().u8(FORMAT);
    encode(out);
    CRC32C checksum = new CRC32C();
    checksum.update(out.array(), 0, out.size());
    out.fixed(checksum.getValue(), CHECKSUM_BYTES);
    Limits.checkCommit(out.size());
    return Base64.getUrlEncoder().withoutPadding().encodeToString(out.toByteArray());
  }

  boolean hasPendingWrites() {
    return entries.values().stream().anyMatch(entry -> entry.pending() != null);
  }

  public static Tlog decode(Decoder in) {
    SortedMap<String, Entry> entries = new TreeMap<>();
    for (int left = in.count(); left > 0; left--) {
      entries.put(in.text(), new Entry(in.signed(), in.optionalValue(), in.flag(), in.flag()));
    }
    return new Tlog(entries);
  }

  void encode(Encoder out) {
    out.number(entries.size());
    for (Map.Entry<String, Entry> each : entries.entrySet()) {
      Entry entry = each.getValue();
      out.text(each.getKey()).signed(entry.seen()).optionalValue(entry.pending());
      out.flag(entry.replaces()).flag(entry.isMarked());
    }
  }
}
