package dev.loam.internal.backend;

import org.jspecify.annotations.Nullable;

/** Takes a command's outcome, once, on any thread. It must be quick and must not throw. */
public interface Reply<R> {
  /** Takes the result, or else the failure: a LoamException, or a brief read's postponement. */
  void complete(@Nullable R result, @Nullable RuntimeException failure);
}
