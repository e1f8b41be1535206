package dev.loam.internal.commands.query;

import dev.loam.Event;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.When;
import dev.loam.internal.commands.history.EventValues;
import dev.loam.internal.commands.history.Reverts;
import dev.loam.internal.commands.history.Whens;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.HistoryView;
import dev.loam.internal.machine.Reversion;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.json.Data;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The operators {@code --history}, {@code --revert} and {@code --undo}. */
final class HistoryOperators {
  private HistoryOperators() {}

  /** Returns the operand of {@code --history}: its limit, and then any start. */
  static Value listingOperand(Arguments arguments) {
    Value limit = Value.of(arguments.wholeNumber("--limit", Long.MAX_VALUE));
    String since = arguments.value("--since", "a revision or a time");
    return since == null ? Value.list(limit) : Value.list(limit, Whens.toValue(When.parse(since)));
  }

  static void run(Query query, Context context, Printer printer) throws IOException {
    Key key = query.route.head();
    if (query.route.rest() != null) {
      throw LoamException.invalid(
          query.operator.syntax().spelling() + " follows no references; write the path out");
    } else if (query.operator == Operator.HISTORY) {
      list(key, Packed.children(query.operand()), context, printer);
      return;
    } else if (query.expectedRevision != Query.UNCONDITIONAL) {
      Reads.Check.that(key, query.expectedRevision).run(context);
    }
    Reversion reversion = Reverts.of(context, key);
    Reversion.Undone undone = null;
    if (query.operator == Operator.REVERT) {
      reversion.planRevert(Whens.fromValue(query.operand()));
    } else if ((undone = reversion.planUndo()) == null) {
      throw Reverts.nothingToUndo(key);
    }
    if (!query.has(Option.RECURSIVE)) {
      guard(key, reversion, undone, context);
    }
    reversion.apply();
    if (undone != null) {
      print(undone.event(), Long.MAX_VALUE, printer);
    }
  }

  private static void list(Key key, Value[] operand, Context context, Printer printer)
      throws IOException {
    When since = operand.length > 1 ? Whens.fromValue(operand[1]) : null;
    HistoryView.Listing listing = new HistoryView(context).list(key, since, Long.MAX_VALUE);
    long left = operand[0].asLong();
    for (Event event; left > 0 && (event = listing.next()) != null; ) {
      left -= print(event, left, printer);
    }
  }

  /** Prints a commit's changes, the last one first, and returns how many. */
  private static int print(Event event, long limit, Printer printer) throws IOException {
    List<Event.Change> changes = event.changes();
    int count = (int) Math.min(limit, changes.size());
    for (int i = 1; i <= count; i++) {
      Map<String, Value> change = changes.get(changes.size() - i).toValue().asMap();
      printer.json(Data.of(EventValues.line(event, change)), 0);
    }
    return count;
  }

  private static void guard(
      Key key, Reversion reversion, Reversion.@Nullable Undone undone, Context context) {
    String reason = null;
    if (undone != null && !undone.event().by().equals(context.author())) {
      reason = "revision " + undone.event().revision() + " is by " + Value.of(undone.event().by());
    } else if (undone != null && undone.reachesBeyondKey()) {
      reason =
          "revision "
              + undone.event().revision()
              + " has changed other keys too, which would stay as they are";
    } else if (reversion.removesMembers()) {
      reason = "that would remove members of an object";
    }
    if (reason != null) {
      throw new LoamException(
          LoamException.Kind.WRONG_TYPE,
          ("cannot " + (undone == null ? "revert " : "undo the last change of ") + key)
              + (": " + reason + "; put -r before the path to do it anyway"));
    }
  }
}
