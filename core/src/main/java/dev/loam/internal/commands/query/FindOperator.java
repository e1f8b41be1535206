package dev.loam.internal.commands.query;

import static java.util.Objects.requireNonNull;

import dev.loam.Find;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.Where;
import dev.loam.internal.commands.find.FindCodec;
import dev.loam.internal.commands.find.Finds;
import dev.loam.internal.commands.find.Matches;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.fields.Field;
import dev.loam.internal.value.json.Data;
import dev.loam.internal.value.json.JsonWriter;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code --find}: its words, and what it prints. A query's operand holds two values: the suboption
 * that says what to do with the matches, which is empty for printing them, and the encoded find.
 */
final class FindOperator {
  private static final String COUNT = "--count";
  private static final String DELETE = "--delete";
  private static final String EXPLAIN = "--explain";

  private FindOperator() {}

  static Query queryOf(QueryLine line) {
    if (line.exports()) {
      throw Query.needsShell("--find --export");
    }
    return queryOf(line, "");
  }

  /** Returns the query of a line that may already be known to ask for some action. */
  static Query queryOf(QueryLine line, String knownAction) {
    String action = knownAction;
    for (String given : List.of(COUNT, DELETE, EXPLAIN)) {
      if (line.arguments().has(given) && !action.isEmpty()) {
        throw LoamException.invalid("give either " + action + " or " + given + ", not both");
      }
      action = line.arguments().has(given) ? given : action;
    }
    Find find = findOf(line);
    if (action.equals(DELETE)) {
      checkDeletion(line);
    }
    byte[] encoded = FindCodec.encode(find, new Encoder()).toByteArray();
    return new Query(
        Query.Dialect.LOAM,
        Key.root(),
        line.optionBits(),
        new ReferencePath(line.key(), null),
        action.equals(DELETE) ? Operator.FIND_AND_DELETE : Operator.FIND,
        Value.list(Value.of(action), Packed.scalar(Value.Type.BYTES, encoded)),
        null,
        Query.UNCONDITIONAL);
  }

  /** Returns the find that a line's path and suboptions spell. */
  static Find findOf(QueryLine line) {
    Arguments arguments = line.arguments();
    Find find = Find.in(line.key());
    for (String test : arguments.values("--where")) {
      find = find.where(Where.parse(test));
    }
    String sort = once(arguments, "--sort");
    String prefix = once(arguments, "--prefix");
    String after = once(arguments, "--after");
    String before = once(arguments, "--before");
    String limit = once(arguments, "--limit");
    String fields = once(arguments, "--fields");
    find = sort == null ? find : find.sort(sort);
    find = arguments.has("--reverse") ? find.reverse() : find;
    find = prefix == null ? find : find.prefix(prefix);
    find = after == null ? find : find.after(after);
    find = before == null ? find : find.before(before);
    find = limit == null ? find : find.limit(QueryLine.wholeNumber("--limit", limit));
    return fields == null ? find : find.select(Field.split(fields, ',').toArray(new String[0]));
  }

  private static @Nullable String once(Arguments arguments, String suboption) {
    List<String> values = arguments.values(suboption);
    if (values.size() > 1) {
      throw LoamException.invalid(suboption + " is given twice; give it once");
    }
    return values.isEmpty() ? null : values.get(0);
  }

  private static void checkDeletion(QueryLine line) {
    if (line.key().isRoot()) {
      throw LoamException.invalid("--find --delete needs a path before it; is a variable unset?");
    } else if (!line.has(Option.RECURSIVE)) {
      throw LoamException.invalid(
          "--find --delete removes every match; put -r before the path if that is meant");
    }
  }

  /** Returns whether a decoded query's operand has the two values. */
  static boolean fits(@Nullable Value operand) {
    return operand != null
        && operand.type() == Value.Type.LIST
        && Packed.children(operand).length == 2
        && Packed.children(operand)[0].type() == Value.Type.STRING;
  }

  static void run(Query query, Context context, Printer printer) throws IOException {
    Value[] operand = Packed.children(query.operand());
    String action = operand[0].asString();
    Find find = FindCodec.decode(Decoder.of(Packed.bytes(operand[1])));
    checkKey(query, context, find.key());
    if (query.operator == Operator.FIND_AND_DELETE) {
      printer.json(Data.of(Value.of(new Finds.DeleteAll(find).run(context).longValue())), 0);
    } else if (action.equals(RowsQuery.EXPORT)) {
      RowsQuery.print(context, find, printer);
    } else if (action.equals(COUNT)) {
      printer.json(Data.of(Value.of(Matches.count(context, find))), 0);
    } else if (action.equals(EXPLAIN)) {
      printer.result(Key.root(), Data.of(Value.of(Matches.explain(context, find))));
    } else if (query.has(Option.JSON)) {
      Finds.writeJson(Matches.of(context, find), printer);
      printer.endItem();
    } else {
      printLines(Matches.of(context, find), find.fields().size(), printer);
    }
  }

  private static void checkKey(Query query, Context context, Key key) {
    Key obstacle = context.enteredList(key) == null ? context.obstacle(key) : null;
    if (obstacle != null) {
      Value.Type held = requireNonNull(context.inspect(obstacle)).type();
      throw Editor.wrongType("find beneath", obstacle, held, "--find follows no reference");
    } else if (query.has(Option.STRICT) && !context.exists(key)) {
      throw ReadOperators.missing(key);
    }
  }

  private static void printLines(Matches matches, int fieldCount, Printer printer)
      throws IOException {
    while (matches.next()) {
      printEscaped(matches.name(), printer);
      if (fieldCount == 0) {
        printColumn(matches.data(), printer);
      }
      for (int i = 0; i < fieldCount; i++) {
        printColumn(matches.field(i), printer);
      }
      printer.endItem();
    }
  }

  private static void printColumn(@Nullable Data data, Printer printer) throws IOException {
    printer.write('\t');
    if (data != null && data.type().isScalar()) {
      printEscaped(Printer.printed(data), printer);
    } else if (data != null) {
      JsonWriter.write(data, 0, printer);
    }
  }

  private static void printEscaped(byte[] text, Printer printer) throws IOException {
    int plain = 0;
    for (int at = 0; at < text.length; at++) {
      if (text[at] == '\t' || text[at] == '\n' || text[at] == '\\') {
        printer.write(text, plain, at - plain);
        printer.write('\\');
        printer.write(text[at] == '\t' ? 't' : text[at] == '\n' ? 'n' : '\\');
        plain = at + 1;
      }
    }
    printer.write(text, plain, text.length - plain);
  }
}
