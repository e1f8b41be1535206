package dev.loam.internal.machine;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Policy;
import dev.loam.Value;
import dev.loam.internal.storage.history.Floor;
import dev.loam.internal.storage.history.FloorRecord;
import dev.loam.internal.storage.history.HistoryEdit;
import dev.loam.internal.storage.history.Moment;
import dev.loam.internal.storage.history.NameTags;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.storage.tree.Past;
import dev.loam.internal.storage.tree.Trash;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The changes that decide how much of the history is kept: policies, forgetting, and the budget.
 */
public final class Retention {
  private static final String POLICIES = "history-policies";

  /**
   * Has the entries of a subtree dropped, up to a revision of a time.
   *
   * @param path the tags of its key
   * @param keepMillis the key's own policy. If that has changed meanwhile, the cut is not made.
   */
  public record Cut(long[] path, long keepMillis, long revision, long timeMillis) {}

  private Retention() {}

  /** Returns a policy with the history's group of a key's own. */
  static Policy addTo(Policy policy, Context context, Key key) {
    LiveNode record = context.inspect(SystemKeys.recordOf(POLICIES, key));
    return record == null ? policy : policy.withHistory(Duration.ofMillis(record.value().asLong()));
  }

  /** Sets for how long a key's history is kept, or for null leaves that to the keys above. */
  static void setPolicy(Context context, Key key, @Nullable Duration keep) {
    Key record = SystemKeys.recordOf(POLICIES, key);
    if (keep == null && context.inspect(record) == null) {
      return;
    }
    context.access().checkFull("change the history policy of " + key);
    if (keep == null) {
      context.edit().delete(record);
    } else {
      context.edit().put(record, Value.of(keep.toMillis()), null);
    }
    if (context.isTrialRun()) {
      return;
    }
    Floor floor = floors(context).at(key);
    FloorRecord old = floor.effective();
    long keepMillis =
        keep == null ? FloorRecord.INHERIT : keep.isZero() ? FloorRecord.NOTHING : keep.toMillis();
    boolean isExempt = keepMillis == FloorRecord.NOTHING;
    FloorRecord next =
        new FloorRecord(
            old.dropped(), old.forgotten(), old.timeMillis(), keepMillis, isExempt ? key : null);
    if (isExempt || old.keepMillis() == FloorRecord.NOTHING) {
      next = next.forgottenThrough(context.revision(), context.nowMillis());
    }
    set(context, NameTags.of(key), next);
    if (isExempt && floors(context).at(key).lowest() == Floor.ALWAYS) {
      discardFromTrash(context, key);
    }
  }

  /** Sets every policy again that has a record. */
  static void applyStoredPolicies(Context context) {
    List<Key> keys = new ArrayList<>();
    SystemKeys.collectKeys(context, context.find(SystemKeys.of(POLICIES)), Key.root(), keys);
    for (Key key : keys) {
      setPolicy(context, key, addTo(Policy.NONE, context, key).history().orElseThrow());
    }
  }

  /** Ends the history of a key and of all beneath it. Its files are yet to be rewritten. */
  public static void forget(Context context, Key key) {
    context.access().checkWrite(key);
    refuseItem(context, key);
    if (context.revision() == 0) {
      return;
    }
    long[] path = NameTags.of(key);
    Floor floor = floors(context).at(key);
    boolean isStored = floor.path.length == path.length;
    List<Floor> beneath = isStored ? floor.stored() : List.of();
    if (floor.isProtected() && !context.access().equals(Access.FULL)) {
      throw new LoamException(
          LoamException.Kind.DENIED,
          "cannot forget " + key + " with a limited token: a policy keeps its history");
    }
    long revision = context.revision();
    set(context, path, floor.own().forgottenThrough(revision, context.nowMillis()));
    for (Floor each : beneath) {
      if (each.own().keepMillis() != FloorRecord.INHERIT) {
        set(context, each.path, each.own().forgottenThrough(revision, context.nowMillis()));
      }
    }
    discardFromTrash(context, key);
  }

  /** Refuses a key that passes through a list, for work on a key's own history. */
  static void refuseItem(Context context, Key key) {
    Key list = context.enteredList(key);
    if (list != null) {
      throw LoamException.invalid("an item has no history of its own; give its list, " + list);
    }
  }

  private static void discardFromTrash(Context context, Key key) {
    for (Moment removal : Trash.removals(context.draft.snapshot())) {
      discard(context, Trash.keyOf(removal, key));
    }
  }

  private static void discard(Context context, Key place) {
    if (context.draft.node(place) != null) {
      context.edit().emit(Change.of(Change.Kind.DISCARD, place));
    }
  }

  /** Raises floors, and removes those that a floor above them has overtaken. */
  public static void cut(Context context, List<Cut> cuts) {
    Floor root = floors(context);
    for (Cut cut : cuts) {
      FloorRecord own = root.at(cut.path).own();
      long revision = Math.min(cut.revision, context.revision());
      if (revision > own.dropped() && own.keepMillis() == cut.keepMillis) {
        set(context, cut.path, own.droppedThrough(revision, cut.timeMillis));
      }
    }
    root = floors(context);
    for (Floor floor : root.stored()) {
      FloorRecord own = floor.own();
      if (floor.path.length > 0 && own.keepMillis() == FloorRecord.INHERIT) {
        FloorRecord above = root.at(Arrays.copyOf(floor.path, floor.path.length - 1)).effective();
        if (Math.max(own.dropped(), own.forgotten()) <= above.dropped()) {
          set(context, floor.path, null);
        }
      }
    }
  }

  /** Drops all history that no policy keeps. */
  public static void cutAll(Context context) {
    Floor root = floors(context);
    if (root.own().keepMillis() <= 0) {
      long millis = context.draft.snapshot().modifiedMillis();
      cut(
          context,
          List.of(new Cut(new long[0], root.own().keepMillis(), context.revision(), millis)));
    }
  }

  /** Takes those subtrees out of the trash that no reader can come to any more. */
  public static void emptyTrash(Context context, List<Moment> removals) {
    Past past = new Past(context.draft.snapshot(), context.nowMillis());
    for (Moment removal : removals) {
      if (!past.needsTrash(removal)) {
        discard(context, Trash.keyOf(removal, Key.root()));
      }
    }
  }

  /** Makes an edit of the ledger. A store without commits has none. */
  public static void edit(Context context, HistoryEdit edit) {
    if (context.revision() > 0) {
      context.edit().emit(Change.of(edit));
    }
  }

  private static Floor floors(Context context) {
    return new Past(context.draft.snapshot(), context.nowMillis()).floors;
  }

  private static void set(Context context, long[] path, @Nullable FloorRecord record) {
    edit(context, new HistoryEdit.SetFloor(path, record));
  }
}
