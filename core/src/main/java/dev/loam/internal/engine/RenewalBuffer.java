package dev.loam.internal.engine;

import dev.loam.Key;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Renewal;
import dev.loam.internal.storage.tree.Node;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Buffers renewals, which are reads that extend the deadlines of idle nodes, so that many are
 * stored in one commit.
 */
final class RenewalBuffer implements Context.PendingReads {
  private static final long LONGEST_WAIT_MILLIS = 700;

  /** A node with less time left than this could expire before the next batch is stored. */
  private static final long SAFE_MILLIS = 2 * MaintenanceThread.TICK_MILLIS + 100;

  private static final int MAX_WAITING = 100_000;
  private static final int KEYS_IN_A_COMMIT = 1024;

  private Map<Key, Read> waiting = new HashMap<>();
  private volatile long storeByMillis = Node.NEVER;

  /** A key's last read. It is changed in place, since a few keys get most reads. */
  private static final class Read {
    int parentHash;
    long millis;
  }

  /** Takes the renewals of one read, and returns those that must be stored before it answers. */
  synchronized Lifetimes.@Nullable Renew add(List<Renewal> renewals) {
    Map<Key, Read> urgent = null;
    for (int i = 0; i < renewals.size(); i++) {
      Renewal renewal = renewals.get(i);
      long left = renewal.deadline().deadlineMillis() - renewal.readMillis();
      if (renewal.isUrgent() || left < SAFE_MILLIS) {
        urgent = urgent == null ? new HashMap<>() : urgent;
        note(urgent, renewal.key(), renewal.readMillis());
      } else {
        note(waiting, renewal.key(), renewal.readMillis());
        long wait = waiting.size() > MAX_WAITING ? 0 : Math.min(LONGEST_WAIT_MILLIS, left / 4);
        if (renewal.readMillis() + wait < storeByMillis) {
          storeByMillis = renewal.readMillis() + wait;
        }
      }
    }
    return urgent == null ? null : command(urgent.entrySet().iterator(), urgent.size());
  }

  private static void note(Map<Key, Read> reads, Key key, long millis) {
    Read read = reads.get(key);
    if (read == null) {
      read = new Read();
      read.parentHash = key.parent().hashCode();
      reads.put(key, read);
    }
    read.millis = Math.max(read.millis, millis);
  }

  /** Takes back renewals that could not be stored, to be tried again with the next ones. */
  synchronized void putBack(Lifetimes.Renew failed, long nowMillis) {
    for (int i = 0; i < failed.keys().length && waiting.size() < MAX_WAITING / 2; i++) {
      note(waiting, failed.keys()[i], failed.readMillis()[i]);
    }
    storeByMillis = Math.min(storeByMillis, nowMillis + LONGEST_WAIT_MILLIS);
  }

  @Override
  public synchronized long lastReadMillis(Key key) {
    Read read = waiting.get(key);
    return read == null ? 0 : read.millis;
  }

  boolean areWaiting() {
    return storeByMillis != Node.NEVER;
  }

  /** Returns whether the waiting renewals should be stored, also if the clock has been set back. */
  boolean areDue(long nowMillis) {
    long storeBy = storeByMillis;
    return storeBy != Node.NEVER
        && (nowMillis >= storeBy || nowMillis < storeBy - 2 * LONGEST_WAIT_MILLIS);
  }

  /** Takes all waiting renewals, as commits small enough not to hold other writes up. */
  List<Lifetimes.Renew> drain() {
    Map<Key, Read> taken;
    synchronized (this) {
      taken = waiting;
      waiting = taken.isEmpty() ? taken : new HashMap<>(2 * taken.size());
      storeByMillis = Node.NEVER;
      if (taken.isEmpty()) {
        return List.of();
      }
    }
    List<Lifetimes.Renew> commands = new ArrayList<>();
    Iterator<Map.Entry<Key, Read>> reads = byParent(taken).iterator();
    for (int left = taken.size(); left > 0; left -= KEYS_IN_A_COMMIT) {
      commands.add(command(reads, Math.min(left, KEYS_IN_A_COMMIT)));
    }
    return commands;
  }

  /** Puts siblings together, so that each commit rewrites few ancestors. */
  private static List<Map.Entry<Key, Read>> byParent(Map<Key, Read> reads) {
    List<Map.Entry<Key, Read>> all = new ArrayList<>(reads.entrySet());
    if (all.size() <= KEYS_IN_A_COMMIT) {
      return all;
    }
    long[] order = new long[all.size()];
    for (int i = 0; i < order.length; i++) {
      order[i] = (long) all.get(i).getValue().parentHash << 32 | i;
    }
    Arrays.sort(order);
    List<Map.Entry<Key, Read>> sorted = new ArrayList<>(all.size());
    for (long place : order) {
      sorted.add(all.get((int) place));
    }
    return sorted;
  }

  private static Lifetimes.Renew command(Iterator<Map.Entry<Key, Read>> reads, int count) {
    Lifetimes.Renew renew = new Lifetimes.Renew(new Key[count], new long[count]);
    for (int i = 0; i < count; i++) {
      Map.Entry<Key, Read> read = reads.next();
      renew.keys()[i] = read.getKey();
      renew.readMillis()[i] = read.getValue().millis;
    }
    return renew;
  }
}
