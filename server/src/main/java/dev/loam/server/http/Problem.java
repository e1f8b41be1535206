package dev.loam.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.json.Data;
import dev.loam.internal.value.json.JsonWriter;
import dev.loam.server.net.PendingRequest;
import java.util.Locale;
import java.util.Map;

/** A refusal with an HTTP status, which is sent as a problem document (RFC 9457). */
public final class Problem extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient Response response;

  /**
   * Makes a refusal.
   *
   * @param kind the member {@code kind}, by which clients tell problems of one status apart
   */
  public Problem(int status, LoamException.Kind kind, String detail) {
    this(document(status, kind, detail));
  }

  private Problem(Response response) {
    super("status " + response.status(), null, false, false);
    this.response = response;
  }

  /** Returns this refusal with a header. */
  public Problem with(String name, String value) {
    return new Problem(response.with(name, value));
  }

  /** Returns the refusal for a key that holds nothing. */
  public static Problem missing(Key key) {
    return new Problem(404, LoamException.Kind.MISSING, "there is nothing at " + key);
  }

  public Response response() {
    return response;
  }

  /** Returns the response for any failure. */
  public static Response responseTo(RuntimeException failure) {
    if (failure instanceof Problem problem) {
      return problem.response;
    }
    LoamException known = PendingRequest.explain(failure);
    int status = failure instanceof LoamException ? status(known.kind()) : 500;
    Response response = document(status, known.kind(), String.valueOf(known.getMessage()));
    return status == 503 ? response.with("Retry-After", "1") : response;
  }

  private static int status(LoamException.Kind kind) {
    return switch (kind) {
      case INVALID -> 400;
      case DENIED -> 403;
      case MISSING -> 404;
      case WRONG_TYPE, CONFLICT, BUSY, LOCK_LOST, DUPLICATE -> 409;
      case CONDITION_FAILED -> 412;
      case LIMIT -> 413;
      case DAMAGED, INTERNAL -> 500;
      case UNAVAILABLE -> 503;
      case TIMED_OUT, OUTCOME_UNKNOWN -> 504;
    };
  }

  private static Response document(int status, LoamException.Kind kind, String detail) {
    Value document =
        Value.object(
            Map.of(
                "type", Value.of("about:blank"),
                "title", Value.of(Heads.reason(status)),
                "status", Value.of(status),
                "kind", Value.of(kind.name().toLowerCase(Locale.ROOT)),
                // A message may quote half of a surrogate pair, which a value would refuse.
                "detail", Packed.string(detail.getBytes(UTF_8))));
    return Response.of(status, "application/problem+json", JsonWriter.compact(Data.of(document)));
  }
}
