package dev.loam.cluster.ratis;

import dev.loam.internal.backend.Bugs;
import dev.loam.internal.process.Daemons;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.server.DivisionProperties;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.util.TimeDuration;
import org.apache.ratis.util.Timestamp;

/**
 * Has a follower stand for election as soon as its leader has been silent for a timeout.
 *
 * <p>Ratis looks at the silence only once in each timeout, so it can take two to notice. This timer
 * sleeps until the moment itself, and then applies Ratis's own test under Ratis's own lock.
 */
final class ElectionTimer implements AutoCloseable {
  private static final String INTERNALS = "org.apache.ratis.server.impl.";
  private static final Method ROLE = method("RaftServerImpl", "getRole");
  private static final Method STAND = method("RaftServerImpl", "changeToCandidate", boolean.class);
  private static final Method FOLLOWER = method("RoleInfo", "getFollowerState");
  private static final Method LAST_HEARD = method("FollowerState", "getLastRpcTime");
  private static final Method MAY_STAND =
      method("FollowerState", "roleChangeChecking", TimeDuration.class);

  /** A node that oversleeps this much was paused itself, and has yet to read what has arrived. */
  private static final long PAUSE_MILLIS = 100;

  private final RaftServer.Division division;
  private final Thread thread = Daemons.create(this::run, "loam-election");

  ElectionTimer(RaftServer.Division division) {
    this.division = division;
  }

  private static Method method(String type, String name, Class<?>... parameters) {
    try {
      Method method = Class.forName(INTERNALS + type).getDeclaredMethod(name, parameters);
      method.setAccessible(true);
      return method;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Ratis has no " + type + "." + name, e);
    }
  }

  void start() {
    thread.start();
  }

  private void run() {
    try {
      while (true) {
        watchForOneTimeout();
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    } catch (ReflectiveOperationException e) {
      // Ratis's own timer still runs.
      Bugs.log("the election timer", e);
    }
  }

  private void watchForOneTimeout() throws InterruptedException, ReflectiveOperationException {
    DivisionProperties properties = division.properties();
    long timeoutMillis =
        ThreadLocalRandom.current()
            .nextLong(properties.minRpcTimeoutMs(), properties.maxRpcTimeoutMs() + 1);
    Object follower = ((Optional<?>) FOLLOWER.invoke(ROLE.invoke(division))).orElse(null);
    long silentMillis =
        follower == null ? 0 : ((Timestamp) LAST_HEARD.invoke(follower)).elapsedTimeMs();
    // A follower that is overdue and may not stand, as during a long append, is tried again soon.
    long sleepMillis = Math.max(timeoutMillis - silentMillis, timeoutMillis / 20);
    Timestamp asleep = Timestamp.currentTime();
    Thread.sleep(sleepMillis);
    if (asleep.elapsedTimeMs() > sleepMillis + PAUSE_MILLIS) {
      Thread.sleep(timeoutMillis);
    } else if (follower != null) {
      standIfSilent(follower, TimeDuration.valueOf(timeoutMillis, TimeUnit.MILLISECONDS));
    }
  }

  private void standIfSilent(Object follower, TimeDuration timeout)
      throws ReflectiveOperationException {
    synchronized (division) {
      if ((Boolean) MAY_STAND.invoke(follower, timeout)) {
        // The election is not forced, so it starts with a pre-vote, which a live leader survives.
        STAND.invoke(division, false);
      }
    }
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
