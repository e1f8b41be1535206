package dev.loam.server.console;

import dev.loam.Event;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.When;
import dev.loam.internal.commands.history.Reverts;
import dev.loam.internal.commands.steps.ManagedNodes;
import dev.loam.internal.commands.tree.NodeDescription;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.HistoryView;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.value.json.Data;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the console reads of a key's past. */
final class HistoryBrowser {
  static final int PAGE_COMMITS = 25;
  private static final int SHOWN_CHANGES = 3;

  private HistoryBrowser() {}

  /** Returns the tree as it was at a point, or the present one if there is no point. */
  static Context at(Context context, Key key, @Nullable When when) {
    if (when == null) {
      return context;
    }
    HistoryView historyView = new HistoryView(context);
    return historyView.at(historyView.resolve(key, when));
  }

  /** Returns the last {@code commits} up to a point, and whether there are {@code more}. */
  static Value commits(Context context, Key key, @Nullable When until) {
    HistoryView historyView = new HistoryView(context);
    long newest = until == null ? context.revision() : historyView.resolve(key, until);
    HistoryView.Listing listing = historyView.list(key, null, newest + 1);
    List<Value> commits = new ArrayList<>();
    Event event = listing.next();
    for (; event != null && commits.size() < PAGE_COMMITS; event = listing.next()) {
      commits.add(summary(event));
    }
    return Value.object(Map.of("commits", Value.list(commits), "more", Value.of(event != null)));
  }

  private static Value summary(Event event) {
    return Value.object(
        Map.of(
            "revision", Value.of(event.revision()),
            "time", NodeDescription.time(event.time().toEpochMilli()),
            "by", Value.of(event.by()),
            "count", Value.of(event.changes().size()),
            "changes",
                Value.list(
                    event.changes().stream()
                        .limit(SHOWN_CHANGES)
                        .map(HistoryBrowser::summary)
                        .toList())));
  }

  private static Value summary(Event.Change change) {
    return Value.object(
        Map.of(
            "op", Value.of(change.op().name().toLowerCase(Locale.ROOT)),
            "key", change.key().toValue(),
            "preview", change.value().map(Data::of).map(Excerpt::line).orElse(Value.NULL)));
  }

  /** Returns the {@link Difference} that one commit has made at or beneath a key. */
  static Value ofCommit(Context context, Key key, long revision) {
    Event event = new HistoryView(context).list(key, null, revision + 1).next();
    if (event == null || event.revision() != revision) {
      throw LoamException.invalid(
          "no change of this key at revision " + revision + " is on record");
    }
    Difference difference = new Difference((at, node) -> false);
    Context earlier = new HistoryView(context).at(revision - 1);
    Set<Key> compared = new HashSet<>();
    for (Event.Change change : event.changes()) {
      if (!difference.goesOn()) {
        break;
      }
      Key changed = change.key();
      Data items = change.value().map(Data::of).orElse(null);
      Key list = earlier.enteredList(changed);
      // Once an item is gone its index names the next, so several are compared with their list.
      Key whole = list == null || event.changes().size() == 1 ? changed : list;
      Supplier<@Nullable LiveNode> before = () -> nodeAt(context, whole, revision - 1);
      Supplier<@Nullable LiveNode> after = () -> nodeAt(context, whole, revision);
      switch (change.op()) {
        case APPEND, PREPEND -> difference.add(changed, null, items);
        case SHIFT, POP, REMOVE -> difference.add(changed, items, null);
        case LIFETIME -> difference.compareLifetimes(changed, before.get(), after.get());
        default -> {
          if (change.op() == Event.Op.DELETE && list != null && !whole.equals(list)) {
            difference.add(changed, before.get(), null);
          } else if (compared.add(whole)) {
            difference.compare(whole, before.get(), after.get());
          }
        }
      }
    }
    return difference.toValue();
  }

  /**
   * Returns the {@code difference} that a revert would make, the key's present {@code revision},
   * and whether the history {@code keepsAll} beneath it. It refuses what the revert would refuse.
   */
  static Value ofRevert(Context context, Key key, When when) {
    var unused = Reverts.of(context, key);
    LiveNode present = context.settled(key);
    HistoryView historyView = new HistoryView(context);
    long revision = historyView.resolve(key, when);
    ManagedNodes managed = new ManagedNodes();
    Difference difference =
        new Difference((at, node) -> managed.isManaged(node) || historyView.hidesAll(at, revision));
    difference.compare(key, present, historyView.at(revision).inspect(key));
    return Value.object(
        Map.of(
            "difference", difference.toValue(),
            "revision", Value.of(present == null ? 0 : present.revision()),
            "keepsAll", Value.of(!historyView.hidesSomething(key, revision))));
  }

  private static @Nullable LiveNode nodeAt(Context context, Key key, long revision) {
    return at(context, key, When.revision(revision)).inspect(key);
  }
}
