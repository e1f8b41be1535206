package dev.loam.internal.commands.query;

import org.jspecify.annotations.Nullable;

/** The words that may stand in front of a path. Their order is part of a query's encoding. */
public enum Option {
  CONTEXT("--context", "-c", ""),
  STRICT("--strict", "-s", ""),
  TIME("--time", "-t", ""),
  JSON("--json", "", ""),
  NUL("--null", "-0", ""),
  RECURSIVE("--recursive", "-r", ""),
  TTL("--ttl", "", "D"),
  IDLE("--idle", "", "D"),
  IF_REVISION("--if-revision", "", "N"),
  IF_ABSENT("--if-absent", "", ""),
  STDIN("--stdin", "", ""),
  STALE("--stale", "", ""),
  STORE("--store", "", "DIR"),
  SERVER("--server", "", "URL"),
  TOKEN_FILE("--token-file", "", "FILE"),
  CA_FILE("--ca-file", "", "FILE");

  private static final Option[] ALL = values();

  private final String spelling;
  private final String shortSpelling;
  private final String parameter;

  Option(String spelling, String shortSpelling, String parameter) {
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

  public boolean takesValue() {
    return !parameter.isEmpty();
  }

  /** Returns the option as the manual shows it, such as {@code --ttl D}. */
  public String usage() {
    return takesValue() ? spelling + " " + parameter : spelling;
  }

  /** Returns whether the option says where the store is, rather than what to do there. */
  public boolean locatesStore() {
    return compareTo(STORE) >= 0;
  }

  @SuppressWarnings("EnumOrdinal") // The order is the encoding.
  int bit() {
    return 1 << ordinal();
  }
}
