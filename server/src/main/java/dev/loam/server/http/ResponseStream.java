package dev.loam.server.http;

import static java.util.Objects.requireNonNull;

import dev.loam.server.net.ChannelStream;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufOutputStream;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import java.io.OutputStream;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The body of a streamed response. One that stays short is sent whole, with its length. */
public final class ResponseStream extends ChannelStream {
  private final HttpRequest request;
  private final Supplier<String> commonHeaders;
  private @Nullable Response head;

  ResponseStream(HttpConnection connection, HttpRequest request, Supplier<String> commonHeaders) {
    super(connection.channel(), connection.listener.services);
    this.request = request;
    this.commonHeaders = commonHeaders;
  }

  /** Sets the status and the headers, and returns the stream for the body. */
  public ResponseStream start(Response head) {
    this.head = head;
    return this;
  }

  /**
   * Returns whether a client supports chunked encoding. For one that does not, closing ends the
   * body.
   */
  static boolean takesChunks(HttpRequest request) {
    return request.protocolVersion().minorVersion() > 0;
  }

  /** Writes a piece of a body of unknown length. */
  static void writePiece(ByteBuf out, HttpRequest request, byte[] bytes, int length) {
    if (request.method().equals(HttpMethod.HEAD)) {
      return;
    } else if (takesChunks(request)) {
      Heads.writeChunk(out, bytes, length);
    } else {
      out.writeBytes(bytes, 0, length);
    }
  }

  /** Returns a stream for a piece that will not be empty. Closing it ends the piece. */
  static OutputStream openPiece(ByteBuf out, HttpRequest request) {
    return takesChunks(request) ? Heads.openChunk(out) : new ByteBufOutputStream(out);
  }

  /** Ends a body of unknown length. */
  static void writeEnd(ByteBuf out, HttpRequest request) {
    if (takesChunks(request) && !request.method().equals(HttpMethod.HEAD)) {
      ByteBufUtil.writeAscii(out, Heads.LAST_CHUNK);
    }
  }

  @Override
  protected void frame(ByteBuf out, byte[] bytes, int length) {
    if (!hasSent()) {
      Heads.write(
          out,
          requireNonNull(head),
          commonHeaders.get(),
          takesChunks(request) ? Heads.CHUNKED : Heads.CLOSE);
    }
    writePiece(out, request, bytes, length);
  }

  /** Returns the head with what has not been sent of the body. */
  Response remainder() {
    return requireNonNull(head).withBody(rest());
  }
}
