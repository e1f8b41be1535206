package dev.loam.internal.commands.tree;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.storage.tree.Items;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import org.jspecify.annotations.Nullable;

/** The commands that edit a list in place. */
public final class Lists {
  private enum Op {
    PUSH,
    TAKE,
    REMOVE
  }

  private Lists() {}

  public static Command decode(Decoder in) {
    return switch (in.choice(Op.values())) {
      case PUSH -> new Push(in.key(), in.choice(Editor.End.values()), in.value(), in.lifetime());
      case TAKE -> new Take(in.key(), in.choice(Editor.End.values()));
      case REMOVE -> new Remove(in.key(), in.value());
    };
  }

  private static Encoder start(Encoder out, Op op) {
    return out.choice(Command.Family.LISTS).choice(op);
  }

  /** Adds the items of a list at one end, and gives the commit's revision. */
  public record Push(Key key, Editor.End end, Value items, @Nullable Lifetime lifetime)
      implements Writes.Write {
    public Push {
      if (items.type() != Value.Type.LIST) {
        throw LoamException.invalid("the items to add to " + key + " must be given as a list");
      }
    }

    @Override
    public Value run(Context context) {
      context.edit().push(key, end, items, lifetime);
      return Value.of(context.revision());
    }

    @Override
    public boolean isSingleEdit() {
      return true;
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.PUSH).key(key).choice(end).value(items).lifetime(lifetime);
    }
  }

  /** Takes the item at one end and gives it, or null if there is none. */
  public record Take(Key key, Editor.End end) implements Writes.Write {
    @Override
    public @Nullable Value run(Context context) {
      return context.edit().take(key, end);
    }

    @Override
    public boolean isSingleEdit() {
      return true;
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.TAKE).key(key).choice(end);
    }
  }

  /** Takes the first equal item, and gives whether there was one. */
  public record Remove(Key key, Value item) implements Writes.Write {
    @Override
    public Value run(Context context) {
      LiveNode list = context.inspect(key);
      if (list == null) {
        return Value.of(false);
      } else if (list.type() != Value.Type.LIST) {
        throw Editor.wrongType("remove an item from", key, list.type(), "only a list has items");
      }
      byte[] wanted = Items.encode(item);
      for (LiveNode.Walk walk = list.children(); walk.next(); ) {
        if (walk.isItem(wanted)) {
          context.edit().removeItem(key, walk.index());
          return Value.of(true);
        }
      }
      return Value.of(false);
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.REMOVE).key(key).value(item);
    }
  }
}
