package dev.loam.server.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.commands.tree.NodeDescription;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Stand-ins for a token in a stream's URL, since a browser's {@code EventSource} cannot send a
 * header. A ticket opens one URL for a minute, so one that lingers in a proxy's log is worth
 * nothing.
 *
 * <p>A ticket is its deadline and its token's hash, sealed together with the URL under a key that
 * only this process knows. So tickets take no memory, and each ends with its token.
 */
public final class Tickets {
  static final Duration VALIDITY = Duration.ofMinutes(1);

  private static final String PARAMETER = "ticket";
  private static final Pattern STREAM = Pattern.compile("/v1/(watch|topics)([/?][^#]*)?");
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;

  private final SecureRandom random = new SecureRandom();
  private final SecretKeySpec key = new SecretKeySpec(randomBytes(32), "AES");
  private final InstantSource clock;

  public Tickets(InstantSource clock) {
    this.clock = clock;
  }

  /** Returns the route that hands tickets out. */
  public Route route() {
    return new Route("POST", "/v1/tickets", this::answer);
  }

  private Answer answer(Request request) {
    request.allowParameters();
    String url = Fields.read(request, body -> body.requiredText("url"));
    if (!STREAM.matcher(url).matches()) {
      throw LoamException.invalid(
          "a ticket opens a stream; give a path beneath /v1/watch or /v1/topics, with # as %23");
    }
    long deadlineMillis = clock.millis() + VALIDITY.toMillis();
    // A request's target has a character for each of its bytes.
    Target target = Target.parse(new String(url.getBytes(UTF_8), ISO_8859_1));
    String ticket = seal(target, request.caller().token(), deadlineMillis);
    Map<String, Value> reply =
        Map.of(
            "ticket", Value.of(ticket),
            "url", Value.of(url + (url.contains("?") ? "&" : "?") + PARAMETER + "=" + ticket),
            "expires", NodeDescription.time(deadlineMillis));
    return Response.json(200, Value.object(reply)).with("Cache-Control", "no-store");
  }

  /** Returns whether a request offers a ticket in place of a token. */
  static boolean isOffered(HttpRequest head, Target target) {
    return target.query().contains(PARAMETER)
        && head.method().equals(HttpMethod.GET)
        && target.parameters().containsKey(PARAMETER);
  }

  /** Returns the target as its route is to see it. */
  static Target withoutTicket(Target target) {
    String query = target.query().replaceAll("(^|&)" + PARAMETER + "=[^&]*", "");
    return new Target(target.authority(), target.path(), query);
  }

  String seal(Target target, @Nullable Token token, long deadlineMillis) {
    byte[] nonce = randomBytes(NONCE_BYTES);
    byte[] content =
        new Encoder().number(deadlineMillis).text(token == null ? "" : token.hash()).toByteArray();
    try {
      byte[] sealed = cipher(Cipher.ENCRYPT_MODE, nonce, target).doFinal(content);
      byte[] whole =
          ByteBuffer.allocate(NONCE_BYTES + sealed.length).put(nonce).put(sealed).array();
      return Base64.getUrlEncoder().withoutPadding().encodeToString(whole);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every Java has AES-GCM", e);
    }
  }

  /**
   * Returns the stored token that the target's ticket stands for, or null for the server's own. It
   * refuses a ticket that is forged, late or for another URL.
   */
  @Nullable Token redeem(Target target) {
    String ticket = requireNonNull(target.parameters().get(PARAMETER)).get(0);
    Decoder content;
    try {
      byte[] whole = Base64.getUrlDecoder().decode(ticket);
      if (whole.length < NONCE_BYTES + TAG_BITS / 8) {
        throw refusal();
      }
      Cipher cipher = cipher(Cipher.DECRYPT_MODE, Arrays.copyOf(whole, NONCE_BYTES), target);
      content = Decoder.of(cipher.doFinal(whole, NONCE_BYTES, whole.length - NONCE_BYTES));
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw refusal();
    }
    if (content.number() < clock.millis()) {
      throw refusal();
    }
    String hash = content.text();
    return hash.isEmpty() ? null : new Token(hash);
  }

  private static Problem refusal() {
    return OriginAndTokenCheck.invalidToken(
        "a ticket opens the URL that it was made for, on the server that made it, for one minute;"
            + " get a new one from POST /v1/tickets");
  }

  private Cipher cipher(int mode, byte[] nonce, Target target) throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, key, new GCMParameterSpec(TAG_BITS, nonce));
    cipher.updateAAD(meaning(target));
    return cipher;
  }

  /** Returns what a URL asks for, however a browser escapes it and wherever it resumes. */
  private static byte[] meaning(Target target) {
    List<byte[]> segments = target.segments(0);
    Encoder out = new Encoder().number(segments.size());
    segments.forEach(out::bytes);
    Map<String, List<String>> parameters = new TreeMap<>(target.parameters());
    parameters.keySet().removeAll(Set.of(PARAMETER, "after"));
    parameters.forEach((name, values) -> values.forEach(value -> out.text(name).text(value)));
    return out.toByteArray();
  }

  private byte[] randomBytes(int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }
}
