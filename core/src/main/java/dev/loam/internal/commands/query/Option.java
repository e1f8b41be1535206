package dev.loam.internal.commands.query;

import org.jspecify.annotations.Nullable;

/**
 * The words that may stand in front of a path. An option's code is the number of its bit in an
 * encoded query, so it never changes and is below 31. Their order means nothing.
 */
public enum Option {
  CONTEXT(0, "--context", "-c", ""),
  STRICT(1, "--strict", "-s", ""),
  TIME(2, "--time", "-t", ""),
  JSON(3, "--json", "", ""),
  NUL(4, "--null", "-0", ""),
  RECURSIVE(5, "--recursive", "-r", ""),
  TTL(6, "--ttl", "", "D"),
  IDLE(7, "--idle", "", "D"),
  DELAY(22, "--delay", "", "D"),
  IF_REVISION(8, "--if-revision", "", "N"),
  IF_ABSENT(9, "--if-absent", "", ""),
  STDIN(10, "--stdin", "", ""),
  STALE(11, "--stale", "", ""),
  DEFAULT(16, "--default", "", "WORD"),
  AT(20, "--at", "", "WHEN"),
  FORCE(26, "--force", "", ""),
  VERBOSE(27, "--verbose", "", ""),
  STORE(12, "--store", "", "DIR"),
  SERVER(13, "--server", "", "URL"),
  TOKEN_FILE(14, "--token-file", "", "FILE"),
  CA_FILE(15, "--ca-file", "", "FILE");

  private static final Option[] ALL = values();

  private final int code;
  private final String spelling;
  private final String shortSpelling;
  private final String parameter;

  Option(int code, String spelling, String shortSpelling, String parameter) {
    this.code = code;
    this.spelling = spelling;
    this.shortSpelling = shortSpelling;
    this.parameter = parameter;
  }

  /** Returns the option that a word spells, as {@code --ttl} and {@code --ttl=5m} both do. */
  public static @Nullable Option spelled(String word) {
    if (!word.startsWith("-")) {
      return null;
    }
    int equals = word.indexOf('=');
    for (Option option : ALL) {
      if (word.equals(option.spelling)
          || word.equals(option.shortSpelling)
          || (option.takesValue()
              && equals == option.spelling.length()
              && word.startsWith(option.spelling))) {
        return option;
      }
    }
    return null;
  }

  public String spelling() {
    return spelling;
  }

  /** Returns a spelling such as {@code -c}, or the empty string. */
  public String shortSpelling() {
    return shortSpelling;
  }

  public boolean takesValue() {
    return !parameter.isEmpty();
  }

  /** Returns the option as the manual shows it, such as {@code --ttl D}. */
  public String usage() {
    return takesValue() ? spelling + " " + parameter : spelling;
  }

  /** Returns whether the option says where the store is, rather than what to do there. */
  public boolean locatesStore() {
    return this == STORE || this == SERVER || this == TOKEN_FILE || this == CA_FILE;
  }

  /** Returns whether Apocrypha's listener knows it too. There, every other option is a name. */
  boolean isApocryphas() {
    return this == CONTEXT || this == STRICT || this == TIME;
  }

  int bit() {
    return 1 << code;
  }
}
