package dev.loam.internal.commands.retry;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.WriteCommand;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Applies a write unless there is a {@link Receipt} for it, and gives its {@link WriteOutcome}. The
 * kinds differ only in how they name a write, and so in where they keep its receipt.
 *
 * @param <P> the place of the receipt, which is looked up once for each run
 */
public interface AtMostOnceWrite<P> extends WriteCommand<Value>, Returns.OfValue {
  Command<?> command();

  P findPlace(Context context);

  /** Returns the answer to a write that was sent before, or null if the write is to be applied. */
  @Nullable Value earlierOutcome(Context context, P place);

  /** Stores the scalar of a receipt, and returns its key. */
  Key store(Context context, P place, Value scalar);

  @Override
  default Value run(Context context) {
    if (context.access().readOnly()) {
      // Nothing can be applied, and a reader must not be able to fill the store with receipts.
      return WriteOutcome.of(command(), context);
    }
    P place = findPlace(context);
    Value outcome = earlierOutcome(context, place);
    if (outcome == null) {
      outcome = WriteOutcome.of(command(), context);
      Receipt receipt = Receipt.of(command(), outcome, context);
      receipt.complete(context, store(context, place, receipt.scalar()));
    }
    return outcome;
  }

  /** It undoes a refused write itself, and refuses nothing after that. */
  @Override
  default boolean isSingleEdit() {
    return true;
  }

  @Override
  default boolean isBrief() {
    return command().isBrief();
  }

  @Override
  default List<Key> indexedKeys() {
    return command().indexedKeys();
  }
}
