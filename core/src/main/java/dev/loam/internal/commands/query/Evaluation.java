package dev.loam.internal.commands.query;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.ItemPath;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.json.Data;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One run of a query: finds the keys that its path stands for, and prints through references. */
final class Evaluation {
  /** Why a path is being walked. */
  private enum Purpose {
    /** To apply the query's operator where it ends. */
    OPERATE,
    /** To print the target of a stored reference. */
    SHOW
  }

  private final Query query;
  private final Context context;
  private final Printer printer;
  private @Nullable References references;

  /** The nodes that are being printed and have led to others. Meeting one again means a cycle. */
  private @Nullable List<Key> beingShown;

  Evaluation(Query query, Context context, Printer printer) {
    this.query = query;
    this.context = context;
    this.printer = printer;
  }

  void run() throws IOException {
    if (query.operator == Operator.FIND || query.operator == Operator.FIND_AND_DELETE) {
      FindOperator.run(query, context, printer);
    } else if (query.operator == Operator.HISTORY
        || query.operator == Operator.REVERT
        || query.operator == Operator.UNDO) {
      HistoryOperators.run(query, context, printer);
    } else {
      walk(query.route, Purpose.OPERATE);
    }
  }

  /** Returns whether the path led to a node. */
  private boolean walk(ReferencePath route, Purpose purpose) throws IOException {
    Key key = route.head();
    Key barrier = references == null ? null : references.barrier(key);
    if (purpose == Purpose.SHOW && (barrier != null || !key.startsWith(context.access().scope()))) {
      return false; // To a limited token or reference, what lies outside is not there.
    } else if (barrier != null) {
      context.access().checkRead(key);
      throw References.outOfReach(barrier, key);
    }
    boolean isRead = purpose == Purpose.SHOW || route.rest() != null || renews();
    LiveNode node = isRead ? context.read(key) : context.inspect(key);
    Key obstacle = node == null ? context.obstacle(key) : null;
    if (obstacle != null && context.enteredList(key) != null) {
      obstacle = ItemPath.obstacle(context, key);
    }
    if (obstacle != null && !isMerelyMissing(key, obstacle, purpose)) {
      return walkThrough(obstacle, route.after(obstacle.size()), purpose);
    } else if (route.rest() != null && node != null) {
      return spread(key, node, route.rest(), purpose);
    } else if (purpose == Purpose.SHOW) {
      if (node != null) {
        show(key, node);
      }
    } else if (!query.writes()) {
      new ReadOperators(query, context, printer, this).apply(key, node);
    } else if (route.rest() == null) {
      new WriteOperators(query, context, printer, this).apply(key, node);
    } else {
      throw new LoamException(
          query.has(Option.STRICT) ? LoamException.Kind.MISSING : LoamException.Kind.INVALID,
          "cannot write through " + key + ": it is missing, and so names no targets");
    }
    return node != null;
  }

  /** Refuses an index that is past the end of its list, unless the query has an answer for that. */
  private boolean isMerelyMissing(Key key, Key obstacle, Purpose purpose) {
    if (query.dialect != Query.Dialect.LOAM || context.rules() == RulesVersion.V1) {
      return false;
    }
    LiveNode holder = requireNonNull(context.inspect(obstacle));
    if (purpose == Purpose.SHOW || query.expectsAbsence()) {
      return !query.followsReferences() || holder.reach() == null;
    } else if (holder.type() == Value.Type.LIST
        && ItemPath.index(Packed.name(key, obstacle.size())) != ItemPath.NO_INDEX) {
      throw ItemPath.pastTheEnd(key, obstacle.size(), holder.size());
    }
    return false;
  }

  private boolean renews() {
    boolean printsTime = query.operator == Operator.PRINT && query.has(Option.TIME);
    return query.operator.syntax().has(Syntax.Trait.RENEWS) && !printsTime;
  }

  /** Goes on from a scalar or a list that stands in the path, which only a reference allows. */
  private boolean walkThrough(Key holder, ReferencePath rest, Purpose purpose) throws IOException {
    LiveNode node = requireNonNull(context.inspect(holder));
    Key reach = query.followsReferences() ? node.reach() : null;
    ReferencePath target = reach == null ? null : references().target(node.bytes(), 1, reach);
    if (reach == null || target == null) {
      if (purpose == Purpose.SHOW && query.dialect == Query.Dialect.LOAM) {
        return false;
      }
      throw Editor.wrongType(
          query.writes() && purpose == Purpose.OPERATE ? "write beneath" : "look beneath",
          holder,
          node.type(),
          node.type() == Value.Type.LIST
                  && query.dialect == Query.Dialect.LOAM
                  && context.rules() != RulesVersion.V1
              ? "name an item by its index"
              : "only an object has members");
    } else if (target.rest() != null && purpose == Purpose.OPERATE && query.writes()) {
      // A write whose own words name one key never turns into many.
      throw LoamException.invalid(
          "cannot write through " + holder + ": its target has a !name; write that path out");
    }
    context.read(holder);
    references().count();
    return follow(holder, reach, target.then(rest), purpose);
  }

  /** Applies the rest of a path to each target that a {@code !name} holds. */
  private boolean spread(Key holder, LiveNode node, ReferencePath rest, Purpose purpose)
      throws IOException {
    if (node.type() == Value.Type.STRING) {
      references().count();
      return followText(holder, node.bytes(), rest, purpose);
    } else if (node.type().isScalar()) {
      if (purpose == Purpose.SHOW) {
        return false;
      }
      throw Editor.wrongType("follow", holder, node.type(), "targets are strings or names");
    }
    // An edit invalidates the walk, so a write first collects all its targets.
    boolean mayEdit = purpose == Purpose.OPERATE && query.writes();
    List<byte[]> noted = new ArrayList<>();
    boolean found = false;
    for (LiveNode.Walk walk = node.children(); walk.next(); ) {
      if (node.type() == Value.Type.OBJECT || walk.data().type() == Value.Type.STRING) {
        byte[] text = node.type() == Value.Type.OBJECT ? walk.name() : walk.data().bytes();
        references().count();
        if (mayEdit) {
          context.collect(text.length + 8L);
          noted.add(text);
        } else {
          found |= followText(holder, text, rest, purpose);
        }
      }
    }
    for (byte[] text : noted) {
      found |= followText(holder, text, rest, purpose);
    }
    return found;
  }

  private boolean followText(Key holder, byte[] text, ReferencePath rest, Purpose purpose)
      throws IOException {
    ReferencePath target = references().target(text, 0, Key.root());
    if (target == null && purpose == Purpose.OPERATE && query.writes()) {
      throw References.noTarget(holder);
    }
    return target != null && follow(holder, Key.root(), target.then(rest), purpose);
  }

  private boolean follow(Key holder, Key reach, ReferencePath target, Purpose purpose)
      throws IOException {
    references().enter(holder, reach);
    boolean found = walk(target, purpose);
    references().leave();
    return found;
  }

  /** Prints a node's value: a list one item a line, and a reference as its target. */
  void show(Key key, Data data) throws IOException {
    if (beingShown != null && beingShown.contains(key)) {
      throw References.cycle(key);
    } else if (data.type() == Value.Type.LIST && !query.has(Option.JSON)) {
      for (Data.Children items = data.children(); items.next(); ) {
        showItem(key, items.data());
      }
    } else {
      showItem(key, data);
    }
  }

  /** Prints one result that was found at a key. */
  void showItem(Key key, Data data) throws IOException {
    Key reach = query.followsReferences() ? data.reach() : null;
    if (reach == null) {
      printer.result(key, data);
      return;
    }
    beingShown = beingShown == null ? new ArrayList<>() : beingShown;
    List<Key> holders = beingShown;
    references().count();
    ReferencePath target = references().target(data.bytes(), 1, reach);
    holders.add(key);
    boolean found = target != null && follow(key, reach, target, Purpose.SHOW);
    holders.remove(holders.size() - 1);
    if (!found && query.dialect == Query.Dialect.LOAM) {
      printer.result(key, data);
    }
  }

  private References references() {
    if (references == null) {
      references = new References(context, query.root);
    }
    return references;
  }
}
