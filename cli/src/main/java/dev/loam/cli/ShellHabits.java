package dev.loam.cli;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.query.Operator;
import dev.loam.internal.commands.query.Option;
import dev.loam.internal.commands.tree.Reads;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What people type in {@code --shell} out of habit: {@code exit}, {@code help}, or a whole command
 * that they have pasted. A top-level key of the same name comes first.
 */
final class ShellHabits {
  private static final List<String> LEAVING = List.of("exit", "quit");
  private static final List<String> ASKING = List.of("help", "?");
  private static final List<String> COMMANDS = List.of("loam", "loamc", "bin/loam");

  private ShellHabits() {}

  /** Returns the words of the query that was meant, or null if the user means to leave. */
  static @Nullable List<String> meaning(List<String> words, Backend backend) {
    if (!mayBeHabit(words) || isKey(words, backend)) {
      return words;
    } else if (isOneOf(LEAVING, words)) {
      return null;
    }
    return isOneOf(ASKING, words)
        ? List.of(Operator.HELP.spelling())
        : words.subList(commandLength(words), words.size());
  }

  /** Returns whether the meaning of the words depends on what is stored. */
  static boolean mayBeHabit(List<String> words) {
    return isOneOf(LEAVING, words) || isOneOf(ASKING, words) || commandLength(words) > 0;
  }

  private static boolean isOneOf(List<String> choices, List<String> words) {
    return words.size() == 1 && choices.contains(words.get(0).toLowerCase(Locale.ROOT));
  }

  /** Counts the words of a pasted command's name, and of the prompt that the manual shows. */
  private static int commandLength(List<String> words) {
    int length = !words.isEmpty() && words.get(0).equals("$") ? 2 : 1;
    if (words.size() <= length || !COMMANDS.contains(words.get(length - 1))) {
      return 0;
    }
    // In `loam = 1` the first word can only be a name.
    Operator next = Operator.spelled(words.get(length));
    boolean isName =
        next != null && !next.suits(Key.root()) && Option.spelled(words.get(length)) == null;
    return isName ? 0 : length;
  }

  private static boolean isKey(List<String> words, Backend backend) {
    try {
      return backend.execute(new Reads.Exists(Key.of(words.get(0))));
    } catch (LoamException failure) {
      // A store that does not answer keeps nobody in the shell, but no write rests on a guess.
      if (words.size() == 1 || failure.kind() == LoamException.Kind.DENIED) {
        return false;
      }
      throw failure;
    }
  }
}
