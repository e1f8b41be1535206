package dev.loam.internal.backend;

import dev.loam.Event;
import dev.loam.Watch;
import java.util.function.LongPredicate;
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

  /**
   * Like {@link #pollNow()}, but before it decodes commits in this process it asks whether they may
   * take so many bytes of heap. If not, it returns null and stays in front of them.
   */
  default @Nullable Event pollNow(LongPredicate mayDecode) {
    return pollNow();
  }

  /** Sets what is called, on any thread, when there may be more events. It must be quick. */
  void onReady(Runnable listener);
}
