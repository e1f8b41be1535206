package dev.loam.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.loam.LoamException;
import dev.loam.Value;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The other origins whose pages may use a listener. Credentials are never allowed: a page sends its
 * token itself, so a browser adds nothing that the page does not already have.
 */
public final class Cors {
  public static final Cors NONE = new Cors(List.of());
  public static final String ANY = "*";

  private static final String VARY = "Vary: Origin\r\n";
  private static final Pattern ORIGIN =
      Pattern.compile("([a-z][a-z0-9+.-]*://(?:[a-z0-9._-]+|\\[[0-9a-f:]+]))(:[0-9]{1,5})?/?");

  /** The header lines for each origin, made once. */
  private final Map<String, String> headers = new HashMap<>();

  /** Takes the origins as the user wrote them, and refuses what no browser would send. */
  public Cors(List<String> origins) {
    for (String given : origins) {
      String origin = given.equals(ANY) ? ANY : normalised(given);
      headers.put(
          origin,
          VARY
              + "Access-Control-Allow-Origin: "
              + origin
              + "\r\nAccess-Control-Expose-Headers: ETag, Link, Loam-Revision, Retry-After, *\r\n");
    }
  }

  private static String normalised(String given) {
    Matcher parts = ORIGIN.matcher(given.toLowerCase(Locale.ROOT));
    if (!parts.matches()) {
      throw LoamException.invalid(
          "--allow-origin takes a scheme, a host and any port, as in https://app.example.com, or *;"
              + " not "
              + Value.of(given));
    }
    String site = parts.group(1);
    String port = requireNonNullElse(parts.group(2), "");
    boolean isUsual =
        (port.equals(":80") && site.startsWith("http:"))
            || (port.equals(":443") && site.startsWith("https:"));
    return isUsual ? site : site + port;
  }

  boolean allows(@Nullable String origin) {
    return origin != null && (headers.containsKey(origin) || headers.containsKey(ANY));
  }

  /** Returns the header lines that every response to a request has, refusals included. */
  String headersFor(HttpRequest request) {
    if (headers.isEmpty()) {
      return "";
    }
    String origin = request.headers().get(HttpHeaderNames.ORIGIN);
    return origin == null ? VARY : headers.getOrDefault(origin, headers.getOrDefault(ANY, VARY));
  }

  /** Answers the question that a browser asks first, without a token. Null for other requests. */
  @Nullable Response preflight(HttpRequest request) {
    HttpHeaders asked = request.headers();
    if (!request.method().equals(HttpMethod.OPTIONS)
        || !asked.contains(HttpHeaderNames.ACCESS_CONTROL_REQUEST_METHOD)
        || !allows(asked.get(HttpHeaderNames.ORIGIN))) {
      return null;
    }
    return Response.empty(204)
        .with("Access-Control-Allow-Methods", "GET, HEAD, PUT, PATCH, POST, DELETE")
        // The star covers every header but Authorization. Older browsers need the names.
        .with(
            "Access-Control-Allow-Headers",
            "Authorization, Content-Type, Idempotency-Key, If-Match, If-None-Match, Last-Event-ID,"
                + " Loam-Reservation, *")
        .with("Access-Control-Max-Age", "7200");
  }
}
