package dev.loam.internal.commands.history;

import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Retention;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.WriteCommand;
import dev.loam.internal.storage.history.HistoryEdit;
import dev.loam.internal.storage.history.Moment;
import dev.loam.internal.storage.history.NameTags;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.List;

/**
 * The commands by which maintenance limits the history. One node works out what to drop, and
 * commits that, so all nodes keep the same.
 */
public final class RetentionCommands {
  private RetentionCommands() {}

  /** Raises floors, and notes in the ledger what is then left. */
  public record CutHistory(List<Retention.Cut> cuts, HistoryEdit.Reviewed review)
      implements WriteCommand<Void>, Returns.Nothing {
    public static CutHistory decode(Decoder in) {
      List<Retention.Cut> cuts = new ArrayList<>();
      for (int left = in.count(); left > 0; left--) {
        long[] path = NameTags.split(in.bytes());
        Limits.checkDepth(path.length);
        cuts.add(new Retention.Cut(path, in.signed(), in.number(), in.number()));
      }
      return new CutHistory(cuts, new HistoryEdit.Reviewed(in.number(), in.number(), in.number()));
    }

    @Override
    public Void run(Context context) {
      context.access().checkFull("limit the history");
      Retention.cut(context, cuts);
      Retention.edit(context, review);
      return null;
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.CUT_HISTORY.writeTo(out).number(cuts.size());
      for (Retention.Cut cut : cuts) {
        out.bytes(NameTags.join(cut.path()))
            .signed(cut.keepMillis())
            .number(cut.revision())
            .number(cut.timeMillis());
      }
      out.number(review.keptBytes()).number(review.nextBytes()).number(review.nextMillis());
    }
  }

  /** Drops all history that no policy keeps. */
  public record CutAllHistory() implements WriteCommand<Void>, Returns.Nothing {
    @Override
    public Void run(Context context) {
      context.access().checkFull("limit the history");
      Retention.cutAll(context);
      return null;
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.CUT_ALL_HISTORY.writeTo(out);
    }
  }

  /** Takes subtrees out of the trash, unless their entries are still kept. */
  public record EmptyTrash(List<Moment> removals) implements WriteCommand<Void>, Returns.Nothing {
    public static EmptyTrash decode(Decoder in) {
      List<Moment> removals = new ArrayList<>();
      for (int left = in.count(); left > 0; left--) {
        removals.add(new Moment(in.number(), (int) in.number()));
      }
      return new EmptyTrash(removals);
    }

    @Override
    public Void run(Context context) {
      context.access().checkFull("limit the history");
      Retention.emptyTrash(context, removals);
      return null;
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.EMPTY_TRASH.writeTo(out).number(removals.size());
      for (Moment removal : removals) {
        out.number(removal.revision()).number(removal.step());
      }
    }
  }

  /** Lets erasure take out of the history what has expired by now. */
  public record AllowErasure() implements WriteCommand<Void>, Returns.Nothing {
    @Override
    public Void run(Context context) {
      context.access().checkFull("limit the history");
      Retention.edit(context, new HistoryEdit.RaiseHorizon());
      return null;
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.ALLOW_ERASURE.writeTo(out);
    }
  }
}
