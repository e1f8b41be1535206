package dev.loam.internal.machine;

/** A command that may change the tree. It runs after a savepoint, to which a refusal returns. */
public interface WriteCommand<R> extends Command<R> {
  @Override
  default boolean writes() {
    return true;
  }
}
