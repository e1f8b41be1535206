package dev.loam.internal.commands.retry;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.value.codec.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * Applies one of a client's writes once, and after the ones before it. Read what it gives with
 * {@link WriteOutcome#open}. It throws "unavailable" for a write that has overtaken one which is
 * still awaited; send both again.
 *
 * @param client a random number that no other client has
 * @param sequence 1 for the client's first write, and one more for each further one
 * @param oldestAwaited the first write whose outcome the client still wants; at most this one
 * @param waitedMillis the time since this write was first sent
 */
public record SequencedWrite(
    long client, long sequence, long oldestAwaited, long waitedMillis, Command<?> command)
    implements AtMostOnceWrite<ClientReceipts> {
  public SequencedWrite {
    if (oldestAwaited < 1 || oldestAwaited > sequence) {
      throw LoamException.invalid("a write's sequence numbers are out of range");
    }
  }

  /** Returns another command under the same number. */
  public SequencedWrite with(Command<?> other) {
    return new SequencedWrite(client, sequence, oldestAwaited, waitedMillis, other);
  }

  @Override
  public ClientReceipts findPlace(Context context) {
    return new ClientReceipts(context, client);
  }

  @Override
  public @Nullable Value earlierOutcome(Context context, ClientReceipts receipts) {
    if (receipts.exists()
        ? sequence < receipts.floor()
        : waitedMillis >= ClientReceipts.MEMORY_MILLIS) {
      return WriteOutcome.unknown("the write was sent again too late");
    }
    Value earlier = receipts.outcome(sequence);
    boolean followsAwaitedWrite = sequence > Math.max(oldestAwaited, receipts.floor());
    if (earlier == null && followsAwaitedWrite && !receipts.has(sequence - 1)) {
      throw new LoamException(
          LoamException.Kind.UNAVAILABLE, "a write arrived before the one that it follows");
    }
    return earlier;
  }

  @Override
  public Key store(Context context, ClientReceipts receipts, Value scalar) {
    return receipts.add(sequence, scalar, Math.max(oldestAwaited, receipts.floor()));
  }

  @Override
  public void encode(Encoder out) {
    encodeHead(out, client, sequence, oldestAwaited, waitedMillis);
    command.encode(out);
  }

  /** Writes all that comes before the command, for a sender that has encoded that already. */
  public static void encodeHead(
      Encoder out, long client, long sequence, long oldestAwaited, long waitedMillis) {
    CommandCode.SEQUENCED_WRITE.writeTo(out).fixed(client, 8);
    out.number(sequence).number(oldestAwaited).number(waitedMillis);
  }
}
