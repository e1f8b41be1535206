package dev.loam.cli;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.query.QueryLine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The words after an operator that has options of its own.
 *
 * @param values the value of each option that was given, which is empty for a flag
 * @param others the words that are no such option or value
 */
record Suboptions(Map<String, String> values, List<String> others) {
  /** Sorts a line's arguments, and refuses any but these options and this many other words. */
  static Suboptions of(QueryLine line, int otherCount, String... names) {
    Suboptions found = new Suboptions(new HashMap<>(), new ArrayList<>());
    List<String> words = line.arguments();
    for (int at = 0; at < words.size(); at++) {
      String[] nameAndValue = words.get(at).split("=", 2);
      boolean isKnown = List.of(names).contains(nameAndValue[0]);
      boolean isFlag = line.operator().hasFlag(nameAndValue[0]);
      if (isKnown && isFlag && nameAndValue.length == 1) {
        found.values.put(nameAndValue[0], "");
      } else if (isKnown && !isFlag && (nameAndValue.length == 2 || at + 1 < words.size())) {
        found.values.put(
            nameAndValue[0], nameAndValue.length == 2 ? nameAndValue[1] : words.get(++at));
      } else if (found.others.size() < otherCount && !words.get(at).startsWith("--")) {
        found.others.add(words.get(at));
      } else {
        throw misused(line, Value.of(words.get(at)) + " does not fit here");
      }
    }
    if (found.others.size() < otherCount) {
      throw misused(line, "a word is missing");
    }
    return found;
  }

  long number(String name, long ifAbsent) {
    String word = values.get(name);
    return word == null ? ifAbsent : QueryLine.wholeNumber(name, word);
  }

  private static LoamException misused(QueryLine line, String cause) {
    return LoamException.invalid(cause + "; write " + line.operator().usage());
  }
}
