package dev.loam.internal.steps;

import dev.loam.LoamException;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.commands.steps.Decision;
import dev.loam.internal.commands.steps.Lease;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The sleep of a caller that has found a key busy. It is woken when a lease on the key ends or a
 * waiter leaves. A timer is left only for what no commit tells: a death, and the passing of time.
 */
public final class ReleaseWait implements AutoCloseable {
  /**
   * A waiter this far back stops following while releases come faster than it looks, since each
   * follower reads every commit. It follows again as soon as the line stands still.
   */
  private static final int FAR_BACK = 32;

  private static final int BURST_RELEASES = 8;

  /** A wait that is over this soon costs less than a feed, which may need a connection. */
  private static final long BRIEF_MILLIS = 5;

  /** This is well within the time for which a free key is kept for a waiter. */
  private static final long LOOK_MILLIS = 150;

  private final long turnMillis;
  private @Nullable Supplier<Feed> follow;
  private @Nullable Feed releases;

  /** The fence of the first holder at the last look, or -1 before there was one. */
  private long lastFence = -1;

  /**
   * Makes a wait that starts a feed of the key's releases when it needs one.
   *
   * @param turnMillis about how long the turn of each waiter ahead takes at least
   */
  ReleaseWait(long turnMillis, @Nullable Supplier<Feed> follow) {
    this.turnMillis = turnMillis;
    this.follow = follow;
  }

  /**
   * Sleeps until the decision may have changed, or for {@code leftMillis} at most, and returns
   * whether a release has ended the sleep.
   */
  boolean sleep(Decision busy, long waitedMillis, long leftMillis) throws InterruptedException {
    boolean isFarBack = busy.ahead() >= FAR_BACK;
    long fence = busy.leases().isEmpty() ? 0 : busy.lease().fence();
    boolean standsStill = fence == lastFence && !busy.isKeptForAnother();
    lastFence = fence;
    Feed feed = releases;
    if (feed != null) {
      if (new HolderWatch(busy.leases()).sleep(feed, Math.min(untilLook(busy), leftMillis))) {
        // The waiter that is next gets the processor first.
        Thread.sleep(Math.min(untilNearMillis(busy.ahead()), leftMillis));
        // One look at the key answers all the releases so far.
        for (int count = 0; feed.pollNow() != null; count++) {
          if (isFarBack && count == BURST_RELEASES) {
            close();
            break;
          }
        }
        return true;
      }
    } else if (follow == null || waitedMillis < BRIEF_MILLIS || (isFarBack && !standsStill)) {
      long millis = Math.max(1 + busy.ahead(), follow == null ? waitedMillis / 4 : 0);
      Thread.sleep(Math.min(millis, Math.min(LOOK_MILLIS, leftMillis)));
    } else {
      // A release may come before the feed begins, so the caller looks once more.
      startFollowing(follow);
    }
    return false;
  }

  /** Returns how long those ahead will take at least, if their work is like the caller's. */
  private long untilNearMillis(long ahead) {
    return Math.min(ahead * turnMillis + (ahead > 1 ? ahead : 0), LOOK_MILLIS);
  }

  private void startFollowing(Supplier<Feed> feeds) {
    try {
      releases = feeds.get();
    } catch (LoamException refusal) {
      // A server that has no room for a feed can still be asked again and again.
      follow = null;
    }
  }

  /** Returns how long a waiter may sleep if nothing is released. */
  public static long untilLook(Decision busy) {
    if (busy.isKeptForAnother()) {
      return LOOK_MILLIS;
    }
    long millis = busy.leases().isEmpty() ? Recurrence.sleepMillis(busy) : Long.MAX_VALUE;
    for (Lease lease : busy.leases()) {
      millis = Math.min(millis, ClaimPatience.untilLookAt(lease));
    }
    return millis;
  }

  @Override
  public void close() {
    if (releases != null) {
      releases.close();
      releases = null;
    }
  }
}
