package dev.loam.cluster.ratis;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.ratis.server.leader.FollowerInfo;

/** The followers as their leader sees them. On any other node there are none. */
public final class Followers {
  private static final Executor SOON = after(4);

  /** Under load the next append comes sooner than this, and announces the commit at no cost. */
  private static final Executor AFTER_NEXT_APPEND = after(40);

  private final Set<FollowerAppender> appenders = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean isNoticeScheduled = new AtomicBoolean();
  private volatile Executor later = SOON;
  private volatile long committedIndex;

  private static Executor after(long millis) {
    return CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS, Runnable::run);
  }

  void add(FollowerAppender appender) {
    appenders.add(appender);
  }

  void remove(FollowerAppender appender) {
    appenders.remove(appender);
  }

  public List<FollowerInfo> all() {
    return appenders.stream().map(FollowerAppender::getFollower).toList();
  }

  /** Returns whether a follower still lacks an entry, and is making progress towards it. */
  public boolean isAwaited(long index) {
    return appenders.stream()
        .anyMatch(
            appender -> appender.getFollower().getMatchIndex() < index && appender.isAdvancing());
  }

  /** Returns the index after which a {@link CatchUp} needs the log, or {@link Long#MAX_VALUE}. */
  public long neededAfterIndex() {
    long index = Long.MAX_VALUE;
    for (FollowerAppender appender : appenders) {
      index = Math.min(index, appender.catchUp().neededAfterIndex());
    }
    return index;
  }

  /** Announces a commit at once to the node that proposed it, whose callers are waiting. */
  public void announceTo(String proposer, long index) {
    for (FollowerAppender appender : appenders) {
      if (appender.getFollowerId().toString().equals(proposer)) {
        appender.announceCommit(index);
      }
    }
  }

  /**
   * Announces a commit to all followers shortly. Ratis would do so only with the next heartbeat.
   *
   * @param isBusy whether another entry is likely to follow at once
   */
  public void announceCommit(long index, boolean isBusy) {
    if (!appenders.isEmpty()) {
      committedIndex = index;
      later = isBusy ? AFTER_NEXT_APPEND : SOON;
      scheduleNotice(index);
    }
  }

  private void scheduleNotice(long index) {
    if (isNoticeScheduled.compareAndSet(false, true)) {
      later.execute(() -> notice(index));
    }
  }

  private void notice(long index) {
    isNoticeScheduled.set(false);
    appenders.forEach(appender -> appender.announceCommit(index));
    long latest = committedIndex;
    if (latest > index) {
      scheduleNotice(latest);
    }
  }
}
