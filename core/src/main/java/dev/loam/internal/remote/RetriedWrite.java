package dev.loam.internal.remote;

import dev.loam.LoamException;
import dev.loam.internal.commands.retry.SequencedWrite;
import dev.loam.internal.machine.Command;
import dev.loam.internal.value.codec.Encoder;

/**
 * The state that one write keeps across retries: its sequence number, and whether an attempt may
 * have been applied.
 */
final class RetriedWrite {
  final long sequence;
  private final long client;
  private final long firstSentMillis = System.currentTimeMillis();
  private boolean isInDoubt;

  RetriedWrite(long client, long sequence) {
    this.client = client;
    this.sequence = sequence;
  }

  /** Adds this write's number to a frame. Its command must follow. */
  void encodeHead(Encoder frame, long oldestAwaited) {
    SequencedWrite.encodeHead(frame, client, sequence, oldestAwaited, waitedMillis());
  }

  /** Returns a command under this number, for a client that awaits no other write. */
  SequencedWrite numbered(Command<?> command) {
    return new SequencedWrite(client, sequence, sequence, waitedMillis(), command);
  }

  /** Uses the wall clock, because that also counts the time that the machine was asleep. */
  private long waitedMillis() {
    return Math.max(0, System.currentTimeMillis() - firstSentMillis);
  }

  /** Notes that an attempt went unanswered, and may have been applied or be applied yet. */
  void markInDoubt() {
    isInDoubt = true;
  }

  boolean isInDoubt() {
    return isInDoubt;
  }

  /** Returns what to tell the caller when the retries have run out. */
  LoamException givenUp(NoAnswerException last) {
    return isInDoubt ? RetryPolicy.inDoubt(last) : RetryPolicy.refused(last);
  }

  /**
   * Returns the failure for a refused attempt. If an earlier attempt may have been applied, the
   * outcome is still unknown.
   */
  LoamException afterRefusal(LoamException refusal) {
    return isInDoubt ? RetryPolicy.inDoubt(refusal) : refusal;
  }
}
