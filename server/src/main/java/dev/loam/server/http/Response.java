package dev.loam.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Value;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.json.Data;
import dev.loam.internal.value.json.JsonWriter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufOutputStream;
import io.netty.handler.codec.http.HttpHeaderValidationUtil;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * A whole response.
 *
 * @param headers the header lines, each with its line break, apart from those for framing, such as
 *     Content-Length
 * @param largeJson the body in place of the bytes, if it is too large to be spelled out in the heap
 */
public record Response(int status, String headers, byte[] body, @Nullable Value largeJson)
    implements Answer {
  public static final String JSON = "application/json";
  public static final String TEXT = "text/plain; charset=utf-8";

  private static final byte[] NO_BODY = {};

  /** Escapes can make JSON six times as long as its value. */
  private static final int LARGE_VALUE_BYTES = 256 << 10;

  public Response(int status, String headers, byte[] body) {
    this(status, headers, body, null);
  }

  public static Response empty(int status) {
    return new Response(status, "", NO_BODY);
  }

  public static Response of(int status, String contentType, byte[] body) {
    return new Response(status, "Content-Type: " + contentType + "\r\n", body);
  }

  public static Response json(int status, Value value) {
    return Packed.size(value) > LARGE_VALUE_BYTES
        ? new Response(status, "Content-Type: " + JSON + "\r\n", NO_BODY, value)
        : of(status, JSON, JsonWriter.compact(Data.of(value)));
  }

  public static Response text(int status, String text) {
    return of(status, TEXT, text.getBytes(UTF_8));
  }

  /** Returns this response with one more header, whose value must not break the line. */
  public Response with(String name, String value) {
    if (HttpHeaderValidationUtil.validateValidHeaderValue(value) >= 0) {
      throw new IllegalArgumentException("the header " + name + " holds a control character");
    }
    return new Response(status, headers + name + ": " + value + "\r\n", body, largeJson);
  }

  /** Returns this response with the ETag that stands for a revision. */
  public Response withTag(long revision) {
    return new Response(status, headers + "ETag: \"" + revision + "\"\r\n", body, largeJson);
  }

  /** Returns this response with another body. */
  public Response withBody(byte[] content) {
    return new Response(status, headers, content);
  }

  /** Returns whether the status allows a body. */
  boolean hasContent() {
    return status >= 200 && status != 204 && status != 304;
  }

  long bodyLength() {
    return largeJson == null ? body.length : JsonWriter.compactLength(Data.of(largeJson));
  }

  void writeBody(ByteBuf out) {
    if (largeJson == null) {
      out.writeBytes(body);
      return;
    }
    try {
      JsonWriter.write(Data.of(largeJson), 0, new ByteBufOutputStream(out));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
