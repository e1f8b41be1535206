package dev.loam.internal.machine;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.storage.tree.Heights;
import dev.loam.internal.storage.tree.Holes;
import dev.loam.internal.storage.tree.Items;
import dev.loam.internal.storage.tree.Member;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Encoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Applies changes that were decided for another tree, for salvage, with their deadlines as they
 * are. A change that no longer fits is left out. The result is the number left out.
 */
public record Reapply(List<Change> changes) implements WriteCommand<Long>, Returns.OfLong {
  @Override
  public Long run(Context context) {
    long leftOut = 0;
    for (Change change : changes) {
      // The new store's counters have jumped, and must not be put back.
      if (!Counter.owns(change.key()) && !apply(context, change)) {
        leftOut++;
      }
    }
    // A lost commit may have freed a unique value, and salvage must keep both members.
    context.draft.uniqueClaims().clear();
    return leftOut;
  }

  /** Puts the history's policies into effect, once their records have been copied. */
  public record HistoryPolicies() implements WriteCommand<Void>, Returns.Nothing {
    @Override
    public Void run(Context context) {
      Retention.applyStoredPolicies(context);
      return null;
    }

    @Override
    public void encode(Encoder out) {
      throw new UnsupportedOperationException("salvage runs only on a store in a directory");
    }
  }

  private static boolean apply(Context context, Change change) {
    Key key = change.key();
    @Nullable Node[] trail = context.draft.trail(key);
    Node node = trail[key.size()];
    Branch list = node instanceof Branch branch && branch.type == Value.Type.LIST ? branch : null;
    switch (change.kind()) {
      case PUT, MOVE_IN, COPY -> {
        if (change.kind().isArrival() && !canArrive(context, change)) {
          return !change.omitsValue()
              && apply(
                  context, new Change(Change.Kind.PUT, key, change.value(), 0, change.deadline()));
        } else if (change.kind() == Change.Kind.MOVE_IN) {
          context.edit().emit(Change.ofDeparture(requireNonNull(change.other()), key));
          trail = context.draft.trail(key);
        }
        for (int level = 1; level < key.size(); level++) {
          Node ancestor = trail[level];
          if (ancestor != null && ancestor.type != Value.Type.OBJECT) {
            // The commit that made it an object has been lost.
            context.edit().emit(Change.of(Change.Kind.DELETE, key.prefix(level)));
          }
        }
        context.edit().emit(change);
      }
      case DELETE, EXPIRE, EVICT, LIFETIME, SET_DEADLINE -> {
        if (node != null) {
          context.edit().emit(change);
        }
      }
      case APPEND, PREPEND -> {
        return list == null
            ? apply(context, Change.of(Change.Kind.PUT, key, change.value()))
            : emit(context, change);
      }
      case SET_ITEM -> {
        long position = requireNonNull(change.place()).position();
        return list != null
            && list.size == requireNonNull(change.place()).listSize()
            && emit(
                context,
                new Change(
                    change.kind(),
                    key,
                    change.value(),
                    Holes.indexAt(context.draft, list, position),
                    null));
      }
      case DELETE_ITEM -> {
        long position = requireNonNull(change.place()).position();
        boolean isThere =
            list != null
                && position < list.size
                && Items.value(ItemPath.item(context, list, position)).equals(change.value());
        return list != null
            && (isThere
                ? emit(
                    context,
                    new Change(
                        Change.Kind.REMOVE,
                        key,
                        change.value(),
                        Holes.indexAt(context.draft, list, position),
                        null))
                : take(context, change, list));
      }
      case SHIFT, POP, REMOVE -> {
        return list != null && take(context, change, list);
      }
      case INDEX -> {
        return node instanceof Branch && emit(context, change);
      }
      // A move is made with its second half, since the two may come in different batches.
      case RESTORE -> {
        // The past that it would restore from is not copied.
        return false;
      }
      case MOVE_OUT, PUBLISH, REFILE, JUMP, REDACTED, DISCARD, EDIT_HISTORY -> {}
    }
    return true;
  }

  private static boolean canArrive(Context context, Change arrival) {
    Key from = requireNonNull(arrival.other());
    Node source = context.draft.node(from);
    Change.Place place = arrival.place();
    return source != null
        && arrival.key().size() + Heights.of(source) <= Limits.DEPTH
        && (place == null
            || (source instanceof Branch list
                && list.type == Value.Type.LIST
                && list.size > place.position()));
  }

  /** The items have other indexes here, so the one to take is found by its value. */
  private static boolean take(Context context, Change change, Branch list) {
    for (long i = 0; i < list.tail - list.head; i++) {
      long index = change.kind() == Change.Kind.POP ? list.tail - 1 - i : list.head + i;
      Member item = context.draft.find(list, Items.name(index));
      if (item != null && Items.value(item).equals(change.value())) {
        return emit(
            context, new Change(Change.Kind.REMOVE, change.key(), change.value(), index, null));
      }
    }
    return false;
  }

  private static boolean emit(Context context, Change change) {
    context.edit().emit(change);
    return true;
  }

  @Override
  public void encode(Encoder out) {
    throw new UnsupportedOperationException("salvage runs only on a store in a directory");
  }
}
