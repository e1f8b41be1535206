package dev.loam.internal.storage.history;

import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import org.jspecify.annotations.Nullable;

/** A change to the history itself, as the log holds it. It takes no revision. */
public sealed interface HistoryEdit {
  /** Stores the record of a key, given its tags, or removes it. */
  record SetFloor(long[] path, @Nullable FloorRecord record) implements HistoryEdit {
    @Override
    public void encode(Encoder out) {
      out.u8(0).bytes(NameTags.join(path)).flag(record != null);
      if (record != null) {
        record.encode(out);
      }
    }
  }

  /**
   * Tells the {@link HistoryLedger} what a review of retention has found, and when the next is due.
   */
  record Reviewed(long keptBytes, long nextBytes, long nextMillis) implements HistoryEdit {
    @Override
    public void encode(Encoder out) {
      out.u8(1).number(keptBytes).number(nextBytes).number(nextMillis);
    }
  }

  /** Lets erasure take out what has expired by the commit's time. */
  record RaiseHorizon() implements HistoryEdit {
    @Override
    public void encode(Encoder out) {
      out.u8(2);
    }
  }

  /** Drops all of the history, also what a policy keeps. The policies stay. */
  record StartAfresh() implements HistoryEdit {
    @Override
    public void encode(Encoder out) {
      out.u8(4);
    }
  }

  /** Marks the rest of the commit as the undo of a key with so many names, to a revision. */
  record MarkUndo(long revision, int depth) implements HistoryEdit {
    @Override
    public void encode(Encoder out) {
      out.u8(3).number(revision).number(depth);
    }
  }

  void encode(Encoder out);

  static HistoryEdit decode(Decoder in) {
    int code = in.u8();
    in.require(code <= 4);
    return switch (code) {
      case 0 -> new SetFloor(NameTags.split(in.bytes()), in.flag() ? FloorRecord.decode(in) : null);
      case 1 -> new Reviewed(in.number(), in.number(), in.number());
      case 2 -> new RaiseHorizon();
      case 3 -> new MarkUndo(in.number(), (int) in.number());
      default -> new StartAfresh();
    };
  }
}
