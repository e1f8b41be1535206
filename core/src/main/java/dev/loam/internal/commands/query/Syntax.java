package dev.loam.internal.commands.query;

import dev.loam.Key;
import org.jspecify.annotations.Nullable;

/**
 * How an operator is written, and what it goes with. Its usage, such as {@code --import FILE
 * [--format FORMAT] [--append]}, is both what the help shows and what {@link Arguments} accepts:
 * the spelling, the required operands, any optional ones in brackets, and then each suboption in
 * brackets. Three dots allow any number of words.
 */
public final class Syntax {
  /** What an operator does. This decides whether it needs a path, and which options suit it. */
  public enum Category {
    /** Reads values or names, which {@code --stale} may take from one node's own copy. */
    SHOW,
    /** Reads something else, such as metadata or changes. */
    INSPECT,
    /** Writes a value, which can be given a lifetime. */
    STORE,
    /** Changes the node at the path in another way. */
    CHANGE,
    /** Shows a setting or, if a word follows, changes it. */
    SETTING,
    /** Runs the command that follows {@code --}. The manual calls these operators verbs. */
    RUN,
    /** Does anything else, with or without a path, and takes no lifetime or condition. */
    OTHER,
    /** Takes no path. */
    WHOLE_STORE
  }

  /** What else can be true of an operator. */
  public enum Trait {
    /** The words after it are a user's data, which may also come from standard input. */
    TAKES_DATA,
    /** It needs a path, although its category does not. */
    NEEDS_PATH,
    /** It prints a result, although it writes. */
    PRINTS,
    /** It reads nothing but values, so {@code --at} suits it, although it shows none. */
    USES_VALUES,
    /** It counts as a use of an {@code idle} node, and so puts that node's end off. */
    RENEWS,
    /** Apocrypha's listener knows it too. There, every other operator is a name. */
    APOCRYPHA
  }

  private final String usage;
  private final String spelling;
  private final String shortSpelling;
  private final Category category;
  private final Trait[] traits;

  /** The number of operands that must follow. */
  final int fewestWords;

  /** The number of words that may follow, with suboptions and their values. */
  final int mostWords;

  public Syntax(String usage, String shortSpelling, Category category, Trait... traits) {
    int space = usage.indexOf(' ');
    this.usage = usage;
    this.spelling = space < 0 ? usage : usage.substring(0, space);
    this.shortSpelling = shortSpelling;
    this.category = category;
    this.traits = traits;
    this.fewestWords = space < 0 ? 0 : wordsBefore(usage.indexOf(" ["));
    this.mostWords = space < 0 ? 0 : usage.contains("...") ? Integer.MAX_VALUE : wordsBefore(-1);
  }

  /** Counts the usage's words between the spelling and an index, or its end for -1. */
  private int wordsBefore(int index) {
    int count = 0;
    for (int at = usage.indexOf(' '); at >= 0 && at != index; at = usage.indexOf(' ', at + 1)) {
      // A lone -- only sets a command apart.
      count += usage.startsWith(" -- ", at) ? 0 : 1;
    }
    return count;
  }

  public String usage() {
    return usage;
  }

  public String spelling() {
    return spelling;
  }

  /** Returns a spelling such as {@code -k}, or the empty string. */
  public String shortSpelling() {
    return shortSpelling;
  }

  public boolean is(Category wanted) {
    return category == wanted;
  }

  public boolean has(Trait wanted) {
    for (Trait trait : traits) {
      if (trait == wanted) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether, with so many words after it, it looks at its path and changes nothing. */
  public boolean onlyReads(int wordCount) {
    return is(Category.SHOW) || is(Category.INSPECT) || (is(Category.SETTING) && wordCount == 0);
  }

  boolean changesNode() {
    return is(Category.STORE) || is(Category.CHANGE);
  }

  /** Returns whether the operator can follow this path, which may be an empty one. */
  public boolean suits(Key path) {
    return path.isRoot() ? !needsPath() : !is(Category.WHOLE_STORE);
  }

  boolean needsPath() {
    return changesNode() || is(Category.RUN) || has(Trait.NEEDS_PATH);
  }

  boolean hasSuboptions() {
    return usage.contains(" [--");
  }

  /** Returns how many operands may stand among the suboptions. */
  int mostOperands() {
    return wordsBefore(usage.indexOf(" [--"));
  }

  /**
   * Returns the placeholder for a suboption's value, such as {@code N} for {@code --count}. It is
   * empty for a flag, and null if the operator has no such suboption.
   */
  public @Nullable String parameterOf(String suboption) {
    for (int at = usage.indexOf("[--"); at >= 0; at = usage.indexOf("[--", at + 1)) {
      String[] nameAndParameter = usage.substring(at + 1, usage.indexOf(']', at)).split(" ", 2);
      if (nameAndParameter[0].equals(suboption)) {
        return nameAndParameter.length == 2 ? nameAndParameter[1] : "";
      }
    }
    return null;
  }
}
