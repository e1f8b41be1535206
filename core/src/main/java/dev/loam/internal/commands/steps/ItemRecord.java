package dev.loam.internal.commands.steps;

import dev.loam.Value;
import dev.loam.internal.machine.ItemNotes;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * What has become of an item that was claimed and is in a list again, as one of the {@link
 * ItemNotes} of the queue or of its list of failures.
 *
 * @param attempts how many of its attempts are used up
 * @param timeMillis when the last attempt ended
 * @param output the end of what the last attempt printed, or the reason that a program gave
 */
record ItemRecord(
    String runId,
    long attempts,
    long timeMillis,
    RunEnding ending,
    @Nullable Value exitStatus,
    @Nullable Value output) {

  /** Returns the record of an item that will be tried again, which needs no reasons. */
  static ItemRecord of(String runId, long attempts) {
    return new ItemRecord(runId, attempts, 0, RunEnding.FAILED, null, null);
  }

  Encoder encode() {
    Encoder out = new Encoder().text(runId).number(attempts).number(timeMillis).choice(ending);
    return out.optionalValue(exitStatus).optionalValue(output);
  }

  static @Nullable ItemRecord decode(@Nullable Decoder in) {
    return in == null
        ? null
        : new ItemRecord(
            in.text(),
            in.number(),
            in.number(),
            in.choice(RunEnding.values()),
            in.optionalValue(),
            in.optionalValue());
  }
}
