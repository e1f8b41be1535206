package dev.loam.internal.commands.query;

import dev.loam.Key;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The words that end a path and say what to do there. Their order is part of the encoding. */
public enum Operator {
  /** Stands for no operator at all. */
  PRINT("", "", "", 0, 0),
  ASSIGN("=", "", "WORD...", 1, Integer.MAX_VALUE),
  APPEND("+", "", "WORD...", 1, Integer.MAX_VALUE),
  REMOVE("-", "", "WORD...", 1, Integer.MAX_VALUE),
  SEARCH("@", "", "WORD", 1, 1),
  KEYS("--keys", "-k", "", 0, 0),
  EDIT("--edit", "-e", "", 0, 0),
  SET("--set", "-s", "JSON", 1, 1),
  DELETE("--del", "-d", "", 0, 0),
  POP("--pop", "-p", "", 0, 0),

  // Apocrypha's listener knows none from here on.
  GET("--get", "", "", 0, 0),
  INCREMENT("--incr", "", "[N]", 0, 1),
  STAT("--stat", "", "", 0, 0),
  TREE("--tree", "", "", 0, 0),
  EXPIRE("--expire", "", "D|never", 1, 1),
  POLICY("--policy", "", "[JSON]", 0, 1),
  EXPORT("--export", "", "[json|yaml]", 0, 1),

  // From here on they need the shell: its streams, its files or its terminal.
  PUT("--put", "", "", 0, 0),
  EDITOR("--editor", "", "", 0, 0),
  IMPORT("--import", "", "FILE [--format FORMAT] [--append]", 1, 4),
  WATCH("--watch", "", "[--after REVISION] [--count N]", 0, 4),
  PUBLISH("--publish", "", "TEXT", 1, 1),
  LISTEN("--listen", "", "[--after REVISION] [--count N]", 0, 4),
  SUBSCRIBE("--subscribe", "", "URL", 1, 1),
  UNSUBSCRIBE("--unsubscribe", "", "URL", 1, 1),
  SUBSCRIBERS("--subscribers", "", "", 0, 0),
  DELIVERIES("--deliveries", "", "", 0, 0),
  TOKEN_CREATE("--token-create", "", "[--read-only]", 0, 1),
  TOKENS("--tokens", "", "", 0, 0),
  TOKEN_REVOKE("--token-revoke", "", "ID", 1, 1),
  BATCH("--batch", "", "", 0, 0),
  TXN("--txn", "", "", 0, 0),
  SHELL("--shell", "", "", 0, 0),
  CHECK("--check", "", "", 0, 0),
  COMPACT("--compact", "", "", 0, 0),
  BACKUP("--backup", "", "DIR", 1, 1),
  SALVAGE("--salvage", "", "DIR", 1, 1),
  COMPLETE("--complete", "", "-- WORD... PREFIX", 1, Integer.MAX_VALUE),
  HELP("--help", "-h", "", 0, 0),
  VERSION("--version", "", "", 0, 0),

  // The script verbs read their own arguments.
  ONCE("--once", "", "-- COMMAND...", 0, Integer.MAX_VALUE),
  EVERY("--every", "", "D -- COMMAND...", 0, Integer.MAX_VALUE),
  CACHE("--cache", "", "D|forever -- COMMAND...", 0, Integer.MAX_VALUE),
  LOCK("--lock", "", "-- COMMAND...", 0, Integer.MAX_VALUE),
  CLAIM("--claim", "", "-- COMMAND...", 0, Integer.MAX_VALUE);

  /** The long options that belong to an operator, and so stand after it. */
  public static final List<String> SUBOPTIONS =
      List.of(
          "--format",
          "--after",
          "--count",
          "--read-only",
          "--wait",
          "--no-wait",
          "--timeout",
          "--lease",
          "--result",
          "--at-most-once",
          "--attempts",
          "--drain",
          "--jobs");

  private static final Operator[] ALL = values();

  private final String spelling;
  private final String shortSpelling;
  private final String parameters;
  final int fewestWords;
  final int mostWords;

  Operator(
      String spelling, String shortSpelling, String parameters, int fewestWords, int mostWords) {
    this.spelling = spelling;
    this.shortSpelling = shortSpelling;
    this.parameters = parameters;
    this.fewestWords = fewestWords;
    this.mostWords = mostWords;
  }

  /** Returns the operator that a word spells. */
  public static @Nullable Operator spelled(String word) {
    if (word.isEmpty() || !mayStartWith(word.charAt(0))) {
      return null;
    }
    for (Operator operator : ALL) {
      if (word.equals(operator.spelling) || word.equals(operator.shortSpelling)) {
        return operator;
      }
    }
    return null;
  }

  /** Returns whether any operator starts with this character, which rules out most names. */
  static boolean mayStartWith(int character) {
    return character == '-' || character == '=' || character == '+' || character == '@';
  }

  public String spelling() {
    return spelling;
  }

  /** Returns the operator as the manual shows it, such as {@code --set JSON}. */
  public String usage() {
    return parameters.isEmpty() ? spelling : spelling + " " + parameters;
  }

  /** Returns whether the operator is one of the script verbs, which run a command. */
  public boolean isVerb() {
    return compareTo(ONCE) >= 0;
  }

  /** Returns whether a {@link Query} can carry the operator out without the shell. */
  public boolean isQuery() {
    return compareTo(PUT) < 0;
  }

  boolean isApocryphas() {
    return compareTo(POP) <= 0;
  }

  /** Returns whether the words after it are a user's data, which may come from standard input. */
  boolean takesData() {
    return isBetween(ASSIGN, SEARCH) || this == SET || this == PUBLISH;
  }

  /** Returns whether it writes a value, which can be given a lifetime. */
  boolean stores() {
    return this == ASSIGN || this == APPEND || this == SET || this == INCREMENT || this == PUT;
  }

  /** Returns whether it only reads values or names, and no metadata. */
  boolean showsValues() {
    return switch (this) {
      case PRINT, SEARCH, KEYS, EDIT, GET, TREE, EXPORT -> true;
      default -> false;
    };
  }

  /** Returns whether, with so many words after it, it looks at its path and changes nothing. */
  public boolean onlyReads(int argumentCount) {
    return switch (this) {
      case STAT, WATCH, LISTEN, SUBSCRIBERS, DELIVERIES, TOKENS -> true;
      case POLICY -> argumentCount == 0;
      default -> showsValues();
    };
  }

  /** Returns whether the word is one of the flags that its usage shows. */
  public boolean hasFlag(String word) {
    return parameters.contains("[" + word + "]");
  }

  /** Returns whether it changes the node at the path. */
  boolean changesNode() {
    return stores() || this == REMOVE || this == DELETE || this == POP || this == EXPIRE;
  }

  /** Returns whether the operator can follow this path, which may be an empty one. */
  public boolean suits(Key path) {
    return path.isRoot() ? !needsPath() : !refusesPath();
  }

  boolean needsPath() {
    return changesNode() || isVerb() || isBetween(PUBLISH, SUBSCRIBERS);
  }

  boolean refusesPath() {
    return isBetween(BATCH, COMPLETE);
  }

  private boolean isBetween(Operator first, Operator last) {
    return compareTo(first) >= 0 && compareTo(last) <= 0;
  }
}
