package dev.loam.internal.commands.query;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.tree.ListSlice;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Utf8;
import dev.loam.internal.value.json.JsonReader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the words of the operators whose operand is more than text. */
final class TypedOperands {
  private TypedOperands() {}

  /** Returns the list of the JSON values that the words spell. */
  static Value items(Value[] words) {
    Value[] items = new Value[words.length];
    for (int i = 0; i < items.length; i++) {
      items[i] = JsonReader.parse(Packed.content(words[i]));
    }
    return Packed.list(items);
  }

  /** Returns the list of a target's names. */
  static Value target(Syntax syntax, List<String> words) {
    List<String> names = new ArrayList<>();
    for (String word : words) {
      names.add(QueryLine.targetName(syntax, word));
    }
    return Key.of(names).toValue();
  }

  /** Returns the list of a slice's two indexes. */
  static Value range(List<String> words) {
    long from = ListSlice.index("--slice", words.get(0));
    long to = words.size() == 1 ? Long.MAX_VALUE : ListSlice.index("--slice", words.get(1));
    return Value.list(Value.of(from), Value.of(to));
  }

  /** Returns the number of levels to draw, or null for all. */
  static @Nullable Value depth(QueryLine line) {
    long depth = line.arguments().wholeNumber("--depth", -1);
    if (depth >= 0 && line.has(Option.JSON)) {
      throw LoamException.invalid("--depth does not go with --json, which prints the exact value");
    }
    return depth < 0 ? null : Value.of(depth);
  }

  /** Returns the value that a word spells as JSON, or else the word as a string. */
  static Value jsonOrText(String word) {
    try {
      return JsonReader.parse(Utf8.encode(word));
    } catch (LoamException notJson) {
      return Value.of(word);
    }
  }
}
