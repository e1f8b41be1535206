package dev.loam.internal.remote;

import dev.loam.internal.process.Daemons;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/**
 * A pool of {@link ClientChannel}s. One timer thread renews the session leases of the borrowed
 * channels and closes those that have been idle for long.
 */
final class ChannelPool implements Runnable {
  private static final long IDLE_NANOS = 30_000_000_000L;
  private static final long MAX_RENEWAL_MILLIS = 1_000;

  private final Servers servers;
  private final Deque<ClientChannel> idle = new ArrayDeque<>();
  private final Set<ClientChannel> borrowed = new HashSet<>();
  private boolean hasTimerThread;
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
    ClientChannel channel = idle.isEmpty() ? new ClientChannel(servers) : idle.removeLast();
    borrowed.add(channel);
    if (!hasTimerThread) {
      hasTimerThread = true;
      Daemons.start(this, "loam-remote-timer");
    }
    return channel;
  }

  void giveBack(ClientChannel channel) {
    synchronized (this) {
      if (!borrowed.remove(channel)) {
        return;
      } else if (!isClosed) {
        channel.idleSinceNanos = System.nanoTime();
        idle.addLast(channel);
        return;
      }
    }
    channel.retire();
  }

  synchronized int borrowedCount() {
    return borrowed.size();
  }

  /** Retires the idle channels now, and the others when their calls have finished. */
  void close() {
    List<ClientChannel> retired;
    synchronized (this) {
      isClosed = true;
      retired = new ArrayList<>(idle);
      idle.clear();
    }
    for (ClientChannel channel : retired) {
      channel.retire();
    }
  }

  @Override
  public void run() {
    long renewalMillis = Math.min(MAX_RENEWAL_MILLIS, servers.timeoutMillis() / 8);
    for (boolean hasChannels = true; hasChannels; ) {
      LockSupport.parkNanos(renewalMillis * 1_000_000);
      List<ClientChannel> busy;
      List<ClientChannel> retired = new ArrayList<>();
      synchronized (this) {
        busy = new ArrayList<>(borrowed);
        while (!idle.isEmpty() && System.nanoTime() - idle.getFirst().idleSinceNanos > IDLE_NANOS) {
          retired.add(idle.removeFirst());
        }
        hasChannels = !borrowed.isEmpty() || !idle.isEmpty();
        hasTimerThread = hasChannels;
      }
      for (ClientChannel channel : busy) {
        channel.onTimer(renewalMillis);
      }
      for (ClientChannel channel : retired) {
        channel.retire();
      }
    }
  }
}
