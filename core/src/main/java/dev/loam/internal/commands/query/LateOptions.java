package dev.loam.internal.commands.query;

import java.util.ArrayList;
import java.util.List;

/**
 * Finds the long options that follow a read's operator, as in {@code pkgs --keys --json}. After a
 * write they are values or slips, and are left alone.
 */
final class LateOptions {
  private LateOptions() {}

  /** Takes them out of an operator's arguments, and returns them with their values. */
  static List<String> takeFrom(List<String> arguments, Syntax syntax) {
    List<String> options = new ArrayList<>();
    List<String> others = new ArrayList<>();
    // The word to search for may look like anything.
    int dataWords = syntax.has(Syntax.Trait.TAKES_DATA) ? syntax.fewestWords : 0;
    dataWords += dataWords > 0 && arguments.get(0).equals("--") ? 1 : 0;
    for (int at = 0; at < arguments.size(); at++) {
      String word = arguments.get(at);
      int equals = word.indexOf('=');
      String parameter = syntax.parameterOf(equals < 0 ? word : word.substring(0, equals));
      boolean mayBeOption = at >= dataWords && parameter == null && word.startsWith("--");
      Option option = mayBeOption ? Option.spelled(word) : null;
      List<String> into = option == null ? others : options;
      into.add(word);
      boolean takesValue =
          option == null ? parameter != null && !parameter.isEmpty() : option.takesValue();
      if (takesValue && equals < 0 && at + 1 < arguments.size()) {
        into.add(arguments.get(++at));
      }
    }
    if (!syntax.onlyReads(others.size())) {
      return List.of();
    }
    arguments.clear();
    arguments.addAll(others);
    return options;
  }
}
