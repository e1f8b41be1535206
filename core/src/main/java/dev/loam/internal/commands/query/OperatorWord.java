package dev.loam.internal.commands.query;

/**
 * A word that ends a path and says what to do there: an {@link Operator}, or one of the shell's.
 */
public interface OperatorWord {
  Syntax syntax();
}
