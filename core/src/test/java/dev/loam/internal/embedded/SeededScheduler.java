package dev.loam.internal.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.internal.engine.Scheduler;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/**
 * Runs real threads one at a time, in an order that a seed decides. A thread can lose its turn at
 * each call to this class, and so at each I/O call of a {@link SimulatedMachine} that uses it.
 *
 * <p>The JVM hands monitors on by itself, in an order that no seed decides. So a thread keeps its
 * turn while it holds one, unless it has to wait for others. A thread that is let into a monitor
 * runs on to its next call here, and waits for its turn there.
 */
final class SeededScheduler extends Scheduler {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  private static final int MOST_TURNS = 500_000;

  private final Random random;
  private final int callsPerTurn;
  private final List<Task> tasks = new CopyOnWriteArrayList<>();
  private final List<Throwable> failures = new CopyOnWriteArrayList<>();
  private final Semaphore stops = new Semaphore(0);
  private final List<String> turns = new ArrayList<>();

  /** The thread whose turn it is. */
  private volatile Task current;

  private volatile boolean isAnyBlocked;

  private final class Task extends Thread {
    final Runnable work;
    final Semaphore turn = new Semaphore(0);
    volatile boolean isStopped = true;
    volatile boolean isDone;
    BooleanSupplier isReady = () -> true;
    int asleepUntilTurn;
    boolean hasPermit;
    boolean sharesMonitors = true;

    Task(String name, Runnable work) {
      super(name);
      this.work = work;
      setDaemon(true);
    }

    @Override
    public void run() {
      turn.acquireUninterruptibly();
      try {
        work.run();
      } catch (RuntimeException | Error e) {
        failures.add(e);
      }
      awaitOwnTurn();
      isDone = true;
      isStopped = true;
      stops.release();
    }

    void awaitOwnTurn() {
      if (!equals(current)) {
        stopUntil(() -> true);
      }
    }

    void stopUntil(BooleanSupplier condition) {
      isReady = condition;
      isStopped = true;
      stops.release();
      turn.acquireUninterruptibly();
    }

    boolean mayLoseTurn() {
      if (!sharesMonitors) {
        return true;
      }
      ThreadInfo info = THREADS.getThreadInfo(new long[] {idOf(this)}, true, false)[0];
      return info.getLockedMonitors().length == 0;
    }
  }

  SeededScheduler(long seed) {
    random = new Random(seed);
    callsPerTurn = 3 + random.nextInt(20);
  }

  /** Runs some work, and all threads that it starts, to their end. */
  void run(Runnable work) throws InterruptedException {
    start("main", work);
    for (Task next = chooseNext(); next != null; next = chooseNext()) {
      turns.add(next.getName());
      assertThat(turns.size()).as("turns, without an end").isLessThan(MOST_TURNS);
      current = next;
      next.isStopped = false;
      next.turn.release();
      while (!isStill()) {
        boolean unused = stops.tryAcquire(200, TimeUnit.MICROSECONDS);
      }
      stops.drainPermits();
      tasks.removeIf(task -> task.isDone);
      isAnyBlocked = tasks.stream().anyMatch(task -> !task.isStopped);
    }
    if (!failures.isEmpty()) {
      throw new AssertionError("a thread failed", failures.get(0));
    }
    assertThat(tasks).as("threads that wait for ever").isEmpty();
  }

  /** Returns the name of the thread that had each turn. */
  List<String> turns() {
    return turns;
  }

  /** Returns whether every thread has stopped here, or waits for a monitor of one that has. */
  private boolean isStill() {
    // The thread in turn comes first, since until it is still it may start or release others.
    return isStill(current) && tasks.stream().allMatch(this::isStill);
  }

  private boolean isStill(Task task) {
    return task.isStopped || stoppedOwnerOfMonitorFor(task) != null;
  }

  private Task stoppedOwnerOfMonitorFor(Task blocked) {
    if (blocked.getState() != Thread.State.BLOCKED) {
      return null;
    }
    List<Task> stopped = tasks.stream().filter(task -> task.isStopped).toList();
    ThreadInfo info = THREADS.getThreadInfo(idOf(blocked));
    return stopped.stream()
        .filter(task -> info != null && idOf(task) == info.getLockOwnerId())
        .findFirst()
        .orElse(null);
  }

  @SuppressWarnings("deprecation") // Java 17 has no threadId.
  private static long idOf(Thread thread) {
    return thread.getId();
  }

  /** Sleepers wake early if nobody else can run. */
  private Task chooseNext() {
    List<Task> ready =
        tasks.stream().filter(task -> task.isStopped && task.isReady.getAsBoolean()).toList();
    List<Task> awake = ready.stream().filter(task -> task.asleepUntilTurn <= turns.size()).toList();
    List<Task> candidates = awake.isEmpty() ? ready : awake;
    return candidates.isEmpty() ? null : candidates.get(random.nextInt(candidates.size()));
  }

  /**
   * Returns the calling thread once it has the turn, or null if it is not one of the simulation.
   */
  private static Task inTurn() {
    if (Thread.currentThread() instanceof Task task) {
      task.awaitOwnTurn();
      return task;
    }
    return null;
  }

  /** Perhaps lets others run first. */
  void step() {
    Task task = inTurn();
    if (task != null && (isAnyBlocked || random.nextInt(callsPerTurn) == 0) && task.mayLoseTurn()) {
      task.stopUntil(() -> true);
    }
  }

  /** Lets others run for a while, as during a sync. */
  void sleep() {
    Task task = inTurn();
    if (task != null && task.mayLoseTurn()) {
      task.asleepUntilTurn = turns.size() + random.nextInt(12);
      task.stopUntil(() -> true);
    }
  }

  /** Lets others run, whatever this thread holds, because it cannot go on without them. */
  void giveWay() {
    Task task = inTurn();
    if (task != null) {
      task.asleepUntilTurn = turns.size() + random.nextInt(40);
      task.stopUntil(() -> true);
    }
  }

  void await(BooleanSupplier condition) {
    Task task = inTurn();
    if (!condition.getAsBoolean()) {
      task.stopUntil(condition);
    }
  }

  @Override
  public Thread start(String name, Runnable work) {
    inTurn();
    Task task = new Task(name, work);
    tasks.add(task);
    task.start();
    return task;
  }

  /** Starts the only thread of a process, which can lose its turn whatever monitors it holds. */
  Thread startAlone(String name, Runnable work) {
    Task task = (Task) start(name, work);
    task.sharesMonitors = false;
    return task;
  }

  @Override
  public boolean isRunning(Thread thread) {
    step();
    return thread != null && !((Task) thread).isDone;
  }

  @Override
  public void join(Thread thread) {
    await(() -> ((Task) thread).isDone);
  }

  @Override
  public void park() {
    Task task = inTurn();
    await(() -> task.hasPermit);
    task.hasPermit = false;
  }

  @Override
  public void parkNanos(long nanos) {
    giveWay();
    inTurn().hasPermit = false;
  }

  @Override
  public void unpark(Thread thread) {
    step();
    ((Task) thread).hasPermit = true;
    step();
  }

  @Override
  public void acquire(Lock lock) {
    step();
    while (!lock.tryLock()) {
      await(() -> !((ReentrantLock) lock).isLocked());
    }
  }

  /** A turn takes so long that some syncs count as quick, and others as slow. */
  @Override
  public long nanoTime() {
    inTurn();
    return turns.size() * 150_000L;
  }
}
