package dev.loam.internal.steps;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.internal.backend.CommandExecutor;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.commands.steps.Decision;
import dev.loam.internal.commands.steps.QueueCommands;
import dev.loam.internal.commands.steps.QueueCounts;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Claims an item for one caller, and sleeps while there is none. It is woken by a change to the
 * list, or else when a delayed item is due or another holder's item may have to be taken back.
 */
public final class ItemWait implements AutoCloseable {
  private final CommandExecutor backend;
  private final Key list;
  private final Supplier<Feed> follow;
  private @Nullable Feed changes;
  private boolean isClosed;

  /**
   * Makes a wait that follows nothing until it finds the list empty.
   *
   * @param follow starts a feed of the list's changes
   */
  public ItemWait(CommandExecutor backend, Key list, Supplier<Feed> follow) {
    this.backend = backend;
    this.list = list;
    this.follow = follow;
  }

  /** Returns the decision to run an item, or that there is none once the patience has run out. */
  public Decision claim(LeaseAcquirer acquirer, ClaimPatience patience) {
    long startNanos = System.nanoTime();
    try {
      while (true) {
        Decision decision = acquirer.decide(0);
        if (decision.outcome() != Decision.Outcome.EMPTY || patience.isNone()) {
          return decision;
        }
        QueueCounts backlog = backend.execute(new QueueCommands.Count(list));
        long waitedMillis = (System.nanoTime() - startNanos) / 1_000_000;
        long millis = patience.sleepMillis(decision, backlog, waitedMillis);
        if (millis == ClaimPatience.OVER || !sleep(decision, millis)) {
          return decision;
        }
      }
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      throw new LoamException(
          LoamException.Kind.BUSY, "the wait for " + list + " was interrupted", interrupt);
    } finally {
      // A feed that nobody reads during the work would only fall behind.
      stopFollowing();
    }
  }

  /** Returns false if the wait has been closed. */
  private boolean sleep(Decision empty, long millis) throws InterruptedException {
    Feed feed;
    synchronized (this) {
      if (isClosed) {
        return false;
      } else if (changes == null) {
        // An item may have come before the feed began, so the caller looks once more.
        changes = follow.get();
        return true;
      }
      feed = changes;
    }
    if (new HolderWatch(empty.leases()).sleep(feed, millis)) {
      while (feed.pollNow() != null) {
        // One look at the list answers all the changes so far.
      }
    }
    synchronized (this) {
      return !isClosed;
    }
  }

  private synchronized void stopFollowing() {
    if (changes != null) {
      changes.close();
      changes = null;
    }
  }

  /** Ends the present wait and all later ones. Any thread may call it. */
  @Override
  public synchronized void close() {
    isClosed = true;
    stopFollowing();
  }
}
