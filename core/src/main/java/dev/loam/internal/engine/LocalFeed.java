package dev.loam.internal.engine;

import dev.loam.Event;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.machine.Events;
import dev.loam.internal.storage.tree.Commit;
import dev.loam.internal.storage.tree.Tree;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A feed that is a cursor into the recent commits, and before those into the tree's history. Its
 * reader pulls events, so a slow reader holds up nobody else.
 */
final class LocalFeed implements Feed {
  private final CommitSource source;
  private final Interest interest;
  private final InstantSource clock;
  private final Semaphore wakeUps = new Semaphore(0);
  private final ArrayDeque<History.CommitRange> ranges = new ArrayDeque<>();
  private Iterator<Commit> commits = Collections.emptyIterator();
  private @Nullable PastFeed past;

  /**
   * The revision up to which it reads the tree's history, because the recent commits start there.
   */
  private long pastEnd;

  private volatile long position;

  /**
   * For a topic, a revision up to which no message follows the position, so that those commits need
   * not be read.
   */
  private volatile long quietThrough;

  private volatile @Nullable Runnable listener;
  private volatile boolean isClosed;

  /**
   * Where to go on from, if the feed was asked to start after a revision that is yet to come, or
   * that its token may not see.
   */
  private volatile long restartAt = -1;

  LocalFeed(CommitSource source, Interest interest, long afterRevision, InstantSource clock) {
    this.source = source;
    this.interest = interest;
    this.clock = clock;
    long revision = source.current().revision();
    position = afterRevision < 0 ? revision : afterRevision;
    if (position > revision) {
      restartAt = revision;
    } else if (position < interest.firstVisible()) {
      restartAt = interest.firstVisible();
    }
    source.history().register(this);
  }

  @Override
  public @Nullable Event pollNow() {
    return pollNow(heapBytes -> true);
  }

  @Override
  public @Nullable Event pollNow(LongPredicate mayDecode) {
    if (restartAt >= 0) {
      return gapThrough(restartAt);
    }
    long known = source.known().revision();
    position = position();
    while (!isClosed && position < known) {
      if (commits.hasNext()) {
        Commit commit = commits.next();
        if (commit.revision() > position + 1) {
          // The store is a restored copy, and this commit has skipped the revisions that the
          // original store may have used.
          return gapThrough(commit.revision());
        } else if (commit.revision() > position) {

          position = commit.revision();
          Event event = eventOf(commit);
          if (event != null) {
            return event;
          }
        }
      } else if (recentStart(known) > position) {
        Event event = nextFromHistory(Math.min(known, recentStart(known)));
        if (event != null) {
          return event;
        }
      } else {
        commits = Collections.emptyIterator();
        if (!mayDecode.test(ranges.element().heapBytes())) {
          return null;
        }
        commits = ranges.remove().commits().iterator();
      }
    }
    if (!commits.hasNext()) {
      // The exhausted iterator would keep its commits in memory.
      commits = Collections.emptyIterator();
    }
    return null;
  }

  private @Nullable Event eventOf(Commit commit) {
    return switch (interest.kind()) {
      case SUBTREE -> Events.of(commit, interest.key(), interest.scope(), source.known());
      case TOPIC -> Events.ofTopic(commit, interest.key());
      case RELEASES -> Events.ofReleases(commit, interest.key());
    };
  }

  /** Returns the revision from which the recent commits go on, and fetches the first of them. */
  private long recentStart(long known) {
    if (position < pastEnd) {
      return pastEnd;
    } else if (ranges.isEmpty() && !ranges.addAll(source.history().after(position))) {
      return known;
    }
    return ranges.element().revisionBefore;
  }

  /** Moves on through the tree's history, towards the recent commits. */
  private @Nullable Event nextFromHistory(long through) {
    past = past == null ? new PastFeed(interest) : past;
    pastEnd = through;
    PastFeed.Step step = past.next(source.known(), position, through, clock.millis());
    position = step.position();
    return step.isGap() ? gapThrough(position) : step.event();
  }

  private Event gapThrough(long revision) {
    position = revision;
    restartAt = -1;
    return new Event(revision, clock.instant(), List.of());
  }

  @Override
  public Optional<Event> poll(Duration timeout) throws InterruptedException {
    long start = System.nanoTime();
    long timeoutNanos = TimeUnit.NANOSECONDS.convert(timeout);
    while (true) {
      wakeUps.drainPermits();
      Event event = isClosed ? null : pollNow();
      if (event != null
          || isClosed
          || !wakeUps.tryAcquire(
              timeoutNanos - (System.nanoTime() - start), TimeUnit.NANOSECONDS)) {
        return Optional.ofNullable(event);
      }
    }
  }

  @Override
  public long position() {
    return Math.max(position, quietThrough);
  }

  @Override
  public void onReady(Runnable newListener) {
    listener = newListener;
  }

  /**
   * Returns whether the tree may hold events for this feed. For a topic, that needs a new message.
   */
  boolean isConcernedBy(Tree tree) {
    return interest.kind() != Interest.Kind.TOPIC
        || restartAt >= 0
        || tree.lastMessageRevision() > position();
  }

  void wakeFor(Tree tree) {
    if (!isConcernedBy(tree)) {
      quietThrough = Math.max(quietThrough, tree.revision());
    } else {
      wake();
    }
  }

  void wake() {
    if (wakeUps.availablePermits() == 0) {
      wakeUps.release();
    }
    Runnable toTell = listener;
    if (toTell != null) {
      try {
        toTell.run();
      } catch (RuntimeException e) {
        // This is the committer's thread, and its commit must not look as though it had failed.
        System.getLogger("dev.loam")
            .log(System.Logger.Level.WARNING, "a watch was closed because its listener failed", e);
        close();
      }
    }
  }

  @Override
  public void close() {
    isClosed = true;
    source.history().unregister(this);
    wakeUps.release();
  }
}
