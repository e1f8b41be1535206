package dev.loam.internal.remote;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/** Lends lanes out, and has one thread that renews their leases and retires the idle ones. */
final class ChannelPool implements Runnable {
  private static final long IDLE_NANOS = 30_000_000_000L;
  private static final long MAX_RENEWAL_MILLIS = 1_000;

  private final Servers servers;
  private final Deque<ClientChannel> idle = new ArrayDeque<>();
  private final Set<ClientChannel> lent = new HashSet<>();
  private boolean isTended;
  private boolean isClosed;

  ChannelPool(Servers servers) {
    this.servers = servers;
  }

  static IllegalStateException closed() {
    return new IllegalStateException("the store is closed");
  }

  synchronized ClientChannel borrow() {
    if (isClosed) {
      throw closed();
    }
    ClientChannel lane = idle.isEmpty() ? new ClientChannel(servers) : idle.removeLast();
    lent.add(lane);
    if (!isTended) {
      isTended = true;
      startDaemon(this, "loam-remote-keeper");
    }
    return lane;
  }

  void giveBack(ClientChannel lane) {
    synchronized (this) {
      if (!lent.remove(lane)) {
        return;
      } else if (!isClosed) {
        lane.idleSinceNanos = System.nanoTime();
        idle.addLast(lane);
        return;
      }
    }
    lane.retire();
  }

  synchronized int lentCount() {
    return lent.size();
  }

  /** Retires the idle lanes now, and the others when their calls have finished. */
  void close() {
    List<ClientChannel> retired;
    synchronized (this) {
      isClosed = true;
      retired = new ArrayList<>(idle);
      idle.clear();
    }
    for (ClientChannel lane : retired) {
      lane.retire();
    }
  }

  static Thread startDaemon(Runnable work, String name) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  @Override
  public void run() {
    long renewalMillis = Math.min(MAX_RENEWAL_MILLIS, servers.patienceMillis() / 8);
    for (boolean hasLanes = true; hasLanes; ) {
      LockSupport.parkNanos(renewalMillis * 1_000_000);
      List<ClientChannel> busy;
      List<ClientChannel> retired = new ArrayList<>();
      synchronized (this) {
        busy = new ArrayList<>(lent);
        while (!idle.isEmpty() && System.nanoTime() - idle.getFirst().idleSinceNanos > IDLE_NANOS) {
          retired.add(idle.removeFirst());
        }
        hasLanes = !lent.isEmpty() || !idle.isEmpty();
        isTended = hasLanes;
      }
      for (ClientChannel lane : busy) {
        lane.tend(renewalMillis);
      }
      for (ClientChannel lane : retired) {
        lane.retire();
      }
    }
  }
}
