package dev.loam.cli.verbs;

import dev.loam.Backoff;
import dev.loam.Durations;
import dev.loam.internal.commands.query.Arguments;
import dev.loam.internal.commands.steps.StepRequest;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** What {@code --backoff} and {@code --give-up-on} say about trying a failed command again. */
record Retries(Backoff backoff, Set<Integer> finalStatuses) {
  private static final int HIGHEST_STATUS = 255;
  private static final String STATUSES =
      "exit statuses from 1 to 255 with commas between them, such as 2,64";

  static Retries of(Arguments words) {
    String pauses = words.value("--backoff", "a duration or a range, such as 1s..1m");
    String statuses = words.value("--give-up-on", STATUSES);
    Set<Integer> finalStatuses = new HashSet<>();
    for (String status : statuses == null ? new String[0] : statuses.split(",", -1)) {
      finalStatuses.add(status(status));
    }
    return new Retries(pauses == null ? Backoff.DEFAULT : Backoff.parse(pauses), finalStatuses);
  }

  private static int status(String word) {
    int status;
    try {
      status = Integer.parseInt(word);
    } catch (NumberFormatException notANumber) {
      status = 0;
    }
    if (status < 1 || status > HIGHEST_STATUS) {
      throw Arguments.needs("--give-up-on", STATUSES);
    }
    return status;
  }

  /** Returns whether a command that has exited so is not to be tried again. */
  boolean givesUpOn(int status) {
    return finalStatuses.contains(status);
  }

  /** Says that an attempt at a step has failed, and sleeps until the next. */
  void pauseAfter(StepRequest step, int attempt, int status) {
    long millis = pauseMillis(attempt);
    String failed = "attempt " + attempt + " of " + step.attempts() + " has exited " + status;
    Verbs.complain(
        step.key(), failed + "; the next is in " + Durations.format(Duration.ofMillis(millis)));
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      throw new IllegalStateException("nothing interrupts a verb", e);
    }
  }

  /** Returns how long this process pauses after so many failures in a row, counted from 1. */
  long pauseMillis(long failures) {
    return backoff.pauseMillis(failures, ThreadLocalRandom.current().nextDouble());
  }
}
