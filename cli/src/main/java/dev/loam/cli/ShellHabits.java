package dev.loam.cli;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.cli.words.ShellOperator;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.query.ShellWords;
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

  private ShellHabits() {}

  /** Returns the words of the query that was meant, or null if the user means to leave. */
  static @Nullable List<String> meaning(List<String> words, Backend backend) {
    if (!mayBeHabit(words) || isKey(words, backend)) {
      return words;
    } else if (isOneOf(LEAVING, words)) {
      return null;
    }
    return isOneOf(ASKING, words)
        ? List.of(ShellOperator.HELP.syntax().spelling())
        : words.subList(commandLength(words), words.size());
  }

  /** Returns whether the meaning of the words depends on what is stored. */
  static boolean mayBeHabit(List<String> words) {
    return isOneOf(LEAVING, words) || isOneOf(ASKING, words) || commandLength(words) > 0;
  }

  private static boolean isOneOf(List<String> choices, List<String> words) {
    return words.size() == 1 && choices.contains(words.get(0).toLowerCase(Locale.ROOT));
  }

  private static int commandLength(List<String> words) {
    return ShellWords.commandLength(words, ShellOperator.VOCABULARY);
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
