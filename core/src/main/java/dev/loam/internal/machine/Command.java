package dev.loam.internal.machine;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.value.codec.Encoder;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A read or a write, as immutable data. One encoding serves the wire and Raft's log. A new command
 * implements {@link ReadCommand} or {@link WriteCommand}, and usually one of the {@link Returns}.
 *
 * @param <R> the type of its result: {@code Void} if it has none, an {@code Optional} if it may not
 */
public interface Command<R> {
  /** Carries the command out. A {@link LoamException} undoes all that it has changed. */
  R run(Context context);

  /** Writes its {@link CommandCode}, and then its fields. */
  void encode(Encoder out);

  /** Returns a result as the wire and receipts hold it. Receipts are stored, so this is fixed. */
  @Nullable Value encodeResult(R result);

  /** Returns the result that {@link #encodeResult} was given. */
  R decodeResult(@Nullable Value encoded);

  /** Encodes this command's result for a caller that keeps the results of many types together. */
  @SuppressWarnings({"unchecked", "NullAway"}) // Only a result of the type Void is null.
  default @Nullable Value encodeUntypedResult(@Nullable Object result) {
    return encodeResult((R) result);
  }

  /** Streams the result of a {@link StreamingCommand}, or of a command that wraps one. */
  default void print(Context context, OutputStream out) throws IOException {
    throw StreamingCommand.printsNothing();
  }

  /**
   * Returns whether it may change anything. If not, it runs on a snapshot and takes no lock, and
   * {@link Context#edit} refuses it.
   */
  boolean writes();

  /** Returns whether it is run without a savepoint. See {@link SingleEditCommand}. */
  default boolean isSingleEdit() {
    return false;
  }

  /** Returns whether its work is bounded by its own size, so that an event loop may run it. */
  default boolean isBrief() {
    return isSingleEdit();
  }

  /** Returns the keys whose policies it gives indexes. It is answered once those are built. */
  default List<Key> indexedKeys() {
    return List.of();
  }

  /** Returns the key to prefetch for it, if that is known. A wrong key costs only time. */
  default @Nullable Key likelyKey() {
    return null;
  }
}
