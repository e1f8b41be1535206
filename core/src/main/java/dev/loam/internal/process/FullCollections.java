package dev.loam.internal.process;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.LockSupport;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.NotificationListener;

/**
 * Asks for a full garbage collection whenever a young one has made the heap grow, as Java 17's
 * serial collector does by itself. Since Java 23 that collector grows the old generation to its
 * maximum first, and no flag changes that. Every memtable lives long enough to be promoted to the
 * old generation, so a busy process would fill a quarter of the machine's memory with garbage.
 */
public final class FullCollections implements Runnable {
  private static final int FIRST_AFFECTED_RELEASE = 23;

  /** The name of the serial collector's young-generation MXBean. */
  private static final String YOUNG_COLLECTOR = "Copy";

  /** A short command has ended by then, and is spared loading the management classes. */
  private static final long DELAY_NANOS = 1_000_000_000;

  private FullCollections() {}

  /** Starts listening to this JVM's collections, if its release is affected. */
  public static void start() {
    if (Integer.getInteger("java.specification.version", 0) >= FIRST_AFFECTED_RELEASE) {
      Daemons.start(new FullCollections(), "loam-heap");
    }
  }

  @Override
  public void run() {
    LockSupport.parkNanos(DELAY_NANOS);
    for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      if (collector.getName().equals(YOUNG_COLLECTOR)) {
        ((NotificationEmitter) collector).addNotificationListener(new Growth(), null, null);
      }
    }
  }

  private static final class Growth implements NotificationListener {
    private long heapBytes = Runtime.getRuntime().totalMemory();

    @Override
    public void handleNotification(Notification youngCollection, Object unused) {
      if (Runtime.getRuntime().totalMemory() > heapBytes) {
        System.gc();
      }
      heapBytes = Runtime.getRuntime().totalMemory();
    }
  }
}
