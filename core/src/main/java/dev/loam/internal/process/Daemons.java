package dev.loam.internal.process;

/** Makes the threads of background work, none of which keeps its JVM from ending. */
public final class Daemons {
  private Daemons() {}

  /** Returns a thread that has not been started. */
  public static Thread create(Runnable work, String name) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    return thread;
  }

  /** Returns a thread that has been started. */
  public static Thread start(Runnable work, String name) {
    Thread thread = create(work, name);
    thread.start();
    return thread;
  }
}
