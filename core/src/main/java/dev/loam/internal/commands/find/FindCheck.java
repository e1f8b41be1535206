package dev.loam.internal.commands.find;

import static java.util.Objects.requireNonNull;

import dev.loam.ConflictException;
import dev.loam.Find;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveMembers;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.ReadCommand;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.Sha256;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;

/**
 * Fails, and with it the commit that it is part of, unless a find still has the same answer. So
 * writes to members that the find does not select, before or after, are no conflict.
 *
 * @param isCount whether only the number of matches matters
 * @param revision that of the find's key when it had the answer, which saves finding again; or 0
 * @param tag what {@link #tagOf} gave for the answer
 */
public record FindCheck(
    Find find, boolean isCount, long revision, String tag, Reads.Purpose purpose)
    implements ReadCommand<Void>, Returns.Nothing {
  /** With more matches than this, a transaction depends on the whole object instead. */
  private static final int MOST_MEMBER_CHECKS = 10_000;

  private static final int HASHED_BYTES = 16 << 10;

  /** In a transaction's trial run, makes its commit depend on the answer of a find. */
  static void dependOn(Context context, Find find, boolean isCount) {
    Key key = find.key();
    if (!context.isAsInSnapshot(key)) {
      // The check runs ahead of the transaction's writes, and so could not give the same answer.
      context.inspect(key);
      return;
    }
    LiveMembers members = LiveMembers.at(context, key);
    if (members != null) {
      // An update that keeps losing queues for the keys that it depends on.
      context.exists(key);
    }
    long revision = members == null ? 0 : members.collection().revision();
    String tag;
    try {
      tag = tagOf(context, find, isCount);
    } catch (LoamException refusal) {
      // The body may catch it, and has then learnt that a member is missing.
      context.inspect(key);
      throw refusal;
    }
    context.dependOnAnswer(new FindCheck(find, isCount, revision, tag, Reads.Purpose.TRANSACTION));
    if (members != null && !members.isList() && !isCount) {
      dependOnMatches(context, find);
    }
  }

  /** The matches count as read, so that one which is written back keeps its deadlines. */
  private static void dependOnMatches(Context context, Find find) {
    Matches matches = new Matches(context, find, false);
    for (int count = 0; matches.next(); count++) {
      if (count == MOST_MEMBER_CHECKS) {
        context.inspect(find.key());
        return;
      }
      context.inspect(Packed.child(find.key(), matches.name()));
    }
  }

  /** Returns a short text that changes whenever the answer of a find does. */
  static String tagOf(Context context, Find find, boolean isCount) {
    Matches matches = new Matches(context, find, isCount);
    if (isCount) {
      return Long.toString(matches.countAll());
    }
    Encoder seen = new Encoder();
    while (matches.next()) {
      LiveMembers match = requireNonNull(matches.members());
      LiveNode holder = match.isList() ? match.collection() : match.node();
      seen.bytes(match.name()).number(holder.revision()).flag(holder.hasExpiredBeneath());
      if (seen.size() > HASHED_BYTES) {
        seen = new Encoder().text(Sha256.shortHex(seen.toByteArray()));
      }
    }
    return Sha256.shortHex(seen.flag(matches.nextPage() != null).toByteArray());
  }

  @Override
  public Void run(Context context) {
    if (holds(context)) {
      return null;
    }
    String problem = "a find in " + find.key() + " no longer has the same answer";
    throw purpose == Reads.Purpose.CONDITION
        ? new LoamException(LoamException.Kind.CONDITION_FAILED, "the condition failed: " + problem)
        : new ConflictException(problem + "; nothing was committed");
  }

  private boolean holds(Context context) {
    LiveNode node = context.inspect(find.key());
    if (node != null && node.revision() == revision && !node.hasExpiredBeneath()) {
      return true;
    }
    try {
      return tagOf(context, find, isCount).equals(tag);
    } catch (LoamException refusal) {
      // The key has another type by now, or the member to start after has gone.
      return switch (refusal.kind()) {
        case WRONG_TYPE, MISSING, INVALID -> false;
        default -> throw refusal;
      };
    }
  }

  public static FindCheck decode(Decoder in) {
    return new FindCheck(
        FindCodec.decode(in), in.flag(), in.number(), in.text(), in.choice(Reads.Purpose.values()));
  }

  @Override
  public void encode(Encoder out) {
    FindCodec.encode(find, CommandCode.FIND_CHECK.writeTo(out));
    out.flag(isCount).number(revision).text(tag).choice(purpose);
  }
}
