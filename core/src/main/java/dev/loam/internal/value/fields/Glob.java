package dev.loam.internal.value.fields;

import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Utf8;

/**
 * A pattern as a shell has it, for UTF-8: {@code *}, {@code ?}, {@code [a-z]}, {@code [!a-z]}, and
 * a backslash before a character that is to stand for itself. Only the last star is ever tried
 * again, so a match takes at most the text's length times the pattern's.
 */
public final class Glob {
  private static final int LONGEST_BYTES = 1024;
  private static final int NO_MATCH = -1;

  private final byte[] pattern;

  public Glob(String text) {
    pattern = Utf8.encode(text);
    if (pattern.length > LONGEST_BYTES) {
      throw Limits.exceeded("a pattern of " + pattern.length + " bytes", "1 KiB");
    }
  }

  public boolean matches(byte[] text, int from, int to) {
    int place = 0;
    int afterStar = NO_MATCH;
    int starEnd = from;
    for (int at = from; at < to; ) {
      if (place < pattern.length && pattern[place] == '*') {
        afterStar = ++place;
        starEnd = at;
        continue;
      }
      place = place == pattern.length ? NO_MATCH : pass(place, character(text, at));
      if (place != NO_MATCH) {
        at += width(text[at]);
      } else if (afterStar == NO_MATCH) {
        return false;
      } else {
        starEnd += width(text[starEnd]);
        at = starEnd;
        place = afterStar;
      }
    }
    while (place < pattern.length && pattern[place] == '*') {
      place++;
    }
    return place == pattern.length;
  }

  /** Returns the place after the part of the pattern that starts here, if it takes a character. */
  private int pass(int place, long character) {
    int close = pattern[place] == '[' ? closeOfSet(place) : NO_MATCH;
    if (close != NO_MATCH) {
      boolean isNegated = isNegation(place + 1);
      return isInSet(place + (isNegated ? 2 : 1), close, character) != isNegated
          ? close + 1
          : NO_MATCH;
    }
    int literal = pastEscape(place);
    return pattern[place] == '?' || character(pattern, literal) == character
        ? literal + width(pattern[literal])
        : NO_MATCH;
  }

  private boolean isNegation(int place) {
    return place < pattern.length && (pattern[place] == '!' || pattern[place] == '^');
  }

  /** A bracket that is never closed stands for itself, and so does a ] that comes first. */
  private int closeOfSet(int open) {
    int first = open + (isNegation(open + 1) ? 2 : 1);
    for (int place = first; place < pattern.length; place = pastEscape(place) + 1) {
      if (pattern[place] == ']' && place > first) {
        return place;
      }
    }
    return NO_MATCH;
  }

  private boolean isInSet(int from, int close, long character) {
    for (int place = from; place < close; ) {
      int low = pastEscape(place);
      int next = low + width(pattern[low]);
      int high = pattern[next] == '-' && next + 1 < close ? pastEscape(next + 1) : low;
      if (character(pattern, low) <= character && character <= character(pattern, high)) {
        return true;
      }
      place = high + width(pattern[high]);
    }
    return false;
  }

  private int pastEscape(int place) {
    return pattern[place] == '\\' && place + 1 < pattern.length ? place + 1 : place;
  }

  /** Returns a character's bytes as one number. Such numbers are in the order of code points. */
  private static long character(byte[] text, int at) {
    long character = 0;
    for (int i = 0; i < width(text[at]); i++) {
      character = character << 8 | (text[at + i] & 0xFF);
    }
    return character;
  }

  private static int width(byte first) {
    return first >= 0 ? 1 : Integer.numberOfLeadingZeros(~first & 0xFF) - 24;
  }
}
