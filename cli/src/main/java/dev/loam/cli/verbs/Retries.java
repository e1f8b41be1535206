package dev.loam.cli.verbs;

import dev.loam.Backoff;
import dev.loam.internal.commands.query.Arguments;
import java.util.BitSet;
import java.util.concurrent.ThreadLocalRandom;

/** What {@code --backoff} and {@code --give-up-on} say about trying a failed command again. */
final class Retries {
  private static final int HIGHEST_STATUS = 255;
  private static final String STATUSES =
      "exit statuses from 1 to 255 with commas between them, such as 2,64";

  private final Backoff backoff;
  private final BitSet finalStatuses = new BitSet();

  Retries(Arguments words) {
    String pauses = words.value("--backoff", "a duration or a range, such as 1s..1m");
    backoff = pauses == null ? Backoff.DEFAULT : Backoff.parse(pauses);
    String statuses = words.value("--give-up-on", STATUSES);
    if (statuses != null) {
      for (String status : statuses.split(",", -1)) {
        finalStatuses.set(status(status));
      }
    }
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

  Backoff backoff() {
    return backoff;
  }

  /** Returns whether a command that has exited so is not to be tried again. */
  boolean givesUpOn(int status) {
    return status > 0 && finalStatuses.get(status);
  }

  /** Returns how long this process pauses after so many failures in a row, counted from 1. */
  long pauseMillis(long failures) {
    return backoff.pauseMillis(failures, ThreadLocalRandom.current().nextDouble());
  }
}
