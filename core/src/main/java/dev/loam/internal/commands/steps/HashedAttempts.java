package dev.loam.internal.commands.steps;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.SystemKeys;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.Sha256;
import dev.loam.internal.value.codec.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * The attempts of a list's items as Loam 0.1.0 filed them: under each item's hash. Only the replay
 * of its log adds to them, and an item that it had returned to a list still finds its own.
 */
final class HashedAttempts {
  private final Context context;
  private final Key list;
  private final Key histories;

  HashedAttempts(Context context, Key list) {
    this.context = context;
    this.list = list;
    this.histories = SystemKeys.recordOf("attempts", list);
  }

  void add(Value item, Editor.End end, ItemRecord record) {
    Value history = Value.list(Value.of(record.runId()), Value.of(record.attempts()));
    forgetEarlierLists();
    context.edit().push(historyKey(item), end, Value.list(history), null);
  }

  /** Takes the run id and the attempts so far of this item, or of one that equals it. */
  @Nullable ItemRecord take(Value item) {
    if (!context.exists(histories)) {
      return null;
    }
    forgetEarlierLists();
    Key historyKey = historyKey(item);
    Value history = context.edit().take(historyKey, Editor.End.FRONT);
    if (requireNonNull(context.inspect(list)).isEmpty()) {
      // What is left belongs to items that somebody has removed by hand.
      context.edit().delete(histories);
    } else if (history != null && requireNonNull(context.inspect(historyKey)).isEmpty()) {
      context.edit().delete(historyKey);
    }
    return history == null
        ? null
        : ItemRecord.of(
            Packed.children(history)[0].asString(), Packed.children(history)[1].asLong());
  }

  /**
   * Deleting the list resets its attempts too, so they are filed under the revision that created
   * the list.
   */
  private void forgetEarlierLists() {
    if (!context.exists(historiesOfThisList())) {
      context.edit().delete(histories);
    }
  }

  private Key historiesOfThisList() {
    return histories.child(Long.toString(requireNonNull(context.inspect(list)).bornRevision()));
  }

  private Key historyKey(Value item) {
    return historiesOfThisList().child(Sha256.shortHex(new Encoder().value(item).toByteArray()));
  }
}
