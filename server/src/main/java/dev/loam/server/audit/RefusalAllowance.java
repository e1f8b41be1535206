package dev.loam.server.audit;

import java.time.InstantSource;

/**
 * How many bytes of the log one kind of caller may fill with refusals. A refusal costs its sender
 * nothing, and a full log stops all writes. It is a token bucket, which the log's lock guards.
 */
final class RefusalAllowance {
  static final long BURST_BYTES = 4 << 20;
  static final long BYTES_PER_SECOND = 200;

  private final InstantSource clock;
  private long leftBytes = BURST_BYTES;
  private long refilledSecond;

  /** The refusals that have had no line, and that no line has counted yet. */
  long omitted;

  RefusalAllowance(InstantSource clock) {
    this.clock = clock;
    this.refilledSecond = clock.instant().getEpochSecond();
  }

  /** Takes so many bytes and returns true, if they are left. */
  boolean take(long bytes) {
    long second = clock.instant().getEpochSecond();
    long gainedBytes = Math.max(0, second - refilledSecond) * BYTES_PER_SECOND;
    refilledSecond = second;
    leftBytes = Math.min(BURST_BYTES, leftBytes + gainedBytes);
    if (bytes > leftBytes) {
      return false;
    }
    leftBytes -= bytes;
    return true;
  }
}
