package dev.loam.internal.engine;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Renewal;
import dev.loam.internal.storage.tree.Node;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Buffers renewals, which are reads that extend the deadlines of idle nodes, so that many are
 * stored in one commit. Reads go on while the store takes no writes, so a renewal that fails waits
 * for a later try.
 */
final class RenewalBuffer implements Context.PendingReads {
  private static final long LONGEST_WAIT_MILLIS = 700;

  /** A node with less time left than this could expire before the next batch is stored. */
  private static final long SAFE_MILLIS = 2 * MaintenanceThread.TICK_MILLIS + 100;

  /** So many keys are stored in the background at once, while their readers go on. */
  private static final int FULL_KEYS = 60_000;

  private static final int FULL_BYTES = 4 << 20;

  private final CommitSource source;
  private final InstantSource clock;

  /** Null while nothing waits, so that a process that renews nothing loads no more classes. */
  private @Nullable RenewalTable waiting;

  private long waitingUntilMillis = Node.NEVER;
  private final List<Storing> beingStored = new ArrayList<>();

  /** The time by which the most urgent of the reads, waiting or being stored, must be durable. */
  private volatile long storeByMillis = Node.NEVER;

  private volatile boolean isFull;

  /** Reads whose commits have been started. */
  private static final class Storing {
    final RenewalTable reads;
    final long storeByMillis;
    int openCommits;

    Storing(RenewalTable reads, long storeByMillis) {
      this.reads = reads;
      this.storeByMillis = storeByMillis;
    }
  }

  RenewalBuffer(CommitSource source, InstantSource clock) {
    this.source = source;
    this.clock = clock;
  }

  /** Takes the renewals of one read, and returns those that must be stored before it answers. */
  synchronized Lifetimes.@Nullable Renew add(List<Renewal> renewals) {
    List<Renewal> urgent = null;
    for (int i = 0; i < renewals.size(); i++) {
      Renewal renewal = renewals.get(i);
      long left = renewal.deadline().deadlineMillis() - renewal.readMillis();
      if (renewal.isUrgent() || left < SAFE_MILLIS) {
        urgent = urgent == null ? new ArrayList<>() : urgent;
        urgent.add(renewal);
      } else {
        RenewalTable table = waitingTable();
        table.note(renewal.key(), renewal.readMillis());
        waitUntil(renewal.readMillis() + Math.min(LONGEST_WAIT_MILLIS, left / 4));
        if (!isFull && (table.size() >= FULL_KEYS || table.keyBytes() >= FULL_BYTES)) {
          isFull = true;
        }
      }
    }
    return urgent == null ? null : Lifetimes.Renew.of(urgent);
  }

  private RenewalTable waitingTable() {
    if (waiting == null) {
      waiting = new RenewalTable();
    }
    return waiting;
  }

  private void waitUntil(long millis) {
    if (millis < waitingUntilMillis) {
      waitingUntilMillis = millis;
      reviewStoreBy();
    }
  }

  private void reviewStoreBy() {
    long earliest = waitingUntilMillis;
    for (Storing storing : beingStored) {
      earliest = Math.min(earliest, storing.storeByMillis);
    }
    storeByMillis = earliest;
  }

  /** Takes back renewals that could not be stored, to be tried again with the next ones. */
  synchronized void putBack(Lifetimes.Renew failed) {
    RenewalTable table = waitingTable();
    if (table.size() < FULL_KEYS / 2 && table.keyBytes() < FULL_BYTES / 2) {
      table.noteAll(failed);
    }
    waitUntil(clock.millis() + LONGEST_WAIT_MILLIS);
  }

  @Override
  public synchronized long lastReadMillis(Key key) {
    long millis = waiting == null ? 0 : waiting.lastReadMillis(key);
    for (int i = 0; i < beingStored.size(); i++) {
      millis = Math.max(millis, beingStored.get(i).reads.lastReadMillis(key));
    }
    return millis;
  }

  /** Returns whether some renewals are not durable yet. */
  boolean areWaiting() {
    return storeByMillis != Node.NEVER;
  }

  /**
   * Stores the renewals if they have waited long enough, or if the clock has been set back. If
   * there are only too many, it starts their commits once those before them are done.
   */
  void storeIfDue(long nowMillis) {
    long storeBy = storeByMillis;
    if (storeBy == Node.NEVER) {
      return;
    } else if (nowMillis >= storeBy || nowMillis < storeBy - 2 * LONGEST_WAIT_MILLIS) {
      storeAll();
    } else if (isFull) {
      awaitStarted();
      startStoring();
    }
  }

  /** Stores all renewals, and waits for that. */
  void storeAll() {
    Storing storing = takeWaiting();
    if (storing == null) {
      awaitStarted();
      return;
    }
    // Writes are applied in order, so it is enough to wait for the last.
    List<Lifetimes.Renew> commands = commandsOf(storing);
    for (int i = 0; i < commands.size() - 1; i++) {
      start(storing, commands.get(i));
    }
    try {
      store(commands.get(commands.size() - 1));
    } finally {
      noteStored(storing);
    }
  }

  /** Starts the commits of all renewals, so that they come before any later write. */
  void startStoring() {
    Storing storing = takeWaiting();
    if (storing != null) {
      for (Lifetimes.Renew renew : commandsOf(storing)) {
        start(storing, renew);
      }
    }
  }

  /** Stores some renewals, and waits for that. */
  void store(Lifetimes.Renew renew) {
    try {
      source.commit(renew);
    } catch (LoamException unwritable) {
      putBack(renew);
    }
  }

  /** Waits for the commits that have been started, by making an empty one behind them. */
  private void awaitStarted() {
    synchronized (this) {
      if (beingStored.isEmpty()) {
        return;
      }
    }
    store(Lifetimes.Renew.of(List.of()));
  }

  private synchronized @Nullable Storing takeWaiting() {
    Storing taken =
        waiting == null || waiting.size() == 0 ? null : new Storing(waiting, waitingUntilMillis);
    if (taken != null) {
      beingStored.add(taken);
    }
    waiting = null;
    waitingUntilMillis = Node.NEVER;
    isFull = false;
    reviewStoreBy();
    return taken;
  }

  private List<Lifetimes.Renew> commandsOf(Storing storing) {
    List<Lifetimes.Renew> commands = storing.reads.commands();
    synchronized (this) {
      storing.openCommits = commands.size();
    }
    return commands;
  }

  private void start(Storing storing, Lifetimes.Renew renew) {
    Reply<Void> whenStored =
        (nothing, failure) -> {
          if (failure != null) {
            putBack(renew);
          }
          noteStored(storing);
        };
    try {
      source.commit(renew, whenStored);
    } catch (LoamException unwritable) {
      whenStored.complete(null, unwritable);
    }
  }

  private synchronized void noteStored(Storing storing) {
    if (--storing.openCommits == 0) {
      beingStored.remove(storing);
      reviewStoreBy();
    }
  }
}
