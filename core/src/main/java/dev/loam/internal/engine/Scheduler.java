package dev.loam.internal.engine;

import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * How a store starts its threads, and how they wait for each other. This one leaves it to the
 * operating system. A simulation overrides it, to run one thread at a time in an order of its own.
 */
public class Scheduler {
  public static final Scheduler SYSTEM = new Scheduler();

  protected Scheduler() {}

  /** Starts a thread that does not keep the JVM alive. */
  public Thread start(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  public boolean isRunning(@Nullable Thread thread) {
    return thread != null && thread.isAlive();
  }

  public void join(Thread thread) {
    Threads.join(thread);
  }

  public void park() {
    LockSupport.park(this);
  }

  public void parkNanos(long nanos) {
    LockSupport.parkNanos(this, nanos);
  }

  public void unpark(@Nullable Thread thread) {
    LockSupport.unpark(thread);
  }

  public void acquire(Lock lock) {
    lock.lock();
  }

  public long nanoTime() {
    return System.nanoTime();
  }
}
