package dev.loam.internal.machine;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.value.codec.Encoder;

/**
 * Moves the revision and every {@link Counter} of a backup or a salvaged store past all numbers
 * that the original can have given out since the copy was made. Without it, an old ETag or fencing
 * token would be valid again for other data.
 *
 * <p>The new number is the time in microseconds, since no store makes a million commits a second
 * for long.
 */
public record JumpRevisions() implements WriteCommand<Void>, Returns.Nothing {
  /** Leaves room for 2^48 commits below 2^53, the end of JavaScript's exact integers. */
  private static final long HIGHEST_MICROS = (1L << 53) - (1L << 48);

  private static final long LEAST_DISTANCE = 1L << 16;

  @Override
  public Void run(Context context) {
    long micros = 1000 * Math.min(context.nowMillis(), HIGHEST_MICROS / 1000);
    long distance = micros - context.revision();
    if (distance < LEAST_DISTANCE) {
      // The clock is behind an earlier jump. It still tells two restores of one backup apart.
      distance = (1L << 30) + Math.floorMod(micros, 1L << 34);
    }
    context.edit().emit(new Change(Change.Kind.JUMP, Key.root(), Value.NULL, distance, null));
    for (Counter counter : Counter.values()) {
      counter.raiseTo(context, context.revision());
    }
    return null;
  }

  @Override
  public void encode(Encoder out) {
    throw new UnsupportedOperationException("only a store in a directory is ever a copy");
  }
}
