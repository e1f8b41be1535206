package dev.loam.cli.words;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.cli.environment.StoreLocation;
import dev.loam.cli.environment.Streams;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.query.Operator;
import dev.loam.internal.commands.query.OperatorWord;
import dev.loam.internal.commands.query.Option;
import dev.loam.internal.commands.query.QueryLine;
import dev.loam.internal.commands.tree.Reads;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Finds the words that can go on from a path: for the interactive shell, bash, zsh and fish. */
public final class Completion {
  private static final int MOST_NAMES = 1_000;

  private Completion() {}

  /**
   * Carries out {@code --complete -- WORD… PREFIX}. The words are only looked at: whatever they
   * would do on a command line of their own is never done.
   */
  public static void print(List<String> words, Map<String, String> environment, Streams streams)
      throws IOException {
    QueryLine before = ShellOperator.parse(words.subList(0, words.size() - 1));
    try (Backend backend = new StoreLocation(before, environment).openBriefly()) {
      for (String word : candidates(backend, before, words.get(words.size() - 1))) {
        streams.println(word);
      }
    }
  }

  /** Returns words with a prefix. It renews nothing, and is quick in an object of any size. */
  public static List<String> candidates(Backend backend, QueryLine before, String prefix) {
    if (before.operator() != Operator.PRINT) {
      return List.of();
    }
    Key key = before.key();
    List<String> words = new ArrayList<>();
    if (prefix.startsWith("-")) {
      for (Option option : key.isRoot() ? Option.values() : new Option[0]) {
        words.add(option.spelling());
      }
      for (OperatorWord operator : ShellOperator.VOCABULARY.operators()) {
        if (operator != ShellOperator.COMPLETE && operator.syntax().suits(key)) {
          words.add(operator.syntax().spelling());
        }
      }
      words.removeIf(word -> !word.startsWith(prefix));
      return words;
    }
    String mark = prefix.startsWith("!") ? "!" : "";
    String start = prefix.substring(mark.length());
    boolean isEscaped = start.startsWith("\\");
    for (String name : names(backend, key, isEscaped ? start.substring(1) : start)) {
      if (!name.isEmpty() && name.chars().noneMatch(Character::isISOControl)) {
        words.add(mark + (isEscaped ? "\\" + name : QueryLine.escaped(name)));
      }
    }
    return words;
  }

  private static List<String> names(Backend backend, Key key, String start) {
    Value following;
    try {
      following = backend.execute(new Reads.Keys(key, start, MOST_NAMES)).orElse(Value.list());
    } catch (LoamException refusal) {
      if (refusal.kind() == LoamException.Kind.WRONG_TYPE) {
        return List.of();
      }
      throw refusal;
    }
    List<String> names = new ArrayList<>();
    if (!start.isEmpty() && backend.execute(new Reads.Exists(key.child(start)))) {
      names.add(start);
    }
    for (Value name : following.asList()) {
      if (name.asString().startsWith(start)) {
        names.add(name.asString());
      }
    }
    return names;
  }
}
