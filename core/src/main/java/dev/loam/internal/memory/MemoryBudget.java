package dev.loam.internal.memory;

import dev.loam.LoamException;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The memory that all of a server's clients may hold together, in estimated bytes of heap. It is
 * thread-safe.
 *
 * <p>Small holdings, such as connections and ordinary requests, never wait, and can always have
 * half of the budget. So large ones cannot shut everybody else out. A large holding gets what is
 * free, first come first served. One that is larger than that is granted when it is the only one,
 * so everything within the fixed limits can be served.
 */
public final class MemoryBudget {
  /** A reservation above this size is large. */
  public static final long LARGE_BYTES = 512 << 10;

  private record Waiter(Reservation reservation, long bytes, Runnable granted) {}

  private final long capacityBytes;
  private final Queue<Waiter> waiters = new ArrayDeque<>();
  private final Set<Reservation> large = new HashSet<>();
  private long connectionBytes;
  private volatile long smallBytes;
  private volatile long largeBytes;
  private volatile @Nullable Runnable growthListener;

  public MemoryBudget(long capacityBytes) {
    this.capacityBytes = capacityBytes;
  }

  /** Returns the refusal of something for which the budget has no room just now. */
  public static LoamException exhausted() {
    return new LoamException(
        LoamException.Kind.UNAVAILABLE,
        "the server's clients hold as much memory as its heap allows; try again");
  }

  public long capacityBytes() {
    return capacityBytes;
  }

  /** Returns the bytes that are held. They exceed the capacity beside one oversized reservation. */
  public long usedBytes() {
    return smallBytes + largeBytes;
  }

  /** Has a listener called whenever a large reservation has grown. It must be quick. */
  public void onLargeGrowth(Runnable listener) {
    growthListener = listener;
  }

  /**
   * Counts small holdings that exist already, or with a negative number stops counting them.
   *
   * @return whether the small holdings are within their part of the budget
   */
  public synchronized boolean addSmall(long bytes) {
    smallBytes += bytes;
    if (bytes < 0) {
      grantWaiters();
    }
    return smallBytes <= smallLimitBytes();
  }

  /**
   * Counts a connection as {@link #addSmall} does, but returns whether the connections alone fit
   * the budget. So a crowd of requests cannot keep a health check from connecting.
   */
  public synchronized boolean addConnection(long bytes) {
    addSmall(bytes);
    connectionBytes += bytes;
    return connectionBytes <= capacityBytes;
  }

  /** Returns whether small holdings have half of what they may, so that backpressure is due. */
  public boolean isUnderPressure() {
    return smallBytes > smallLimitBytes() / 2;
  }

  /**
   * Returns whether small holdings leave room for a reservation of any size. Otherwise no further
   * half-read request may wait, or the waiters would keep each other from ever being served.
   */
  public boolean admitsWaiter() {
    return smallBytes <= capacityBytes / 2;
  }

  /** Returns whether somebody waits, while more than one large reservation is held. */
  public synchronized boolean isContended() {
    return !waiters.isEmpty() && large.size() > 1;
  }

  /** Returns whether {@link Reservation#forceGrow} has put more in the budget than it holds. */
  public boolean isOverdrawn() {
    if (largeBytes <= capacityBytes) {
      return false;
    }
    synchronized (this) {
      return large.size() > 1;
    }
  }

  /** Returns the owner of the largest reservation, or null if none is large. */
  public synchronized @Nullable Object largestOwner() {
    Reservation largest = null;
    for (Reservation each : large) {
      largest = largest == null || each.bytes > largest.bytes ? each : largest;
    }
    return largest == null ? null : largest.owner;
  }

  /** Returns an empty reservation. Its owner is only ever compared, see {@link #largestOwner}. */
  public Reservation newReservation(Object owner) {
    return new Reservation(owner);
  }

  private long smallLimitBytes() {
    return capacityBytes - Math.min(largeBytes, capacityBytes / 2);
  }

  private void grantWaiters() {
    for (Waiter first = waiters.peek();
        first != null && first.reservation.fits(first.bytes);
        first = waiters.peek()) {
      waiters.remove();
      first.reservation.resize(first.bytes);
      first.granted.run();
    }
  }

  /** One holder's part of the budget. It grows until it is released. */
  public final class Reservation implements AutoCloseable {
    private final Object owner;
    private volatile long bytes;
    private boolean isClosed;

    private Reservation(Object owner) {
      this.owner = owner;
    }

    public long bytes() {
      return bytes;
    }

    /** Grows to at least this size if there is room, and returns whether it has that size now. */
    public boolean tryGrow(long wantedBytes) {
      if (wantedBytes <= bytes) {
        return true;
      }
      synchronized (MemoryBudget.this) {
        // Newcomers must not overtake, or a very large waiter would never find room.
        boolean wouldOvertake =
            wantedBytes > LARGE_BYTES && bytes <= LARGE_BYTES && !waiters.isEmpty();
        if (isClosed || wouldOvertake || !fits(wantedBytes)) {
          return false;
        }
        resize(wantedBytes);
        return true;
      }
    }

    /** Grows to at least this size whether or not there is room, for memory that exists already. */
    public void forceGrow(long heldBytes) {
      synchronized (MemoryBudget.this) {
        if (!isClosed && heldBytes > bytes) {
          resize(heldBytes);
        }
      }
    }

    /**
     * Releases what it has, so that no two holders wait for each other, and queues for this size.
     *
     * @param granted is run on any thread and must be quick; never, if this is closed first
     */
    public void await(long wantedBytes, Runnable granted) {
      synchronized (MemoryBudget.this) {
        if (!isClosed) {
          waiters.add(new Waiter(this, wantedBytes, granted));
          resize(0);
          grantWaiters();
        }
      }
    }

    /** Gives back what it has. It can grow again. */
    public void release() {
      if (bytes > 0) {
        synchronized (MemoryBudget.this) {
          resize(0);
          grantWaiters();
        }
      }
    }

    /** Gives back what it has and leaves the queue, for good. */
    @Override
    public void close() {
      synchronized (MemoryBudget.this) {
        isClosed = true;
        waiters.removeIf(waiter -> waiter.reservation == this);
        resize(0);
        grantWaiters();
      }
    }

    private boolean fits(long wantedBytes) {
      long othersSmallBytes = smallBytes - (bytes > LARGE_BYTES ? 0 : bytes);
      if (wantedBytes <= LARGE_BYTES) {
        return othersSmallBytes + wantedBytes <= smallLimitBytes();
      }
      long othersLargeBytes = largeBytes - (bytes > LARGE_BYTES ? bytes : 0);
      return othersSmallBytes + othersLargeBytes + wantedBytes <= capacityBytes
          || (othersLargeBytes == 0
              && Math.min(othersSmallBytes, wantedBytes) <= capacityBytes / 2);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Every writer holds the budget's lock.
    private void resize(long newBytes) {
      smallBytes += (newBytes > LARGE_BYTES ? 0 : newBytes) - (bytes > LARGE_BYTES ? 0 : bytes);
      largeBytes += (newBytes > LARGE_BYTES ? newBytes : 0) - (bytes > LARGE_BYTES ? bytes : 0);
      bytes = newBytes;
      if (newBytes <= LARGE_BYTES) {
        large.remove(this);
        return;
      }
      large.add(this);
      Runnable listener = growthListener;
      if (listener != null) {
        listener.run();
      }
    }
  }
}
