package dev.loam.internal.commands.query;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The operators that a line may use: those of a query, and any that its reader adds. */
public final class Vocabulary {
  /** What a server and the library understand. */
  public static final Vocabulary QUERIES = new Vocabulary();

  private final List<OperatorWord> operators = new ArrayList<>();

  public Vocabulary(OperatorWord... added) {
    for (Operator operator : Operator.values()) {
      if (!operator.syntax().spelling().isEmpty()) {
        operators.add(operator);
      }
    }
    Collections.addAll(operators, added);
  }

  public List<OperatorWord> operators() {
    return List.copyOf(operators);
  }

  /** Returns the operator that a word spells. */
  public @Nullable OperatorWord spelled(String word) {
    if (word.isEmpty() || !mayStartOperator(word.charAt(0))) {
      return null;
    }
    for (int i = 0; i < operators.size(); i++) {
      Syntax syntax = operators.get(i).syntax();
      if (word.equals(syntax.spelling()) || word.equals(syntax.shortSpelling())) {
        return operators.get(i);
      }
    }
    return null;
  }

  /** Returns whether any operator starts with this character, which rules out most names. */
  static boolean mayStartOperator(int character) {
    return character == '-' || character == '=' || character == '+' || character == '@';
  }

  /** Returns the operators that have a suboption. */
  List<Syntax> ownersOf(String suboption) {
    List<Syntax> owners = new ArrayList<>();
    for (OperatorWord operator : operators) {
      if (operator.syntax().parameterOf(suboption) != null) {
        owners.add(operator.syntax());
      }
    }
    return owners;
  }
}
