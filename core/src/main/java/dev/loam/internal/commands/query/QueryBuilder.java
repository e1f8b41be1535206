package dev.loam.internal.commands.query;

import static java.util.Objects.requireNonNull;

import dev.loam.Durations;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Policy;
import dev.loam.Value;
import dev.loam.When;
import dev.loam.internal.commands.history.Whens;
import dev.loam.internal.commands.tree.ListSlice;
import dev.loam.internal.machine.StreamingCommand;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Utf8;
import dev.loam.internal.value.json.JsonReader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes the {@link Query} of a parsed line, and turns the words after its operator into an operand.
 */
final class QueryBuilder {
  private QueryBuilder() {}

  /** Returns the query of a line and its values, without regard to {@code --at}. */
  static StreamingCommand inThePresent(QueryLine line, Value[] words) {
    if (!(line.operator() instanceof Operator spelled)) {
      throw Query.needsShell(line.syntax().spelling());
    } else if (spelled == Operator.FIND) {
      return FindOperator.queryOf(line);
    }
    Operator operator = spelled.encodedAs();
    Lifetime lifetime = line.lifetime();
    if (operator == Operator.EXPIRE) {
      String word = words[0].asString();
      lifetime = word.equals("never") ? Lifetime.sticky() : Lifetime.ttl(Durations.parse(word));
    } else if (operator == Operator.EXPORT && words.length > 0) {
      checkExportFormat(words[0]);
    }
    Query query =
        new Query(
            Query.Dialect.LOAM,
            Key.root(),
            line.optionBits(),
            operator == Operator.EXPORT ? new ReferencePath(line.key(), null) : line.route(),
            operator,
            withDelay(line, operand(line, spelled, words)),
            lifetime,
            line.expectedRevision());
    return line.readsInput() || line.arguments().isLed() ? query.asData() : query;
  }

  /** With {@code --delay}, an append's operand is a list of the milliseconds and of the items. */
  private static @Nullable Value withDelay(QueryLine line, @Nullable Value items) {
    String delay = line.value(Option.DELAY);
    return delay == null
        ? items
        : Value.list(Value.of(Durations.parse(delay).toMillis()), requireNonNull(items));
  }

  /** Returns what an operator works with, where options and suboptions may have a say. */
  private static @Nullable Value operand(QueryLine line, Operator operator, Value[] words) {
    String fallback = line.value(Option.DEFAULT);
    if (fallback != null) {
      return line.has(Option.JSON) ? jsonOrText(fallback) : Value.of(fallback);
    }
    return switch (operator) {
      case APPEND_JSON -> items(words);
      case TRIM -> Value.of(QueryLine.wholeNumber("--trim", words[0].asString()));
      case MOVE, COPY -> target(operator.syntax(), line.arguments().operands());
      case SLICE -> range(line.arguments().operands());
      case TREE -> depth(line);
      case HISTORY -> HistoryOperators.listingOperand(line.arguments());
      case REVERT -> Whens.toValue(When.parse(words[0].asString()));
      default -> operand(operator.encodedAs(), words);
    };
  }

  /** Returns what an operator works with, given the words after it. */
  static @Nullable Value operand(Operator operator, Value[] words) {
    Syntax syntax = operator.syntax();
    if (words.length > syntax.mostWords) {
      throw LoamException.invalid("too many words; write " + syntax.usage());
    } else if (words.length < syntax.fewestWords && !operator.takesList()) {
      throw Arguments.lacksWord(syntax);
    }
    return switch (operator) {
      case ASSIGN -> words.length == 1 ? words[0] : Packed.list(words);
      case EXPIRE, EXPORT -> null;
      case SET -> JsonReader.parse(Packed.content(words[0]));
      case INCREMENT -> words.length == 0 ? Value.of(1) : words[0];
      case POLICY ->
          words.length == 0
              ? null
              : Policy.fromValue(JsonReader.parse(Packed.content(words[0]))).toValue();
      default -> operator.takesList() ? Packed.list(words) : words.length == 0 ? null : words[0];
    };
  }

  private static void checkExportFormat(Value format) {
    if (format.asString().equals("yaml") || RowsQuery.FORMATS.contains(format.asString())) {
      throw Query.needsShell("--export " + format.asString());
    } else if (!format.asString().equals("json")) {
      throw LoamException.invalid(
          "cannot export as " + format + "; write json, yaml, csv, tsv, jsonl or env");
    }
  }

  /** Returns the list of the JSON values that the words spell. */
  private static Value items(Value[] words) {
    Value[] items = new Value[words.length];
    for (int i = 0; i < items.length; i++) {
      items[i] = JsonReader.parse(Packed.content(words[i]));
    }
    return Packed.list(items);
  }

  /** Returns the list of a target's names. */
  private static Value target(Syntax syntax, List<String> words) {
    List<String> names = new ArrayList<>();
    for (String word : words) {
      names.add(QueryLine.targetName(syntax, word));
    }
    return Key.of(names).toValue();
  }

  /** Returns the list of a slice's two indexes. */
  private static Value range(List<String> words) {
    long from = ListSlice.index("--slice", words.get(0));
    long to = words.size() == 1 ? Long.MAX_VALUE : ListSlice.index("--slice", words.get(1));
    return Value.list(Value.of(from), Value.of(to));
  }

  /** Returns the number of levels to draw, or null for all. */
  private static @Nullable Value depth(QueryLine line) {
    long depth = line.arguments().wholeNumber("--depth", -1);
    if (depth >= 0 && line.has(Option.JSON)) {
      throw LoamException.invalid("--depth does not go with --json, which prints the exact value");
    }
    return depth < 0 ? null : Value.of(depth);
  }

  /** Returns the value that a word spells as JSON, or else the word as a string. */
  private static Value jsonOrText(String word) {
    try {
      return JsonReader.parse(Utf8.encode(word));
    } catch (LoamException notJson) {
      return Value.of(word);
    }
  }
}
