package dev.loam.server.wire;

import dev.loam.LoamException;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.remote.Wire;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.server.access.Caller;
import dev.loam.server.net.Connection;
import dev.loam.server.net.Network;
import dev.loam.server.net.RequestTimer;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a connection's bytes into {@link WireCall}s, sends heartbeats, and ends its session if the
 * lease expires.
 */
final class WireConnection extends Connection {
  final WireDoor door;
  final Caller caller;
  final RequestTimer requestTimer;
  private @Nullable WireCall current;
  private long frameBytes;
  private int lengthBytesRead;
  private int unansweredCount;
  private @Nullable HeldSession session;
  private @Nullable FeedSender feedSender;
  private @Nullable Future<?> timer;

  /**
   * How long the client has been silent. It is counted in heartbeats and not by the clock, so that
   * a pause of the server costs nobody a lease.
   */
  private long silentMillis;

  WireConnection(WireDoor door, Caller caller) {
    super(door.services);
    this.door = door;
    this.caller = caller;
    this.requestTimer = new RequestTimer(door.durations);
  }

  void greet(long clientNumber) {
    channel().closeFuture().addListener(closed -> onClosed());
    send(Wire.start(Wire.Answer.HELLO, 0).u8(Wire.VERSION).fixed(clientNumber, 8));
    flush();
  }

  /** Adds a frame to what the next flush sends. */
  void send(Encoder frame) {
    out().writeBytes(Wire.seal(frame).array(), 0, frame.size());
  }

  @Override
  protected void read(Object message) {
    ByteBuf in = (ByteBuf) message;
    silentMillis = 0;
    while (takesInput() && in.isReadable()) {
      if (current != null) {
        int wanted = (int) frameBytes - current.contentBytes();
        current.append(in, Math.min(wanted, in.readableBytes()), (int) frameBytes);
      } else {
        frameBytes |= (long) in.readUnsignedByte() << (8 * lengthBytesRead++);
        if (lengthBytesRead == Wire.LENGTH_BYTES) {
          beginFrame();
        }
      }
      if (current != null && current.contentBytes() == frameBytes) {
        endFrame(current);
      }
    }
    scheduleHeartbeat();
  }

  private void beginFrame() {
    WireCall call = new WireCall(this);
    current = call;
    begin(call);
    try {
      Wire.checkRequest(frameBytes);
    } catch (LoamException tooLarge) {
      call.refuse(tooLarge);
      endInput();
      endFrame(call);
    }
  }

  private void endFrame(WireCall call) {
    current = null;
    frameBytes = 0;
    lengthBytesRead = 0;
    unansweredCount++;
    call.arrived();
    received(call);
  }

  /** Notes that a call is over. The client's silence counts from here. */
  void answered() {
    unansweredCount--;
    silentMillis = 0;
  }

  /** Returns the session, and refuses the request if there is none. */
  HeldSession session() {
    if (session == null) {
      throw LoamException.invalid("no transaction is open on this connection");
    }
    return session;
  }

  void hold(HeldSession begun) {
    endSession();
    session = begun;
  }

  void endSession() {
    if (session != null) {
      session.end();
      session = null;
    }
  }

  void follow(FeedSender started) {
    feedSender = started;
  }

  @Override
  protected boolean isMidRequest() {
    return lengthBytesRead > 0;
  }

  @Override
  protected void sayLastWords(LoamException why) {
    sayBye(String.valueOf(why.getMessage()));
  }

  private void sayBye(String why) {
    send(Wire.start(Wire.Answer.BYE, 0).text(why));
  }

  private void scheduleHeartbeat() {
    if (timer == null && (isClientWaiting() || session != null) && channel().isActive()) {
      timer =
          channel().eventLoop().schedule(this::heartbeat, Wire.BEAT_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  private boolean isClientWaiting() {
    return unansweredCount > 0 || isMidRequest();
  }

  private void heartbeat() {
    timer = null;
    silentMillis += Wire.BEAT_MILLIS;
    if (session != null && unansweredCount == 0 && silentMillis > session.leaseMillis()) {
      sayBye("its lease ran out");
      flush();
      Network.hangUp(channel());
      endSession();
      return;
    } else if (isClientWaiting() && channel().isWritable()) {
      send(
          Wire.start(Wire.Answer.BEAT, 0)
              .signed(feedSender == null ? Feed.NOW : feedSender.sentPosition()));
      flush();
    }
    scheduleHeartbeat();
  }

  private void onClosed() {
    endSession();
    if (timer != null) {
      timer.cancel(false);
    }
  }

  /** Tells an idle client that the server stops, so that its next write is not left in doubt. */
  final class ShutdownNotice extends ChannelInboundHandlerAdapter {
    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
      if (event == Network.Signal.DRAIN && !isClientWaiting()) {
        endInput();
        sayBye("it is stopping");
      }
      context.fireUserEventTriggered(event);
    }
  }
}
