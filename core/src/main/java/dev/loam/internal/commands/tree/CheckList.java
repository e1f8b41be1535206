package dev.loam.internal.commands.tree;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.ReadCommand;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.List;

/**
 * A user's condition that a node is at one of several revisions, or that it is at none of them.
 * Like a {@link Reads.Check} of one revision, it makes what is then put keep the node's deadlines.
 */
public record CheckList(Key key, List<Long> revisions, boolean mustMatch)
    implements ReadCommand<Void>, Returns.Nothing {
  public static CheckList decode(Decoder in) {
    Key key = in.key();
    List<Long> revisions = new ArrayList<>();
    for (int left = in.count(); left > 0; left--) {
      revisions.add(in.number());
    }
    return new CheckList(key, revisions, in.flag());
  }

  @Override
  public Void run(Context context) {
    LiveNode node = context.inspect(key);
    // A node with an expired member counts as changed, even before a sweep has raised its revision.
    boolean matches =
        node != null && revisions.contains(node.revision()) && !node.hasExpiredBeneath();
    if (matches != mustMatch) {
      throw new LoamException(
          LoamException.Kind.CONDITION_FAILED,
          "the condition failed: "
              + key
              + " is at "
              + (matches ? "one" : "none")
              + " of the revisions given");
    }
    if (node != null) {
      context.dependOn(key);
    }
    return null;
  }

  @Override
  public void encode(Encoder out) {
    CommandCode.CHECK_LIST.writeTo(out).key(key).number(revisions.size());
    for (long revision : revisions) {
      out.number(revision);
    }
    out.flag(mustMatch);
  }
}
