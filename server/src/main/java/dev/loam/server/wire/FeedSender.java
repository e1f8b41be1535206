package dev.loam.server.wire;

import dev.loam.Event;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.remote.Wire;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.server.net.Relay;
import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** Sends a feed as frames. */
// The call and its relay are set as it starts.
@SuppressWarnings("NullAway.Init")
final class FeedSender implements Plan, Relay.Protocol {
  private final Interest interest;
  private final long afterRevision;
  private WireCall call;
  private Relay relay;
  private boolean isFollowing;

  FeedSender(Interest interest, long afterRevision) {
    this.interest = interest;
    this.afterRevision = afterRevision;
  }

  /** Returns the revision up to which every event has been handed to the connection. */
  long sentPosition() {
    return relay.sentPosition();
  }

  @Override
  public void start(WireCall started) {
    call = started;
    relay = new Relay(started.connection, interest, afterRevision, this);
    started.onWorker(
        () -> {
          relay.open(() -> started.connection.caller.firstVisibleRevision(started.backend()));
          return Value.of(relay.sentPosition());
        });
  }

  @Override
  public boolean finish(WireCall opened, @Nullable Value position) {
    if (relay.isStopped()) {
      opened.answer(refusal(opened, stopping()));
      return true;
    }
    isFollowing = true;
    Plan.super.finish(opened, position);
    opened.connection.follow(this);
    opened.connection.dropLaterRequests();
    relay.start();
    return false;
  }

  @Override
  public boolean isTimed() {
    return false;
  }

  @Override
  public void abandon() {
    fail(stopping());
  }

  private static LoamException stopping() {
    return new LoamException(LoamException.Kind.UNAVAILABLE, "the server is stopping");
  }

  @Override
  public void encode(Event event, ByteBuf batch) {
    Encoder frame = Wire.seal(Wire.event(call.id(), event));
    batch.writeBytes(frame.array(), 0, frame.size());
  }

  @Override
  public void confirm(Reply<Object> reply) {
    call.connection.caller.confirm(call.backend(), reply);
  }

  @Override
  public void fail(RuntimeException why) {
    relay.stop();
    if (isFollowing) {
      isFollowing = false;
      call.complete(null, why);
    }
  }
}
