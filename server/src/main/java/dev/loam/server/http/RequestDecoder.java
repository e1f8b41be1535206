package dev.loam.server.http;

import dev.loam.LoamException;
import dev.loam.server.net.Network;
import dev.loam.server.net.PendingRequest;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.netty.util.AsciiString;
import java.util.List;

/** Netty's decoder, which also tells where requests end and can stop after one. */
final class RequestDecoder extends HttpRequestDecoder {
  private static final int LINE_BYTES = 64 << 10;
  private static final int HEADER_BYTES = 32 << 10;

  /** A short header takes far more heap than its bytes. */
  private static final int MOST_HEADERS = 200;

  private static final int MOST_HELD_BYTES = 2 << 20;

  private int headBytes;
  private int lastHeadBytes;
  private int headerCount;
  private boolean isMidRequest;
  private boolean isHolding;

  RequestDecoder() {
    super(
        new HttpDecoderConfig()
            .setMaxInitialLineLength(LINE_BYTES)
            .setMaxHeaderSize(HEADER_BYTES)
            .setMaxChunkSize(PendingRequest.SMALL_BYTES));
  }

  /**
   * Returns the refusal for what the decoder could not read. Netty's own message is not used,
   * because it may quote a token.
   */
  static Problem refusal(Throwable cause) {
    if (cause instanceof TooLongHttpLineException) {
      return new Problem(
          414,
          LoamException.Kind.LIMIT,
          "the request line is past the limit of 64 KiB; send long keys to /v1/txn");
    } else if (cause instanceof TooLongHttpHeaderException) {
      return new Problem(
          431, LoamException.Kind.LIMIT, "the headers are past the limit of 32 KiB or 200 lines");
    }
    return new Problem(400, LoamException.Kind.INVALID, "the request is not well-formed HTTP/1.1");
  }

  boolean isMidRequest() {
    return isMidRequest;
  }

  /** Returns the bytes that have arrived of the present request's head. */
  int headBytes() {
    return isMidRequest ? Math.max(headBytes + actualReadableBytes(), lastHeadBytes) : 0;
  }

  /** Returns the size of the last head that was decoded. */
  int lastHeadBytes() {
    return lastHeadBytes;
  }

  @Override
  protected AsciiString splitHeaderName(byte[] line, int start, int length) {
    if (++headerCount > MOST_HEADERS) {
      throw new TooLongHttpHeaderException();
    }
    return super.splitHeaderName(line, start, length);
  }

  /** Keeps the bytes after the last request, which may belong to another protocol. */
  void hold() {
    isHolding = true;
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out)
      throws Exception {
    if (isHolding) {
      // Only a client that never waits for the answer gets this far ahead.
      if (in.readableBytes() > MOST_HELD_BYTES) {
        in.skipBytes(in.readableBytes());
        Network.hangUp(context.channel());
      }
      return;
    }
    int before = in.readableBytes();
    super.decode(context, in, out);
    headBytes += before - in.readableBytes();
    isMidRequest = out.isEmpty() || !(out.get(out.size() - 1) instanceof LastHttpContent);
    if (!out.isEmpty()) {
      lastHeadBytes = out.get(0) instanceof HttpRequest ? headBytes : lastHeadBytes;
      headBytes = 0;
      headerCount = 0;
    }
  }
}
