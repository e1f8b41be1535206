package dev.loam.internal.backend;

import dev.loam.Event;
import dev.loam.Watch;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Watch} that a server can read without waiting. Events are pulled, so a slow reader
 * causes no buffering.
 */
public interface Feed extends Watch {
  /** In place of a revision: only what is committed from now on. */
  long NOW = -1;

  /** Returns the next event, or null if there is none yet. */
  @Nullable Event pollNow();

  /** Sets what is called, on any thread, when there may be more events. It must be quick. */
  void onReady(Runnable listener);
}
