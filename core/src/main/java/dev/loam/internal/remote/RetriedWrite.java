package dev.loam.internal.remote;

import dev.loam.LoamException;
import dev.loam.internal.commands.retry.SequencedWrite;
import dev.loam.internal.machine.Command;
import dev.loam.internal.value.codec.Encoder;

/** One numbered write across its tries. */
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

  /** The wall clock also counts the time that the machine was asleep. */
  private long waitedMillis() {
    return Math.max(0, System.currentTimeMillis() - firstSentMillis);
  }

  /** Notes that a try went unanswered, and may have been applied or be applied yet. */
  void doubt() {
    isInDoubt = true;
  }

  boolean isInDoubt() {
    return isInDoubt;
  }

  /** Returns what to tell the caller when the tries are over. */
  LoamException givenUp(NoAnswerException last) {
    return isInDoubt ? RetryPolicy.inDoubt(last) : RetryPolicy.refused(last);
  }

  /** Returns what to tell the caller of a refusal that says nothing about the earlier tries. */
  LoamException turnedDown(LoamException refusal) {
    return isInDoubt ? RetryPolicy.inDoubt(refusal) : refusal;
  }
}
