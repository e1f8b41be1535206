package dev.loam.internal.commands.query;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.query.Syntax.Category;
import dev.loam.internal.commands.query.Syntax.Trait;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The words after an operator, sorted by its {@link Syntax} into operands, suboptions and, for a
 * verb, a command. What a word means, such as a duration, is left to whoever asks for it.
 */
public final class Arguments {
  private final Syntax syntax;
  private final boolean isLed;
  private List<String> operands;
  private List<String> command = List.of();

  /** The value of each suboption that was given. It is null for a flag, or if it is missing. */
  private Map<String, @Nullable String> suboptions = Map.of();

  /** The names and values of the suboptions that have one, in turn, for those that may repeat. */
  private List<String> namesAndValues = List.of();

  /**
   * What is wrong with a verb's words. It waits so that a bad value before it is reported first.
   */
  private @Nullable LoamException verbRefusal;

  /** Refuses too few or too many words. Until {@link #sort}, each of them counts as an operand. */
  Arguments(Syntax syntax, List<String> words, boolean hasStdinOption) {
    // A lone "--" is a value like any other, so that `loam a = "$x"` stores it.
    this.isLed = !syntax.is(Category.RUN) && words.size() > 1 && words.get(0).equals("--");
    this.syntax = syntax;
    this.operands = List.copyOf(isLed ? words.subList(1, words.size()) : words);
    if (syntax.has(Trait.TAKES_DATA) && !isLed && operands.size() > 1) {
      refuseOptionsAmongValues();
    }
    if (hasStdinOption && syntax.has(Trait.TAKES_DATA)) {
      refuseMoreThan(0, "with --stdin, no word follows ", syntax.spelling());
    } else if (!syntax.is(Category.RUN)) {
      refuseMoreThan(syntax.mostWords, "write ", syntax.usage());
      if (operands.size() < syntax.fewestWords) {
        throw lacksWord(syntax);
      }
    }
  }

  /** Returns whether {@code --} stands before the values. */
  boolean isLed() {
    return isLed;
  }

  /** Returns the words that are no suboption, no suboption's value and no part of a command. */
  public List<String> operands() {
    return operands;
  }

  /** Returns a verb's operand, and refuses a line that lacks it by saying what is wanted. */
  public String operand(String wanted) {
    if (operands.isEmpty()) {
      throw needs(syntax.spelling(), wanted);
    }
    return operands.get(0);
  }

  public boolean has(String suboption) {
    return suboptions.containsKey(suboption);
  }

  /** Returns a suboption's value, or null if it was not given. A refusal says what is wanted. */
  public @Nullable String value(String suboption, String wanted) {
    String value = suboptions.get(suboption);
    if (value == null && has(suboption)) {
      throw needs(suboption, wanted);
    }
    return value;
  }

  /** Returns each value that a suboption was given, in order. */
  public List<String> values(String suboption) {
    List<String> values = new ArrayList<>();
    for (int at = 0; at < namesAndValues.size(); at += 2) {
      if (namesAndValues.get(at).equals(suboption)) {
        values.add(namesAndValues.get(at + 1));
      }
    }
    return values;
  }

  public long wholeNumber(String suboption, long ifAbsent) {
    String word = value(suboption, "a whole number");
    return word == null ? ifAbsent : QueryLine.wholeNumber(suboption, word);
  }

  /** Returns a verb's command, and refuses a line that has none or has a word out of place. */
  public List<String> command() {
    if (verbRefusal != null) {
      throw verbRefusal;
    } else if (command.isEmpty()) {
      throw LoamException.invalid("there is no command; end the line with -- COMMAND [ARG...]");
    }
    return command;
  }

  public static LoamException needs(String word, String wanted) {
    return LoamException.invalid(word + " needs " + wanted);
  }

  static LoamException lacksWord(Syntax syntax) {
    return LoamException.invalid(
        "a word is missing after " + syntax.spelling() + "; write " + syntax.usage());
  }

  /** Takes the suboptions and the command out of the operands. */
  void sort(Vocabulary vocabulary) {
    if (syntax.is(Category.RUN)) {
      int end = operands.contains("--") ? operands.indexOf("--") : operands.size();
      command = operands.subList(Math.min(end + 1, operands.size()), operands.size());
      try {
        readSuboptions(operands.subList(0, end), vocabulary);
      } catch (LoamException refusal) {
        verbRefusal = refusal;
      }
    } else if (syntax.hasSuboptions()) {
      readSuboptions(operands, vocabulary);
      if (operands.size() < syntax.fewestWords) {
        throw LoamException.invalid("a word is missing; write " + syntax.usage());
      }
    }
  }

  private void readSuboptions(List<String> words, Vocabulary vocabulary) {
    boolean isVerb = syntax.is(Category.RUN);
    operands = new ArrayList<>();
    suboptions = new HashMap<>();
    namesAndValues = new ArrayList<>();
    for (int at = 0; at < words.size(); at++) {
      String word = words.get(at);
      String[] nameAndValue = word.split("=", 2);
      String name = nameAndValue[0];
      String parameter = syntax.parameterOf(name);
      boolean hasOwnValue = nameAndValue.length == 2;
      if (parameter == null) {
        if (word.startsWith("--") || operands.size() == syntax.mostOperands()) {
          throw isVerb ? notOfThisVerb(word, vocabulary.ownersOf(name)) : misfit(word);
        }
        operands.add(word);
      } else if (isVerb && has(name)) {
        throw LoamException.invalid(name + " is given twice; give it once");
      } else if (parameter.isEmpty() && hasOwnValue) {
        throw isVerb
            ? LoamException.invalid(name + " takes no value; leave out the = and what follows it")
            : misfit(word);
      } else if (hasOwnValue || (!parameter.isEmpty() && at + 1 < words.size())) {
        String value = hasOwnValue ? nameAndValue[1] : words.get(++at);
        suboptions.put(name, value);
        namesAndValues.add(name);
        namesAndValues.add(value);
      } else if (parameter.isEmpty() || isVerb) {
        suboptions.put(name, null);
      } else {
        throw misfit(word);
      }
    }
  }

  private void refuseOptionsAmongValues() {
    for (String word : operands) {
      if (word.startsWith("--") && ReservedWords.isRefusedAmongValues(word)) {
        throw LoamException.invalid(
            Value.of(word)
                + " stands among the values; options go before the path, or put -- before the"
                + " values to store it");
      }
    }
  }

  private void refuseMoreThan(int most, String remedy, String form) {
    if (operands.size() > most) {
      throw LoamException.invalid(
          Value.of(operands.get(most)) + " is one word too many; " + remedy + form);
    }
  }

  private LoamException misfit(String word) {
    if (syntax.mostWords == 1) {
      String usage = syntax.usage();
      String flag = usage.substring(usage.indexOf('[') + 1, usage.indexOf(']'));
      return LoamException.invalid("only " + flag + " may follow " + syntax.spelling());
    }
    return LoamException.invalid(Value.of(word) + " does not fit here; write " + syntax.usage());
  }

  private static LoamException notOfThisVerb(String word, List<Syntax> owners) {
    return LoamException.invalid(
        owners.size() == 1 && owners.get(0).is(Category.RUN)
            ? word.split("=", 2)[0] + " goes with " + owners.get(0).spelling() + " only"
            : Value.of(word) + " is not one of its options; put -- before the command");
  }
}
