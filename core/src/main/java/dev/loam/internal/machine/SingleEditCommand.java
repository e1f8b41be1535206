package dev.loam.internal.machine;

/**
 * A write that is never refused once it has changed something, and so is spared the cost of a
 * savepoint. That holds for one call of the {@link Editor}, whose methods check before they change.
 *
 * <p>{@link NestedCommand} checks the promise. A command that breaks it fails as a bug, and its
 * draft is thrown away, so half of a write is never committed.
 */
public interface SingleEditCommand<R> extends WriteCommand<R> {
  @Override
  default boolean isSingleEdit() {
    return true;
  }
}
