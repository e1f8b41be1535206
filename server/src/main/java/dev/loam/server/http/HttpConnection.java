package dev.loam.server.http;

import dev.loam.LoamException;
import dev.loam.server.net.Connection;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.LastHttpContent;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns what the decoder reads into {@link Exchange}s. */
final class HttpConnection extends Connection {
  final HttpListener listener;
  private final RequestDecoder decoder;
  private @Nullable Exchange current;

  HttpConnection(HttpListener listener, RequestDecoder decoder) {
    super(listener.services);
    this.listener = listener;
    this.decoder = decoder;
  }

  @Override
  protected void read(Object message) {
    if (message instanceof HttpRequest head) {
      current = new Exchange(this, head, decoder.lastHeadBytes());
      begin(current);
      current.admit();
    }
    if (message instanceof HttpContent content && current != null) {
      current.take(content);
    }
    if (message instanceof LastHttpContent && current != null) {
      end(current);
    }
  }

  /**
   * Stops reading a request. If part of it has yet to arrive, no further request is read from this
   * connection.
   */
  void cutShort(Exchange exchange) {
    if (current == exchange) {
      endInput();
      end(exchange);
    }
  }

  private void end(Exchange exchange) {
    current = null;
    exchange.arrived();
    if (exchange.asksForUpgrade()) {
      decoder.hold();
    }
    if (exchange.asksForUpgrade() || !exchange.keepsAlive()) {
      endInput();
    }
    received(exchange);
  }

  /** Hands the channel over, with the bytes that followed the request. */
  void upgrade(Consumer<Channel> takeOver) {
    Channel channel = channel();
    leave(
        () -> {
          takeOver.accept(channel);
          channel.pipeline().remove(decoder);
        });
  }

  @Override
  protected boolean isMidRequest() {
    return decoder.isMidRequest();
  }

  @Override
  protected int headBytes() {
    return decoder.headBytes();
  }

  @Override
  protected void sayLastWords(LoamException why) {
    Response response =
        why.kind() == LoamException.Kind.TIMED_OUT
            ? new Problem(408, why.kind(), String.valueOf(why.getMessage())).response()
            : Problem.responseTo(why);
    Heads.write(
        out(), response, "Content-Length: " + response.body().length + "\r\n" + Heads.CLOSE);
    out().writeBytes(response.body());
  }
}
