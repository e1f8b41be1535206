package dev.loam.internal.backend;

import org.jspecify.annotations.Nullable;

/** Takes a command's outcome, once, on any thread. It must be quick and must not throw. */
public interface Reply<R> {
  /** Takes the result, or else the failure: a LoamException, or a brief read's postponement. */
  void complete(@Nullable R result, @Nullable RuntimeException failure);

  /**
   * Is told, before {@link #complete}, the estimated heap that a replicated write has taken. Such a
   * write must run alike on every node, so it cannot ask one node's budget first.
   */
  default void countMemory(long bytes) {}
}
