package dev.loam.internal.backend;

/** Logs failures that Loam does not expect, with the stack trace that a bug report needs. */
public final class Bugs {
  private Bugs() {}

  /** Logs a failure of some work, such as "a write". */
  public static void log(String work, Throwable failure) {
    System.getLogger("dev.loam")
        .log(System.Logger.Level.ERROR, work + " failed unexpectedly", failure);
  }

  /** Returns a failure in the form that a {@link Reply} takes, so that an error is answered too. */
  public static RuntimeException asException(Throwable failure) {
    return failure instanceof RuntimeException exception
        ? exception
        : new IllegalStateException(failure);
  }
}
