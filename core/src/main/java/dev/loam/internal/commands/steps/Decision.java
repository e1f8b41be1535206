package dev.loam.internal.commands.steps;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.Timestamps;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.codec.Utf8;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a caller is to do about a step.
 *
 * @param leases the caller's own if it is to run, else those that others have on the key, else the
 *     queue entry of the waiter that is next
 * @param value the stored result of a skipped step, or the claimed item
 * @param buried how many items of dead holders have just moved to the list of failures
 * @param ahead how many others wait ahead of the caller, up to some limit
 * @param dueInMillis how long it is until time alone changes the decision, or 0 if it will not
 */
public record Decision(
    Outcome outcome,
    List<Lease> leases,
    @Nullable Value value,
    long buried,
    long ahead,
    long dueInMillis) {
  Decision(Outcome outcome, List<Lease> leases, @Nullable Value value) {
    this(outcome, leases, value, 0, 0, 0);
  }

  /** What a caller goes by when it has not looked. */
  public static final Decision OPEN = of(Outcome.OPEN, List.of());

  /** What the caller is told. The order is encoded. */
  public enum Outcome {
    /** The caller has the lease. */
    RUN,
    /** The step is not due. */
    SKIP,
    /** Somebody else runs it or is ahead in the queue, or else its rate is used up. */
    BUSY,
    /** There is nothing to claim. */
    EMPTY,
    /** It was interrupted, and must not be repeated. */
    IN_DOUBT,
    /** A read cannot decide, so the caller must ask for the lease with a write. */
    OPEN
  }

  static Decision of(Outcome outcome, List<Lease> leases) {
    return new Decision(outcome, leases, null);
  }

  /** Returns the caller's lease, or the one that stands in its way. */
  public Lease lease() {
    return leases.get(0);
  }

  /** Returns what the shell prints for a skipped step's result. */
  public byte[] storedOutput() {
    if (value == null) {
      return new byte[0];
    }
    boolean isOutput = value.type() == Value.Type.STRING || value.type() == Value.Type.BYTES;
    // Any other result was stored by a program.
    return isOutput ? Packed.content(value) : Utf8.encode(value.toJson() + "\n");
  }

  /** Returns this decision, unless it is one that the caller must take as a refusal. */
  public Decision orRefuse(Key key) {
    if (outcome == Outcome.BUSY && leases.isEmpty()) {
      throw new LoamException(
          LoamException.Kind.BUSY,
          key
              + " is busy: its rate is used up; wait, or try again in "
              + Timestamps.roughly(dueInMillis));
    } else if (outcome == Outcome.BUSY) {
      throw lease().busy();
    } else if (outcome == Outcome.IN_DOUBT) {
      throw new LoamException(
          LoamException.Kind.OUTCOME_UNKNOWN,
          key
              + " was interrupted, and may or may not have taken effect; find out, and delete the"
              + " key to run it again");
    }
    return this;
  }

  static Decision fromValue(Value encoded) {
    Value[] parts = Packed.children(encoded);
    Decoder in = Decoder.of(Packed.bytes(parts[0]));
    long buried = in.number();
    return new Decision(
        in.choice(Outcome.values()),
        Lease.decodeAll(in),
        parts.length > 1 ? parts[1] : null,
        buried,
        in.hasMore() ? in.number() : 0,
        in.hasMore() ? in.number() : 0);
  }

  Decision afterBurying(long items) {
    return new Decision(outcome, leases, value, buried + items, ahead, dueInMillis);
  }

  Decision behind(long waiters) {
    return new Decision(outcome, leases, value, buried, waiters, dueInMillis);
  }

  Decision dueIn(long millis) {
    return new Decision(outcome, leases, value, buried, ahead, millis);
  }

  /** Returns whether a busy key is only kept for a waiter that is ahead. */
  public boolean isKeptForAnother() {
    return !leases.isEmpty() && lease().fence() == Lease.NO_FENCE;
  }

  Value toValue() {
    Encoder out = Lease.writeAll(new Encoder().number(buried).choice(outcome), leases);
    // Receipts hold this, so a decision that 0.1.0 could reach is encoded as it was then.
    if (ahead > 0 || dueInMillis > 0) {
      out.number(ahead).number(dueInMillis);
    }
    Value head = Packed.scalar(Value.Type.BYTES, out.toByteArray());
    return value == null ? Value.list(head) : Value.list(head, value);
  }
}
