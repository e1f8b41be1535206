package dev.loam.internal.commands.query;

import static java.util.Objects.requireNonNull;

import dev.loam.IfExists;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Policy;
import dev.loam.Value;
import dev.loam.internal.commands.steps.QueueCommands;
import dev.loam.internal.commands.tree.KeptMarks;
import dev.loam.internal.commands.tree.Lists;
import dev.loam.internal.commands.tree.MergeRule;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.LifetimeEdits;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.Policies;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.machine.SubtreeEditor;
import dev.loam.internal.value.Marks;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.json.Data;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The operators that change the tree. */
record WriteOperators(Query query, Context context, Printer printer, Evaluation evaluation) {
  void apply(Key key, @Nullable LiveNode node) throws IOException {
    context.access().checkWrite(key);
    if (query.expectedRevision != Query.UNCONDITIONAL) {
      Reads.Check.that(key, query.expectedRevision).run(context);
    }
    if (node == null && query.has(Option.STRICT)) {
      checkStrictly(key);
    } else if (node != null) {
      LossGuard.check(query, context, key, node);
    }
    switch (query.operator) {
      case ASSIGN -> context.edit().put(key, toStore(key, node), query.lifetime);
      case SET -> set(key, toStore(key, node));
      case APPEND -> append(key, node, toStore(key, node));
      case REMOVE -> remove(key, node, Packed.children(query.operand()));
      case DELETE -> delete(key);
      case POP -> take(key, node, Editor.End.BACK);
      case SHIFT -> take(key, node, Editor.End.FRONT);
      case TRIM -> {
        if (new Lists.Trim(key, query.operand().asLong()).run(context) > 0) {
          tidyList(key);
        }
      }
      case MOVE -> relocate(SubtreeEditor.Mode.MOVE, key);
      case COPY -> relocate(SubtreeEditor.Mode.COPY, key);
      case INCREMENT -> {
        Value sum = new Writes.Increment(key, query.operand(), query.lifetime).run(context);
        printer.result(key, Data.of(sum));
      }
      case EXPIRE -> LifetimeEdits.setLifetime(context, key, requireNonNull(query.lifetime));
      case MERGE ->
          MergeRule.OVERLAY.apply(
              context, key, toStore(key, node), null, LossGuard.ofMerge(query, context));
      case REVISE -> MergeRule.REVISE.apply(context, key, toStore(key, node), null);
      case POLICY -> Policies.set(context, key, Policy.fromValue(query.operand()));
      default -> throw new IllegalStateException("nothing carries out " + query.operator);
    }
  }

  /** Returns the operand with its marks. Under the rules of 0.1.0 it was logged with them. */
  private Value toStore(Key key, @Nullable LiveNode node) {
    Value value = query.operand();
    if (!Packed.hasMarkable(value) || context.rules() == RulesVersion.V1) {
      return value;
    } else if (query.isData()) {
      return query.operator == Operator.APPEND ? value : KeptMarks.ofData(context, key, value);
    }
    return query.operator == Operator.REVISE
        ? KeptMarks.ofEdit(context, node, value, sight())
        : Marks.marked(value, sight(), Map.of());
  }

  /** Returns the subtree that the caller can reach, through both its token and its door. */
  private Key sight() {
    Key scope = context.access().scope();
    return scope.size() > query.root.size() ? scope : query.root;
  }

  /**
   * Under {@code --strict}, a write that creates a node needs its parent to exist, and any other
   * write needs the node itself.
   */
  private void checkStrictly(Key key) {
    if (!query.operator.syntax().is(Syntax.Category.STORE)) {
      throw ReadOperators.missing(key);
    }
    boolean hasParentInSight =
        key.size() > query.root.size() + 1 && key.size() > context.access().scope().size();
    if (hasParentInSight && !context.exists(key.parent())) {
      throw ReadOperators.missing(key.parent());
    }
  }

  private void set(Key key, Value value) {
    boolean isObject = value.type() == Value.Type.OBJECT;
    if (isApocrypha() && isObject && Packed.children(value).length == 0) {
      delete(key);
    } else if (!isObject && key.size() == query.root.size()) {
      throw LoamException.invalid("the root must be an object; give a key");
    } else {
      context.edit().put(key, value, query.lifetime);
    }
  }

  private void append(Key key, @Nullable LiveNode node, Value items) {
    Value[] added = Packed.children(items);
    if (query.has(Option.DELAY)) {
      appendDelayed(key, added[0].asLong(), added[1]);
      return;
    }
    boolean hasNoItems = node == null || (node.type() == Value.Type.LIST && node.isEmpty());
    if (isApocrypha() && hasNoItems && added.length == 1) {
      context.edit().update(key, added[0], query.lifetime);
    } else if (added.length > 0) {
      context.edit().push(key, Editor.End.BACK, items, query.lifetime);
    }
  }

  private void appendDelayed(Key key, long millis, Value items) {
    QueueCommands.Enqueue enqueue = new QueueCommands.Enqueue(key, items, millis, query.lifetime);
    if (Packed.children(items).length > 0) {
      enqueue.run(context);
    }
  }

  private void remove(Key key, @Nullable LiveNode node, Value[] words) throws IOException {
    if (words.length == 0) {
      return;
    } else if (node == null) {
      throw notThere(key, Packed.content(words[0]));
    }
    switch (node.type()) {
      case LIST -> removeItems(key, node, words);
      case OBJECT -> {
        for (Value word : words) {
          if (!context.edit().delete(Packed.child(key, Packed.content(word)))) {
            throw notThere(key, Packed.content(word));
          }
        }
        prune(key);
      }
      default -> {
        byte[] word = Packed.content(words[0]);
        if (node.size() > word.length || !Arrays.equals(Printer.printed(node), word)) {
          throw notThere(key, Packed.content(words[0]));
        } else if (words.length > 1) {
          throw notThere(key, Packed.content(words[1]));
        }
        delete(key);
      }
    }
  }

  /** One pass serves any number of words, and ends as soon as the last is found. */
  private void removeItems(Key key, LiveNode list, Value[] words) throws IOException {
    Map<ByteBuffer, Integer> wanted = new LinkedHashMap<>();
    long longest = 0;
    boolean mayMatchMarked = false;
    for (Value word : words) {
      ByteBuffer text = ByteBuffer.wrap(Packed.content(word));
      longest = Math.max(longest, text.remaining());
      mayMatchMarked |= context.rules() != RulesVersion.V1 && holdsBang(word);
      wanted.put(text, wanted.getOrDefault(text, 0) + 1);
    }
    List<Long> indexes = new ArrayList<>();
    for (LiveNode.Walk walk = list.children(); !wanted.isEmpty() && walk.next(); ) {
      // Marks aside, no item is stored in more than three times the bytes that it prints as, so few
      // need loading.
      boolean isTooLong = walk.itemBytes() > 3 * longest + 2 && !mayMatchMarked;
      byte[] printed = isTooLong ? null : printer.printedWithin(walk.data(), longest);
      if (printed == null) {
        continue;
      }
      ByteBuffer text = ByteBuffer.wrap(printed);
      Integer count = wanted.remove(text);
      if (count != null) {
        indexes.add(walk.index());
        if (count > 1) {
          wanted.put(text, count - 1);
        }
      }
    }
    for (Value word : words) {
      if (wanted.containsKey(ByteBuffer.wrap(Packed.content(word)))) {
        throw notThere(key, Packed.content(word));
      }
    }
    if (context.enteredList(key) != null) {
      Collections.reverse(indexes);
    }
    for (long index : indexes) {
      context.edit().removeItem(key, index);
    }
    tidyList(key);
  }

  /** A word that stands for a list or an object may have a markable string anywhere in it. */
  private static boolean holdsBang(Value word) {
    return word.asString().indexOf('!') >= 0;
  }

  private void relocate(SubtreeEditor.Mode mode, Key key) {
    Key target = requireNonNull(query.target());
    IfExists ifExists = query.has(Option.RECURSIVE) ? IfExists.REPLACE : IfExists.REFUSE;
    new SubtreeEditor(context).place(mode, key, target, ifExists);
  }

  private void take(Key key, @Nullable LiveNode node, Editor.End end) throws IOException {
    if (node == null) {
      return;
    } else if (end == Editor.End.FRONT && node.type() == Value.Type.OBJECT) {
      throw Editor.wrongType("shift", key, node.type(), "only a list has a first item");
    } else if (node.type() != Value.Type.LIST) {
      evaluation.showItem(key, node);
      delete(key);
      return;
    }
    Value item = context.edit().take(key, end);
    if (item != null) {
      evaluation.showItem(key, Data.of(item));
      tidyList(key);
    } else if (query.has(Option.STRICT)) {
      throw new LoamException(LoamException.Kind.MISSING, key + " is an empty list");
    }
  }

  private void tidyList(Key key) {
    LiveNode list = requireNonNull(context.inspect(key));
    if (list.isEmpty() && context.enteredList(key) == null) {
      delete(key);
    } else if (isApocrypha() && list.size() == 1) {
      context.edit().update(key, Packed.children(list.value())[0], null);
    }
  }

  private void delete(Key key) {
    if (context.edit().delete(key) && !key.isRoot()) {
      prune(key.parent());
    }
  }

  /**
   * Removes an object that a removal has emptied, and so on upward as far as the caller sees. What
   * lies in a list stays, so that the other items keep their indexes.
   */
  private void prune(Key emptied) {
    if (context.enteredList(emptied) != null) {
      return;
    }
    int floor = Math.max(1, sight().size());
    for (int size = emptied.size(); size >= floor; size--) {
      Key key = emptied.prefix(size);
      LiveNode node = context.inspect(key);
      if (node != null && !node.isEmpty()) {
        return;
      } else if (node != null) {
        context.edit().delete(key);
      }
    }
  }

  private boolean isApocrypha() {
    return query.dialect == Query.Dialect.APOCRYPHA;
  }

  private static LoamException notThere(Key key, byte[] word) {
    return LoamException.invalid(
        "cannot remove " + Printer.excerpt(word) + " from " + key + ": it is not there");
  }
}
