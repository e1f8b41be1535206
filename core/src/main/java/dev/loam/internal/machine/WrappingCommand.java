package dev.loam.internal.machine;

import dev.loam.Key;
import dev.loam.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A command that runs one other under some condition, and changes nothing of its own. */
public interface WrappingCommand<R> extends Command<R> {
  Command<R> command();

  @Override
  default @Nullable Value encodeResult(R result) {
    return command().encodeResult(result);
  }

  @Override
  default R decodeResult(@Nullable Value encoded) {
    return command().decodeResult(encoded);
  }

  @Override
  default boolean writes() {
    return command().writes();
  }

  @Override
  default boolean isSingleEdit() {
    return command().isSingleEdit();
  }

  @Override
  default boolean isBrief() {
    return command().isBrief();
  }

  @Override
  default @Nullable Key likelyKey() {
    return command().likelyKey();
  }

  @Override
  default List<Key> indexedKeys() {
    return command().indexedKeys();
  }
}
