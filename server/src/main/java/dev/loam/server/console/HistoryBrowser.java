package dev.loam.server.console;

import dev.loam.Event;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.When;
import dev.loam.internal.commands.tree.NodeDescription;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.Lookback;
import dev.loam.internal.value.json.Data;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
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
    Lookback lookback = new Lookback(context);
    return lookback.at(lookback.resolve(key, when));
  }

  /** Returns the last {@code commits} up to a point, and whether there are {@code more}. */
  static Value commits(Context context, Key key, @Nullable When until) {
    Lookback lookback = new Lookback(context);
    long newest = until == null ? context.revision() : lookback.resolve(key, until);
    Lookback.Listing listing = lookback.list(key, null, newest + 1);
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
    Event event = new Lookback(context).list(key, null, revision + 1).next();
    if (event == null || event.revision() != revision) {
      throw LoamException.invalid(
          "no change of this key at revision " + revision + " is on record");
    }
    Difference difference = new Difference();
    Set<Key> compared = new HashSet<>();
    for (Event.Change change : event.changes()) {
      if (!difference.goesOn()) {
        break;
      }
      Key changed = change.key();
      Data items = change.value().map(Data::of).orElse(null);
      // Comparing a whole list would show every item after a removed one as changed.
      switch (change.op()) {
        case APPEND, PREPEND -> difference.add(changed, null, items);
        case SHIFT, POP, REMOVE -> difference.add(changed, items, null);
        default -> {
          if (compared.add(changed)) {
            difference.compare(
                changed,
                nodeAt(context, changed, revision - 1),
                nodeAt(context, changed, revision));
          }
        }
      }
    }
    return difference.toValue();
  }

  /** Returns the {@code difference} that a revert would make, and the key's present revision. */
  static Value ofRevert(Context context, Key key, long revision) {
    LiveNode present = context.settled(key);
    Difference difference = new Difference();
    difference.compare(key, present, nodeAt(context, key, revision));
    return Value.object(
        Map.of(
            "difference", difference.toValue(),
            "revision", Value.of(present == null ? 0 : present.revision())));
  }

  private static @Nullable LiveNode nodeAt(Context context, Key key, long revision) {
    return at(context, key, When.revision(revision)).inspect(key);
  }
}
