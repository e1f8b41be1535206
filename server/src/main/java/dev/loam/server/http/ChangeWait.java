package dev.loam.server.http;

import dev.loam.Event;
import dev.loam.internal.backend.Reply;
import dev.loam.server.net.Relay;
import io.netty.buffer.ByteBuf;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Carries out an {@link Answer.Sleep}. It holds no thread, and sends nothing. Call its methods on
 * the event loop unless they say otherwise.
 */
final class ChangeWait implements Relay.Protocol {
  private final HttpConnection connection;
  private final long millis;
  private final Reply<?> whenOver;
  private final Relay relay;
  private @Nullable Future<?> timer;
  private boolean hasBegun;

  ChangeWait(HttpConnection connection, Answer.Sleep sleep, Reply<?> whenOver) {
    this.connection = connection;
    this.millis = sleep.millis();
    this.whenOver = whenOver;
    this.relay = new Relay(connection, sleep.interest(), sleep.afterRevision(), this);
  }

  /** Opens the feed, on a worker. */
  @Nullable Object open() {
    relay.open();
    return null;
  }

  /**
   * Starts to wait once the feed is open, and returns false if that has been done or is too late.
   */
  boolean begin() {
    if (hasBegun || relay.isStopped()) {
      return false;
    }
    hasBegun = true;
    timer = connection.channel().eventLoop().schedule(this::stop, millis, TimeUnit.MILLISECONDS);
    relay.start();
    return true;
  }

  void stop() {
    relay.stop();
    if (timer != null) {
      timer.cancel(false);
      timer = null;
      whenOver.complete(null, null);
    }
  }

  @Override
  public void encode(Event event, ByteBuf batch) {
    connection.post(this::stop);
  }

  /** The caller is shown no event, and its access is checked by whatever it does next. */
  @Override
  public void confirm(Reply<Object> reply) {
    reply.complete(null, null);
  }

  @Override
  public void fail(RuntimeException why) {
    stop();
  }
}
