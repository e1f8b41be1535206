package dev.loam;

import org.jspecify.annotations.Nullable;

/**
 * One snapshot of the tree, with the changes made to it so far. Nobody else sees those before the
 * commit. It may be used only inside the body that it was given to.
 */
public interface Transaction extends Operations {
  /** Leaves the body at once and commits. It does not return, and the block's result is null. */
  @SuppressWarnings("TypeParameterUnusedInFormals") // It never returns, so it fits any body.
  <T> T commit();

  /**
   * Leaves the body at once and discards the changes, even if the body catches what this throws. It
   * does not return, and the block's result is null.
   */
  @SuppressWarnings("TypeParameterUnusedInFormals") // It never returns, so it fits any body.
  <T> T abort();

  /** Publishes a message, which is sent only if the transaction commits. */
  void publish(Key topic, Value message);

  /** Publishes text on the topic of that name, if the transaction commits. */
  default void publish(String topic, String text) {
    publish(Key.of(topic), Value.of(text));
  }

  /**
   * A body without a result.
   *
   * @param <E> what it may throw
   */
  @FunctionalInterface
  interface Action<E extends Exception> {
    /** Does the work. */
    void run(Transaction tx) throws E;
  }

  /**
   * A body with a result. It extends {@link Action} so that a lambda that fits both is not
   * ambiguous.
   *
   * @param <T> its result
   * @param <E> what it may throw
   */
  @FunctionalInterface
  interface Body<T extends @Nullable Object, E extends Exception> extends Action<E> {
    /** Does the work and returns its result. */
    T apply(Transaction tx) throws E;

    @Override
    default void run(Transaction tx) throws E {
      apply(tx);
    }
  }
}
