package dev.loam.server.net;

import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;

/**
 * Times one connection's requests, from the read that brought each to the flush of its reply. It
 * reads the clock for each read and each flush, so a pipelined request costs it only a count. It
 * stands in front of the {@link Connection} in the channel's pipeline.
 */
public final class RequestTimer extends ChannelDuplexHandler {
  private final DurationHistogram durations;
  private long lastReadNanos;

  /** The replies that are not yet counted, whose requests all came with one read. */
  private int answeredCount;

  private long answeredSinceNanos;

  public RequestTimer(DurationHistogram durations) {
    this.durations = durations;
  }

  /** Returns the start of a request that is being read, to be passed to {@link #answered}. */
  public long start() {
    return lastReadNanos;
  }

  public void answered(long startNanos) {
    if (startNanos != answeredSinceNanos) {
      observe();
      answeredSinceNanos = startNanos;
    }
    answeredCount++;
  }

  private void observe() {
    if (answeredCount > 0) {
      durations.observe(System.nanoTime() - answeredSinceNanos, answeredCount);
      answeredCount = 0;
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    lastReadNanos = System.nanoTime();
    context.fireChannelRead(message);
  }

  @Override
  public void flush(ChannelHandlerContext context) {
    observe();
    context.flush();
  }
}
