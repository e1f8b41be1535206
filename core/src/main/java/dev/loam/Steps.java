package dev.loam;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Steps: work that the store coordinates across processes, so that it runs once, at intervals, on a
 * cache miss, under a lock or on an item from a queue. These are the shell's script verbs, and a
 * key can be shared with them.
 *
 * <p>The work runs on the calling thread, under a lease that is renewed meanwhile. Two callers
 * never run it at once for one key: the second waits, and then checks again whether it has to run.
 * If the work throws, no success is recorded and the exception propagates. If the lease cannot be
 * renewed, the thread is interrupted. The key holds a record that people can read, and deleting it
 * resets the step.
 *
 * <p>Each method may throw a {@link LoamException} of the kind {@code BUSY} (the wait ran out, or
 * the step is nested in one on the same key), {@code LOCK_LOST}, or {@code WRONG_TYPE} (the key
 * holds other data).
 */
public interface Steps {
  /**
   * Work that has a result.
   *
   * @param <T> its result
   * @param <E> what it may throw
   */
  @FunctionalInterface
  interface Work<T extends @Nullable Object, E extends Exception> {
    /** Does the work. */
    T get() throws E;
  }

  /**
   * Work that has a result, and wants to know about its run.
   *
   * @param <T> its result
   * @param <E> what it may throw
   */
  @FunctionalInterface
  interface RunWork<T extends @Nullable Object, E extends Exception> {
    /** Does the work. */
    T apply(Run run) throws E;
  }

  /**
   * Work without a result.
   *
   * @param <E> what it may throw
   */
  @FunctionalInterface
  interface Task<E extends Exception> {
    /** Does the work. */
    void run() throws E;
  }

  /**
   * Work without a result that wants to know about its run.
   *
   * @param <E> what it may throw
   */
  @FunctionalInterface
  interface RunTask<E extends Exception> {
    /** Does the work. */
    void accept(Run run) throws E;
  }

  /**
   * Work on a claimed item.
   *
   * @param <E> what it may throw
   */
  @FunctionalInterface
  interface ItemTask<E extends Exception> {
    /** Does the work. */
    void accept(Value item) throws E;
  }

  /**
   * Work on a claimed item that wants to know about its run.
   *
   * @param <E> what it may throw
   */
  @FunctionalInterface
  interface ItemRunTask<E extends Exception> {
    /** Does the work. */
    void accept(Value item, Run run) throws E;
  }

  /**
   * Runs the work unless it has succeeded before, and returns its result, new or stored. A run that
   * was interrupted, as by a crash, is repeated.
   */
  default <E extends Exception> Value once(Key key, Work<Value, E> work) throws E {
    return once(key, StepOptions.DEFAULTS, run -> work.get());
  }

  /** Runs a {@linkplain #once(Key, Work) once} whose work can use {@link Run#id}. */
  default <E extends Exception> Value once(Key key, RunWork<Value, E> work) throws E {
    return once(key, StepOptions.DEFAULTS, work);
  }

  /**
   * Runs a {@linkplain #once(Key, Work) once} with options. With {@link StepOptions#withAtMostOnce}
   * an interrupted run gives {@code OUTCOME_UNKNOWN} until the key is deleted.
   */
  <E extends Exception> Value once(Key key, StepOptions options, RunWork<Value, E> work) throws E;

  /**
   * Runs the work unless its last successful run was due less than the interval ago, and returns
   * whether it ran. A tenth of the interval, and at most a minute, is allowed for a scheduler's
   * jitter. If somebody else is running it, this returns false at once.
   */
  default <E extends Exception> boolean every(Key key, Duration interval, Task<E> work) throws E {
    return every(key, interval, StepOptions.DEFAULTS, run -> work.run());
  }

  /** Runs an {@linkplain #every(Key, Duration, Task) every} with options. */
  <E extends Exception> boolean every(
      Key key, Duration interval, StepOptions options, RunTask<E> work) throws E;

  /**
   * Runs the work if a scheduled time has passed since its last success, or else since the first
   * call, and returns whether it ran. Missed times make one run. If somebody else is running it,
   * this returns false at once.
   */
  default <E extends Exception> boolean schedule(Key key, Schedule schedule, Task<E> work)
      throws E {
    return schedule(key, schedule, StepOptions.DEFAULTS, run -> work.run());
  }

  /** Runs a {@linkplain #schedule(Key, Schedule, Task) schedule} with options. */
  <E extends Exception> boolean schedule(
      Key key, Schedule schedule, StepOptions options, RunTask<E> work) throws E;

  /**
   * Runs a {@linkplain #schedule(Key, Schedule, Task) schedule} whenever it is due, until the
   * thread is interrupted. A failure is logged, and tried again after the options' {@link Backoff}.
   */
  void loop(Key key, Schedule schedule, StepOptions options, RunTask<?> work)
      throws InterruptedException;

  /** Runs an {@linkplain #every(Key, Duration, Task) every} in the same kind of loop. */
  void loop(Key key, Duration interval, StepOptions options, RunTask<?> work)
      throws InterruptedException;

  /**
   * Returns the stored result if it is younger than {@code maxAge}, and else that of the work. If
   * several callers miss at the same time, only one does the work. For no limit, pass {@code
   * ChronoUnit.FOREVER.getDuration()}.
   */
  default <E extends Exception> Value cached(Key key, Duration maxAge, Work<Value, E> work)
      throws E {
    return cached(key, maxAge, StepOptions.DEFAULTS, run -> work.get());
  }

  /** Runs a {@linkplain #cached(Key, Duration, Work) cached} with options. */
  <E extends Exception> Value cached(
      Key key, Duration maxAge, StepOptions options, RunWork<Value, E> work) throws E;

  /** Runs the work while holding the key's lock. */
  default <E extends Exception> void lock(Key key, Task<E> work) throws E {
    lock(key, StepOptions.DEFAULTS, run -> work.run());
  }

  /** Runs the work while holding the key's lock. It can use {@link Run#fence}. */
  default <E extends Exception> void lock(Key key, RunTask<E> work) throws E {
    lock(key, StepOptions.DEFAULTS, work);
  }

  /** Runs the work while holding the key's lock, and returns its result. */
  default <T extends @Nullable Object, E extends Exception> T withLock(Key key, RunWork<T, E> work)
      throws E {
    return withLock(key, StepOptions.DEFAULTS, work);
  }

  /** Runs a {@linkplain #lock(Key, RunTask) lock} with options. */
  <E extends Exception> void lock(Key key, StepOptions options, RunTask<E> work) throws E;

  /** Runs a {@linkplain #withLock(Key, RunWork) withLock} with options. */
  default <T extends @Nullable Object, E extends Exception> T withLock(
      Key key, StepOptions options, RunWork<T, E> work) throws E {
    List<T> result = new ArrayList<>(1);
    lock(key, options, run -> result.add(work.apply(run)));
    return result.get(0);
  }

  /**
   * Runs the work once that makes no more than so many starts in any period of this length. Runs
   * may overlap. A start also keeps to the rates under which others have recently started.
   */
  default <E extends Exception> void rate(Key key, int starts, Duration period, Task<E> work)
      throws E {
    rate(key, starts, period, StepOptions.DEFAULTS, run -> work.run());
  }

  /** Runs a {@linkplain #rate(Key, int, Duration, Task) rate} with options. */
  <E extends Exception> void rate(
      Key key, int starts, Duration period, StepOptions options, RunTask<E> work) throws E;

  /**
   * Keeps a value at the key while the work runs, for one holder at a time. The value goes when the
   * work ends, or with the lease if its holder dies.
   */
  default <E extends Exception> void hold(Key key, Value value, Task<E> work) throws E {
    hold(key, value, StepOptions.DEFAULTS, run -> work.run());
  }

  /** Runs a {@linkplain #hold(Key, Value, Task) hold} with options. */
  <E extends Exception> void hold(Key key, Value value, StepOptions options, RunTask<E> work)
      throws E;

  /** {@linkplain #waitFor(Key, Predicate, Duration) Waits} until a key exists. */
  default Optional<Value> waitFor(Key key, Duration timeout) throws InterruptedException {
    return waitFor(key, value -> true, timeout);
  }

  /**
   * Returns a key's value once it exists and is accepted, which may be at once, or nothing when the
   * time has run out. The commit wakes it, so it also catches a value that is put for only a
   * moment.
   */
  Optional<Value> waitFor(Key key, Predicate<Value> until, Duration timeout)
      throws InterruptedException;

  /** Returns the last 20 runs of a step or a queue, newest first. */
  List<PastRun> runs(Key key);

  /** Returns how the steps, locks and queues at or beneath a key fare. */
  List<StepStatus> status(Key key);

  /**
   * Runs the work on the first item of a list, and returns whether there was one. Success removes
   * the item. An exception returns it to the back of the list, where it pauses for a {@link
   * Backoff}, and after three attempts moves it to the sibling list {@code NAME.failed}. A crash
   * counts as an attempt, and an interrupt does not. If no item is ready and some pause, this waits
   * for one.
   */
  default <E extends Exception> boolean claim(Key list, ItemTask<E> work) throws E {
    return claim(list, StepOptions.DEFAULTS, (item, run) -> work.accept(item));
  }

  /** Runs a {@linkplain #claim(Key, ItemTask) claim} with options. */
  <E extends Exception> boolean claim(Key list, StepOptions options, ItemRunTask<E> work) throws E;

  /** Appends items that cannot be claimed until a delay has passed, and returns the revision. */
  long appendDelayed(Key list, Duration delay, Value... items);

  /** Returns the items that claims on a list have given up on, oldest first. */
  List<FailedItem> failures(Key list);

  /**
   * Puts the {@linkplain #failures failed items} back, each with all its attempts and its old
   * {@link Run#id}, and returns their number.
   */
  long retryFailed(Key list);
}
