package dev.loam.server.net;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOutboundBuffer;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Closes a connection whose peer stalls, or whose request has waited too long for the memory
 * budget. An idle connection has no timer and no time limit.
 */
final class Watchdog {
  /** A large request earns time as it arrives, so any sender faster than this gets through. */
  private static final long SLOWEST_BYTES_PER_SECOND = 16 << 10;

  private static final long TICK_MILLIS = 250;

  private enum Phase {
    OPEN,
    CLOSING,
    LINGERING,
    STOPPED
  }

  private final Connection connection;
  private final Channel channel;
  private final long timeoutMillis;
  private Phase phase = Phase.OPEN;
  private @Nullable Future<?> timer;
  private long requestMillis;
  private long silentMillis;
  private long memoryWaitMillis;
  private long blockedMillis;
  private long unsentBytes;
  private long closingMillis;
  private long lingerMillis;

  Watchdog(Connection connection, Channel channel) {
    this.connection = connection;
    this.channel = channel;
    this.timeoutMillis = connection.services.timeout().toMillis();
  }

  void heard() {
    silentMillis = 0;
  }

  void wrote() {
    blockedMillis = 0;
  }

  void requestArrived() {
    memoryWaitMillis = 0;
    requestMillis = 0;
  }

  void closing() {
    phase = Phase.CLOSING;
    review();
  }

  /** Notes that all output has been sent, and how long the peer may now be silent. */
  void lingering(long millis) {
    lingerMillis = millis;
    if (phase == Phase.CLOSING) {
      phase = Phase.LINGERING;
      silentMillis = 0;
    }
  }

  void stop() {
    phase = Phase.STOPPED;
    if (timer != null) {
      timer.cancel(false);
    }
  }

  /** Starts the timer if there is something to time. */
  void review() {
    if (timer == null
        && phase != Phase.STOPPED
        && (phase != Phase.OPEN
            || unsentNow() > 0
            || connection.awaitsPeer()
            || connection.isWaitingForMemory())) {
      timer = channel.eventLoop().schedule(this::tick, TICK_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  private void tick() {
    timer = null;
    if (isOutputStalled()) {
      connection.services.metrics().timeouts().inc();
      hangUp();
    } else if (phase == Phase.LINGERING) {
      silentMillis += TICK_MILLIS;
      if (silentMillis > lingerMillis) {
        hangUp();
      }
    } else if (connection.isWaitingForMemory()) {
      memoryWaitMillis += TICK_MILLIS;
      if (memoryWaitMillis > timeoutMillis) {
        connection.timeOutRequest();
      }
    } else if (connection.awaitsPeer() && isRequestOverdue()) {
      connection.services.metrics().timeouts().inc();
      connection.timeOutRequest();
    }
    review();
  }

  private boolean isOutputStalled() {
    long unsent = unsentNow();
    blockedMillis = unsent > 0 && unsent == unsentBytes ? blockedMillis + TICK_MILLIS : 0;
    unsentBytes = unsent;
    closingMillis += phase != Phase.OPEN && unsent == 0 ? TICK_MILLIS : 0;
    return Math.max(blockedMillis, closingMillis) > timeoutMillis;
  }

  /** Only the buffer itself shows progress within one large write. */
  private long unsentNow() {
    ChannelOutboundBuffer buffer = channel.unsafe().outboundBuffer();
    return buffer == null ? 0 : buffer.totalPendingWriteBytes() - buffer.currentProgress();
  }

  private boolean isRequestOverdue() {
    requestMillis += TICK_MILLIS;
    silentMillis += TICK_MILLIS;
    long earnedMillis = connection.arrivedBytes() * 1000L / SLOWEST_BYTES_PER_SECOND;
    return silentMillis > timeoutMillis || requestMillis > timeoutMillis + earnedMillis;
  }

  private void hangUp() {
    stop();
    Network.hangUp(channel);
  }
}
