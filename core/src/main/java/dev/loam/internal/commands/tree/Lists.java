package dev.loam.internal.commands.tree;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.ReadCommand;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.machine.SingleEditCommand;
import dev.loam.internal.machine.SubtreeEditor;
import dev.loam.internal.machine.WriteCommand;
import dev.loam.internal.storage.tree.Items;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.json.Data;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The commands on a part of a list. */
public final class Lists {
  private Lists() {}

  /** Adds the items of a list at one end, and gives the commit's revision. */
  public record Push(Key key, Editor.End end, Value items, @Nullable Lifetime lifetime)
      implements SingleEditCommand<Long>, Returns.OfLong {
    public Push {
      if (items.type() != Value.Type.LIST) {
        throw LoamException.invalid("the items to add to " + key + " must be given as a list");
      }
    }

    @Override
    public Long run(Context context) {
      context.edit().push(key, end, items, lifetime);
      return context.revision();
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.PUSH.writeTo(out).key(key).choice(end).value(items).lifetime(lifetime);
    }
  }

  /** Takes the item at one end and gives it, if there is one. */
  public record Take(Key key, Editor.End end)
      implements SingleEditCommand<Optional<Value>>, Returns.OfOptionalValue {
    @Override
    public Optional<Value> run(Context context) {
      return Optional.ofNullable(context.edit().take(key, end));
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.TAKE.writeTo(out).key(key).choice(end);
    }
  }

  /** Takes the first equal item, and gives whether there was one. */
  public record Remove(Key key, Value item) implements WriteCommand<Boolean>, Returns.OfBoolean {
    @Override
    public Boolean run(Context context) {
      LiveNode list = context.inspect(key);
      if (list == null) {
        return false;
      } else if (list.type() != Value.Type.LIST) {
        throw Editor.wrongType("remove an item from", key, list.type(), "only a list has items");
      }
      byte[] wanted = Items.encode(item);
      // Equal items differ in their stored bytes if they differ in their marks.
      boolean mayDiffer = Packed.hasMarkable(item) && context.rules() != RulesVersion.V1;
      for (LiveNode.Walk walk = list.children(); walk.next(); ) {
        if (mayDiffer ? walk.data().value().equals(item) : walk.isItem(wanted)) {
          context.edit().removeItem(key, walk.index());
          return true;
        }
      }
      return false;
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.REMOVE_ITEM.writeTo(out).key(key).value(item);
    }
  }

  /** Keeps only the last items, and gives the number of those that it has dropped. */
  public record Trim(Key key, long keptCount) implements WriteCommand<Long>, Returns.OfLong {
    public Trim {
      if (keptCount < 0) {
        throw LoamException.invalid("cannot keep a negative number of the items of " + key);
      }
    }

    @Override
    public Long run(Context context) {
      return new SubtreeEditor(context).trim(key, keptCount);
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.TRIM.writeTo(out).key(key).number(keptCount);
    }
  }

  /** Gives the items of a {@link ListSlice}. It renews idle nodes, and may fade. */
  public record Slice(Key key, long from, long to)
      implements ReadCommand<Optional<Value>>, Returns.OfOptionalValue {
    @Override
    public Optional<Value> run(Context context) {
      LiveNode list = context.read(key);
      if (list == null) {
        return Optional.empty();
      }
      List<Value> items = new ArrayList<>();
      for (Data.Children walk = new ListSlice(key, list, from, to).children(); walk.next(); ) {
        items.add(context.hold(walk.data().value()));
      }
      return Optional.of(Value.list(items));
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.SLICE.writeTo(out).key(key).signed(from).signed(to);
    }
  }
}
