package dev.loam.internal.backend;

import dev.loam.Value;
import org.jspecify.annotations.Nullable;

/** Takes a command's outcome, once, on any thread. It must be quick and must not throw. */
public interface Reply {
  /** Takes the result, or else the failure: a LoamException, or Postponed for a brief read. */
  void complete(@Nullable Value result, @Nullable RuntimeException failure);
}
