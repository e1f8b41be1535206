package dev.loam.server.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufOutputStream;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.DateFormatter;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Date;
import java.util.HexFormat;

/**
 * Writes the heads of responses and the frames of chunks straight into a connection's buffer. For a
 * small response, Netty's encoder takes a third more processor time and allocates a quarter more.
 */
final class Heads {
  static final String CHUNKED = "Transfer-Encoding: chunked\r\n";
  static final String CLOSE = "Connection: close\r\n";
  static final String LAST_CHUNK = "0\r\n\r\n";

  private static final byte[][] STATUS_LINES = new byte[600][];
  private static volatile CommonHeaders commonHeaders = CommonHeaders.at(0);

  static {
    for (int status = 100; status < STATUS_LINES.length; status++) {
      STATUS_LINES[status] =
          ("HTTP/1.1 " + status + " " + reason(status) + "\r\n").getBytes(US_ASCII);
    }
  }

  private Heads() {}

  /** The headers that all responses of one second share. */
  private record CommonHeaders(long second, byte[] lines) {
    static CommonHeaders at(long second) {
      String date = DateFormatter.format(Date.from(Instant.ofEpochSecond(second)));
      String lines = "Date: " + date + "\r\nX-Content-Type-Options: nosniff\r\n";
      return new CommonHeaders(second, lines.getBytes(US_ASCII));
    }
  }

  /** Returns the phrase for a status, as RFC 9110 has it. */
  static String reason(int status) {
    return switch (status) {
      case 413 -> "Content Too Large";
      case 414 -> "URI Too Long";
      case 422 -> "Unprocessable Content";
      default -> HttpResponseStatus.valueOf(status).reasonPhrase();
    };
  }

  /** Writes a head, with the given header lines on framing. */
  static void write(ByteBuf out, Response response, String framing) {
    write(out, response, "", framing);
  }

  /** Writes a head that another origin's page may be meant to read. */
  static void write(ByteBuf out, Response response, String corsHeaders, String framing) {
    long second = System.currentTimeMillis() / 1000;
    CommonHeaders current = commonHeaders;
    if (current.second != second) {
      current = CommonHeaders.at(second);
      commonHeaders = current;
    }
    out.writeBytes(STATUS_LINES[response.status()]).writeBytes(current.lines);
    ByteBufUtil.writeAscii(out, response.headers());
    if (!corsHeaders.isEmpty()) {
      ByteBufUtil.writeAscii(out, corsHeaders);
    }
    ByteBufUtil.writeAscii(out, framing);
    endLine(out);
  }

  /** Writes one chunk, unless it is empty: that would end the body. */
  static void writeChunk(ByteBuf out, byte[] bytes, int length) {
    if (length > 0) {
      ByteBufUtil.writeAscii(out, Integer.toHexString(length));
      endLine(endLine(out).writeBytes(bytes, 0, length));
    }
  }

  /** Returns a stream for one chunk, whose size is filled in when it is closed. */
  static OutputStream openChunk(ByteBuf out) {
    int sizeAt = out.writerIndex();
    return new ByteBufOutputStream(endLine(out.writeLong(0))) {
      @Override
      public void close() {
        out.setCharSequence(sizeAt, HexFormat.of().toHexDigits(writtenBytes()), US_ASCII);
        endLine(out);
      }
    };
  }

  private static ByteBuf endLine(ByteBuf out) {
    return out.writeShort('\r' << 8 | '\n');
  }
}
