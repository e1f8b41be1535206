package dev.loam.internal.machine;

/** A command that changes nothing. It runs on a snapshot, and {@link Context#edit} refuses it. */
public interface ReadCommand<R> extends Command<R> {
  @Override
  default boolean writes() {
    return false;
  }
}
