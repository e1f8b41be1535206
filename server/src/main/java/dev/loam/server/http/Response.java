package dev.loam.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Value;
import dev.loam.internal.value.json.Data;
import dev.loam.internal.value.json.JsonWriter;
import io.netty.handler.codec.http.HttpHeaderValidationUtil;

/**
 * A whole response.
 *
 * @param headers the header lines, each with its line break, apart from those for framing, such as
 *     Content-Length
 */
public record Response(int status, String headers, byte[] body) implements Answer {
  public static final String JSON = "application/json";
  public static final String TEXT = "text/plain; charset=utf-8";

  private static final byte[] NO_BODY = {};

  public static Response empty(int status) {
    return new Response(status, "", NO_BODY);
  }

  public static Response of(int status, String contentType, byte[] body) {
    return new Response(status, "Content-Type: " + contentType + "\r\n", body);
  }

  public static Response json(int status, Value value) {
    return of(status, JSON, JsonWriter.compact(Data.of(value)));
  }

  public static Response text(int status, String text) {
    return of(status, TEXT, text.getBytes(UTF_8));
  }

  /** Returns this response with one more header, whose value must not break the line. */
  public Response with(String name, String value) {
    if (HttpHeaderValidationUtil.validateValidHeaderValue(value) >= 0) {
      throw new IllegalArgumentException("the header " + name + " holds a control character");
    }
    return new Response(status, headers + name + ": " + value + "\r\n", body);
  }

  /** Returns this response with the ETag that stands for a revision. */
  public Response withTag(long revision) {
    return new Response(status, headers + "ETag: \"" + revision + "\"\r\n", body);
  }

  /** Returns this response with another body. */
  public Response withBody(byte[] content) {
    return new Response(status, headers, content);
  }

  /** Returns whether the status allows a body. */
  boolean hasContent() {
    return status >= 200 && status != 204 && status != 304;
  }
}
