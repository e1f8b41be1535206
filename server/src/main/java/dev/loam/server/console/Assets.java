package dev.loam.server.console;

import dev.loam.LoamException;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Problem;
import dev.loam.server.http.Response;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Serves the console's files from the jar, where the build also puts the JavaScript client. They
 * hold no data, so they need no token.
 */
final class Assets {
  /** With Trusted Types and no policy, the browser refuses to parse any string as markup. */
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
          + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'; trusted-types 'none'";

  private static final Pattern NAME = Pattern.compile("(?:client/)?[a-z-]+\\.([a-z]+)");
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

  private Assets() {}

  static Answer file(String name) {
    Matcher form = NAME.matcher(name);
    String type = form.matches() ? TYPES.get(form.group(1)) : null;
    if (type == null) {
      throw missing();
    }
    return new Answer.Blocking(
        () ->
            Response.of(200, type + "; charset=utf-8", read(name))
                .with("Content-Security-Policy", POLICY)
                .with("Referrer-Policy", "no-referrer")
                .with("Cross-Origin-Opener-Policy", "same-origin")
                .with("Cache-Control", "no-cache"));
  }

  private static byte[] read(String name) {
    try (InputStream in = Assets.class.getResourceAsStream("/console/" + name)) {
      if (in == null) {
        throw missing();
      }
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Problem missing() {
    return new Problem(404, LoamException.Kind.MISSING, "the console has no such file");
  }
}
