package dev.loam.server.net;

import io.netty.util.concurrent.FastThreadLocal;

/**
 * Keeps the relays of one event loop from taking all of its time. Each send costs a system call,
 * however few events it holds, so a hundred listeners would otherwise hold up every write. A relay
 * that has just sent waits in proportion to what the others have spent since, and then sends all
 * that has gathered. One that is alone, or has been quiet, never waits.
 */
final class SendPacing {
  static final long LONGEST_WAIT_NANOS = 10_000_000;

  /** A relay's sends lie this many times as far apart as the other relays' sends take. */
  private static final int SPACING = 8;

  private static final FastThreadLocal<Loop> LOOPS =
      new FastThreadLocal<>() {
        @Override
        protected Loop initialValue() {
          return new Loop();
        }
      };

  /** What the relays of one loop share. */
  static final class Loop {
    private long spentNanos;
  }

  private final Loop loop;
  private long sentAtNanos;
  private long spentAtSendNanos;
  private boolean hasSent;

  SendPacing(Loop loop) {
    this.loop = loop;
  }

  /** Returns the pacing of a new relay on the calling thread's loop. */
  static SendPacing onThisLoop() {
    return new SendPacing(LOOPS.get());
  }

  void noteSend(long startNanos, long endNanos) {
    loop.spentNanos += endNanos - startNanos;
    spentAtSendNanos = loop.spentNanos;
    sentAtNanos = endNanos;
    hasSent = true;
  }

  long nanosToWait(long nowNanos) {
    long gap = Math.min(LONGEST_WAIT_NANOS, SPACING * (loop.spentNanos - spentAtSendNanos));
    return hasSent ? Math.max(0, gap - (nowNanos - sentAtNanos)) : 0;
  }
}
