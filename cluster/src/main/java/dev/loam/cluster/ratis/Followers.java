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
  /**
   * Followers other than the proposer hear of a commit after this delay, or with the next append.
   */
  private static final long NOTICE_DELAY_MILLIS = 4;

  private final Set<FollowerAppender> appenders = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean isNoticeScheduled = new AtomicBoolean();
  private final Executor later =
      CompletableFuture.delayedExecutor(NOTICE_DELAY_MILLIS, TimeUnit.MILLISECONDS, Runnable::run);

  private volatile long committedIndex;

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

  /**
   * Announces a commit to the followers, which Ratis would do only with the next heartbeat. The
   * node that proposed the entry has callers waiting, so it is told at once.
   */
  public void announceCommit(long index, String proposer) {
    if (appenders.isEmpty()) {
      return;
    }
    committedIndex = index;
    for (FollowerAppender appender : appenders) {
      if (appender.getFollowerId().toString().equals(proposer)) {
        appender.announceCommit(index);
      }
    }
    scheduleNotice(index);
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
