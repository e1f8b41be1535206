package dev.loam.internal.commands.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.value.Packed;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Parses a request to the Apocrypha listener, where any word that it does not know is a name. */
final class ApocryphaWords {
  private static final Value[] NO_WORDS = {};
  private static final int LONGEST_SPELLING = "--context".length();

  private ApocryphaWords() {}

  static Query parse(byte[][] given, Key root) {
    byte[][] words = withoutEmpty(given);
    int optionBits = Option.RECURSIVE.bit();
    int start = 0;
    for (Option option; start < words.length && (option = modifier(words[start])) != null; ) {
      optionBits |= option.bit();
      start++;
    }
    int end = start;
    Operator operator = Operator.PRINT;
    while (end < words.length && (operator = operator(words[end])) == Operator.PRINT) {
      end++;
    }
    Value[] values = end + 1 >= words.length ? NO_WORDS : new Value[words.length - end - 1];
    for (int i = 0; i < values.length; i++) {
      values[i] = Packed.string(words[end + 1 + i]);
    }
    if (values.length < operator.syntax().fewestWords) {
      throw Arguments.lacksWord(operator.syntax());
    } else if (start == end && operator.syntax().needsPath() && operator != Operator.SET) {
      throw QueryLine.lacksPath(operator.syntax());
    }
    return new Query(
        Query.Dialect.APOCRYPHA,
        root,
        optionBits,
        ReferencePath.of(root, words, start, end),
        operator,
        QueryBuilder.operand(operator, values),
        null,
        Query.UNCONDITIONAL);
  }

  private static byte[][] withoutEmpty(byte[][] words) {
    for (byte[] word : words) {
      if (word.length == 0) {
        return Arrays.stream(words).filter(kept -> kept.length > 0).toArray(byte[][]::new);
      }
    }
    return words;
  }

  private static @Nullable Option modifier(byte[] word) {
    if (word[0] != '-' || word.length > LONGEST_SPELLING) {
      return null;
    }
    Option option = Option.spelled(new String(word, UTF_8));
    return option != null && option.isApocryphas() ? option : null;
  }

  /** Returns the operator that the word spells, or {@link Operator#PRINT} for a name. */
  private static Operator operator(byte[] word) {
    if (!Vocabulary.mayStartOperator(word[0]) || word.length > LONGEST_SPELLING) {
      return Operator.PRINT;
    } else if (word.length == 1 && word[0] == '=') {
      return Operator.ASSIGN;
    }
    return Vocabulary.QUERIES.spelled(new String(word, UTF_8)) instanceof Operator operator
            && operator.syntax().has(Syntax.Trait.APOCRYPHA)
        ? operator
        : Operator.PRINT;
  }
}
