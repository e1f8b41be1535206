package dev.loam.internal.commands.query;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.tree.ListSlice;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.Policies;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.json.Data;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The operators that change nothing. */
record ReadOperators(Query query, Context context, Printer printer, Evaluation evaluation) {
  private static final int INDENT = 4;

  void apply(Key key, @Nullable LiveNode node) throws IOException {
    if (query.operator == Operator.POLICY) {
      printer.json(Data.of(Policies.get(context, key).toValue()), 0);
    } else if (query.operator == Operator.EXISTS) {
      if (node == null) {
        throw missing(key);
      }
    } else if (node == null && query.expectsAbsence()) {
      printDefault(key);
    } else if (node == null && query.has(Option.STRICT) && key.size() > query.root.size()) {
      throw missing(key);
    } else if (query.has(Option.TIME) && query.operator == Operator.PRINT) {
      printer.result(key, Data.of(Value.of(node == null ? 0 : node.modifiedMillis() / 1000)));
    } else if (node != null) {
      applyToNode(key, node);
    } else if (query.operator == Operator.EDIT) {
      printer.json(Data.of(Value.object(Map.of())), 0);
    }
  }

  private void printDefault(Key key) throws IOException {
    if (query.operator == Operator.GET && !query.has(Option.JSON)) {
      printer.write(Packed.content(query.operand()));
    } else {
      printer.result(key, Data.of(query.operand()));
    }
  }

  static LoamException missing(Key key) {
    return new LoamException(LoamException.Kind.MISSING, key + " is missing");
  }

  private void applyToNode(Key key, LiveNode node) throws IOException {
    int indent = query.has(Option.JSON) ? 0 : INDENT;
    switch (query.operator) {
      case SEARCH -> {
        byte[] wanted = printer.printedWithin(Data.of(query.operand()), 1 << 20);
        if (wanted == null) {
          throw Limits.exceeded("the list or object to search for", "1 MiB of text");
        }
        printer.beginItems();
        search(key, node, wanted);
        printer.endItems();
      }
      case KEYS -> keys(key, node);
      case EDIT -> {
        context.read(key);
        printer.json(node, indent);
      }
      case EXPORT -> printer.json(node, indent);
      case GET -> get(key, node);
      case SLICE -> {
        Value[] range = Packed.children(query.operand());
        evaluation.show(key, new ListSlice(key, node, range[0].asLong(), range[1].asLong()));
      }
      case STAT -> {
        Reads.Describe describe = new Reads.Describe(key, Reads.Detail.SCALAR);
        printer.json(Data.of(describe.run(context).orElseThrow().toValue()), 0);
      }
      case TREE -> {
        if (query.has(Option.JSON)) {
          printer.json(node, 0);
        } else {
          long depth = query.hasOperand() ? query.operand().asLong() : Long.MAX_VALUE;
          new TreeDrawing(printer).draw(key, node, depth);
        }
      }
      case PRINT -> {
        // The root is always there, but a store with nothing in it has nothing to print.
        if (key.size() > query.root.size() || !node.isEmpty() || query.has(Option.JSON)) {
          evaluation.show(key, node);
        }
      }
      default -> throw new IllegalStateException("nothing carries out " + query.operator);
    }
  }

  private void get(Key key, LiveNode node) throws IOException {
    if (!node.type().isScalar()) {
      throw Editor.wrongType("--get", key, node.type(), "print it with --json instead");
    } else if (query.has(Option.JSON)) {
      printer.json(node, 0);
    } else {
      printer.write(node.bytes());
    }
  }

  private void keys(Key key, LiveNode node) throws IOException {
    if (node.type() != Value.Type.OBJECT) {
      throw Editor.wrongType("list the members of", key, node.type(), "only an object has members");
    }
    printer.beginItems();
    for (LiveNode.Walk walk = node.children(); walk.next(); ) {
      printer.name(key, walk.name());
    }
    printer.endItems();
  }

  private void search(Key key, LiveNode node, byte[] wanted) throws IOException {
    if (node.type() != Value.Type.OBJECT) {
      if (!key.isRoot() && holds(node, wanted)) {
        printer.name(key.parent(), Packed.name(key, key.size() - 1));
      }
      return;
    }
    for (LiveNode.Walk walk = node.children(); walk.next(); ) {
      if (walk.member().type() == Value.Type.OBJECT) {
        search(Packed.child(key, walk.name()), walk.member(), wanted);
      } else if (holds(walk.member(), wanted)) {
        printer.name(key, walk.name());
      }
    }
  }

  private static boolean holds(Data data, byte[] wanted) {
    if (data.type().isScalar()) {
      return Arrays.equals(Printer.printed(data), wanted);
    }
    for (Data.Children items = data.children(); items.next(); ) {
      Data item = items.data();
      if (item.type().isScalar() && holds(item, wanted)) {
        return true;
      }
    }
    return false;
  }
}
