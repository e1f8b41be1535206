package dev.loam.internal.commands.retry;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.commands.tree.Lists;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LifetimeEdits;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.NestedCommand;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of a {@link WriteOutcome}, from which a retried write is answered. It is one
 * scalar, unless the outcome may quote data that expires. Then the scalar holds a placeholder, and
 * the outcome lies beside it in a record that expires, and is erased, with that data.
 */
final class Receipt {
  private final Value permanent;
  private final @Nullable Value expiring;
  private final long deadlineMillis;

  private Receipt(Value permanent, @Nullable Value expiring, long deadlineMillis) {
    this.permanent = permanent;
    this.expiring = expiring;
    this.deadlineMillis = deadlineMillis;
  }

  /** Returns the receipt for a command that has just run in this context. */
  static Receipt of(Command<?> command, Value outcome, Context context) {
    long deadlineMillis = NestedCommand.earliestDeadline(context);
    if (Packed.size(outcome) > Limits.COMMIT_BYTES || !context.canStore(Packed.size(outcome))) {
      return new Receipt(pack(placeholder(command, outcome)), null, Node.NEVER);
    } else if (deadlineMillis == Node.NEVER || !mayQuoteData(command, outcome)) {
      return new Receipt(pack(outcome), null, Node.NEVER);
    }
    Value expiring = deadlineMillis > context.nowMillis() ? pack(outcome) : null;
    return new Receipt(pack(placeholder(command, outcome)), expiring, deadlineMillis);
  }

  /** Returns the outcome whose receipt is at a key, or null if there is none. */
  static @Nullable Value find(Context context, Key key) {
    LiveNode permanent = context.inspect(key);
    if (permanent == null) {
      return null;
    }
    LiveNode expiring = context.inspect(beside(key));
    LiveNode receipt = expiring == null ? permanent : expiring;
    if (!context.canStore(receipt.size())) {
      // A refusal would say that the write had not been applied.
      return WriteOutcome.unknown(
          "the write was sent before, and its reply is too large for the heap");
    }
    byte[] packed = receipt.bytes();
    return Decoder.trusted(packed, 0, packed.length).value();
  }

  /** Returns the scalar that the caller must store, before it calls {@link #complete}. */
  Value scalar() {
    return permanent;
  }

  /** Stores what belongs beside the scalar at a key. */
  void complete(Context context, Key key) {
    if (expiring != null) {
      LifetimeEdits.putErasable(context, beside(key), expiring, deadlineMillis);
    }
  }

  private static Key beside(Key key) {
    return key.parent().child(key.name(key.size() - 1) + "+");
  }

  private static Value pack(Value outcome) {
    return Packed.scalar(Value.Type.BYTES, new Encoder(32).value(outcome).toByteArray());
  }

  private static Value placeholder(Command<?> command, Value outcome) {
    if (WriteOutcome.isRefusal(outcome)) {
      return WriteOutcome.refusal(
          WriteOutcome.kind(outcome),
          "the write was refused when it was first sent, and the reason is no longer kept");
    } else if (!(command instanceof WriteSeries)) {
      return WriteOutcome.unknown("the write was sent before, and its reply is no longer kept");
    }
    Value[] steps = stepOutcomes(outcome).clone();
    for (int i = 0; i < steps.length; i++) {
      steps[i] = WriteOutcome.isRefusal(steps[i]) ? placeholder(command, steps[i]) : steps[i];
    }
    return Value.list(Packed.list(steps));
  }

  private static Value[] stepOutcomes(Value ofSeries) {
    return Packed.children(Packed.children(ofSeries)[0]);
  }

  private static boolean mayQuoteData(Command<?> command, Value outcome) {
    if (WriteOutcome.isRefusal(outcome)) {
      return true;
    } else if (command instanceof WriteSeries) {
      return Arrays.stream(stepOutcomes(outcome)).anyMatch(WriteOutcome::isRefusal);
    }
    Value[] parts = Packed.children(outcome);
    return parts.length == 1 && Packed.size(parts[0]) > 0 && mayGiveData(command);
  }

  /** The listed commands give no more than a revision, a length or whether they did anything. */
  static boolean mayGiveData(Command<?> command) {
    if (command instanceof Composites.Guarded<?> guarded) {
      return mayGiveData(guarded.command());
    } else if (command instanceof Query query) {
      return !query.printsNothing();
    } else if (command instanceof Composites.Batch batch) {
      for (Command<?> step : batch.steps()) {
        if (mayGiveData(step)) {
          return true;
        }
      }
      return false;
    }
    return !(command instanceof Writes.Put
        || command instanceof Writes.Merge
        || command instanceof Writes.Delete
        || command instanceof Lists.Push
        || command instanceof Lists.Remove
        || command instanceof Lifetimes.Expire
        || command instanceof Reservations.GiveWay
        || command instanceof Reads.Check
        || command instanceof Reads.Revision);
  }
}
