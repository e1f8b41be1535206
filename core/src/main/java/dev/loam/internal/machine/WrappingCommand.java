package dev.loam.internal.machine;

import dev.loam.Key;
import org.jspecify.annotations.Nullable;

/** A command that runs one other under some condition, and changes nothing of its own. */
public interface WrappingCommand extends Command {
  Command command();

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
}
