package dev.loam.internal.commands.find;

import static java.util.Objects.requireNonNull;

import dev.loam.Find;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveMembers;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Utf8;
import dev.loam.internal.value.fields.Field;
import dev.loam.internal.value.json.Data;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * A walk over what a find selects, in its order and up to its limit, in bounded memory. In a
 * command that writes, it is valid only until the next edit.
 */
public final class Matches implements Data.Children {
  private final Find find;
  private final Field[] fields;

  /** Both are null if the key is missing. */
  private final @Nullable Selection selection;

  private final @Nullable FindPlan plan;
  private long count;

  /** Starts a walk on which no transaction depends. Those that are only counted need no order. */
  Matches(Context context, Find find, boolean areOnlyCounted) {
    this.find = find;
    fields = new Field[find.fields().size()];
    for (int i = 0; i < fields.length; i++) {
      fields[i] = Field.parse(find.fields().get(i));
    }
    Filter[] filters = new Filter[find.tests().size()];
    for (int i = 0; i < filters.length; i++) {
      filters[i] = new Filter(find.tests().get(i));
    }
    LiveMembers members = LiveMembers.at(context, find.key());
    selection = members == null ? null : new Selection(find, filters, members);
    plan =
        selection == null
            ? null
            : new FindPlan(context, selection, find.limit(), needsOrder(selection, areOnlyCounted));
  }

  private static boolean needsOrder(Selection selection, boolean areOnlyCounted) {
    return !areOnlyCounted
        || (selection.sortField != null && (selection.start != null || selection.stop != null));
  }

  /** Starts a walk. A transaction then depends on which members it gives, and on their values. */
  public static Matches of(Context context, Find find) {
    dependOn(context, find, false);
    return new Matches(context, find, false);
  }

  /** Returns the number of matches. A transaction then depends on just that number. */
  public static long count(Context context, Find find) {
    dependOn(context, find, true);
    return new Matches(context, find, true).countAll();
  }

  /** Returns a line for people on how the matches are reached. It starts with "index" or "scan". */
  public static String explain(Context context, Find find) {
    context.inspect(find.key());
    FindPlan plan = new Matches(context, find, false).plan;
    return plan == null ? "scan of nothing: " + find.key() + " is missing" : plan.explanation();
  }

  static void dependOn(Context context, Find find, boolean isCount) {
    if (context.isTrialRun()) {
      FindCheck.dependOn(context, find, isCount);
    }
  }

  long countAll() {
    while (next()) {
      // Each step counts itself.
    }
    return count;
  }

  @Override
  public boolean next() {
    if (plan == null || count == find.limit() || !plan.candidates().next()) {
      return false;
    }
    count++;
    return true;
  }

  /** After the last match: returns the cursor of the next page, if the limit has left any out. */
  public @Nullable String nextPage() {
    if (plan == null || count < find.limit() || count == 0) {
      return null;
    }
    String cursor = Cursors.afterCurrent(requireNonNull(selection));
    return plan.candidates().next() ? cursor : null;
  }

  /** Returns whether the key holds a list, whose items are named by their indexes. */
  public boolean isList() {
    return selection != null && selection.members.isList();
  }

  /** Returns the members, turned to the current match, or null if the key is missing. */
  @Nullable LiveMembers members() {
    return selection == null ? null : selection.members;
  }

  @Override
  public byte[] name() {
    return requireNonNull(members()).name();
  }

  /** Returns the match's value or, if the find selects fields, an object of those that it has. */
  @Override
  public Data data() {
    if (fields.length == 0) {
      return requireNonNull(members()).data();
    }
    SortedMap<byte[], Value> selected = Packed.newMembers();
    for (int i = 0; i < fields.length; i++) {
      Data field = field(i);
      if (field != null) {
        selected.put(Utf8.encode(fields[i].toString()), field.value());
      }
    }
    return Data.of(Packed.object(selected));
  }

  /** Returns what {@link #data} does as a value, counted towards the reply's memory. */
  Value held(Context context) {
    Value packed = fields.length == 0 ? requireNonNull(members()).packedValue() : null;
    if (packed != null) {
      return context.hold(packed);
    }
    Data data = data();
    return data instanceof LiveNode node ? node.held() : context.hold(data.value());
  }

  /** Returns one of the {@link Find#fields}, or null if the match lacks it. */
  public @Nullable Data field(int index) {
    return requireNonNull(members()).data(fields[index]);
  }
}
