package dev.loam.server.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.LoamException;
import dev.loam.internal.value.codec.Utf8;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The path and the query of a request, still percent-encoded.
 *
 * @param authority the host of a target in absolute form, which overrides the Host header
 */
record Target(@Nullable String authority, String path, String query) {
  private static final Pattern ABSOLUTE = Pattern.compile("(?is)https?://([^/?]*)/?(.*)");

  static Target parse(String uri) {
    String authority = null;
    String relative = uri;
    if (!uri.startsWith("/") && !uri.equals("*")) {
      Matcher absolute = ABSOLUTE.matcher(uri);
      if (!absolute.matches()) {
        throw LoamException.invalid("the request's target must be a path");
      }
      authority = absolute.group(1);
      relative = "/" + absolute.group(2);
    }
    int mark = relative.indexOf('?');
    return mark < 0
        ? new Target(authority, relative, "")
        : new Target(authority, relative.substring(0, mark), relative.substring(mark + 1));
  }

  /** Returns the parameters. One without a value has the empty one. */
  Map<String, List<String>> parameters() {
    if (query.isEmpty()) {
      return Map.of();
    }
    Map<String, List<String>> parameters = new LinkedHashMap<>();
    for (String pair : query.replace('+', ' ').split("&", -1)) {
      int equals = pair.indexOf('=');
      String name = text(equals < 0 ? pair : pair.substring(0, equals));
      if (!pair.isEmpty()) {
        parameters
            .computeIfAbsent(name, first -> new ArrayList<>())
            .add(equals < 0 ? "" : text(pair.substring(equals + 1)));
      }
    }
    return parameters;
  }

  /** Returns the decoded segments of the path from an index on, which holds a slash or the end. */
  List<byte[]> segments(int from) {
    List<byte[]> segments = new ArrayList<>(4);
    for (int slash = from; slash < path.length(); ) {
      int next = path.indexOf('/', slash + 1);
      int end = next < 0 ? path.length() : next;
      segments.add(decode(path.substring(slash + 1, end)));
      slash = end;
    }
    return segments;
  }

  private static String text(String encoded) {
    return new String(decode(encoded), UTF_8);
  }

  /** The library's decoders replace bytes that are not UTF-8, which would merge distinct names. */
  private static byte[] decode(String encoded) {
    byte[] bytes = encoded.getBytes(ISO_8859_1);
    int length = 0;
    for (int at = 0; at < bytes.length; at++) {
      if (bytes[at] != '%') {
        bytes[length++] = bytes[at];
      } else if (at + 2 < bytes.length
          && HexFormat.isHexDigit(bytes[at + 1])
          && HexFormat.isHexDigit(bytes[at + 2])) {
        bytes[length++] = (byte) HexFormat.fromHexDigits(encoded, at + 1, at + 3);
        at += 2;
      } else {
        throw LoamException.invalid("the URL has a % without two hex digits; write % as %25");
      }
    }
    return Utf8.require(length == bytes.length ? bytes : Arrays.copyOf(bytes, length));
  }
}
