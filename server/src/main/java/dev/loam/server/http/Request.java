package dev.loam.server.http;

import static io.netty.handler.codec.http.HttpHeaderNames.IF_MATCH;
import static io.netty.handler.codec.http.HttpHeaderNames.IF_NONE_MATCH;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.When;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.MemoryMeter;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.json.JsonReader;
import dev.loam.server.access.Caller;
import dev.loam.server.net.PendingRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A whole request whose caller is known. */
public final class Request {
  private static final byte[] NO_BODY = {};

  /** The parameter that gives one name of the key, for clients that cannot build the path. */
  private static final String KEY = "key";

  private static final String AT = "at";

  private final HttpRequest head;
  private final Target target;
  private final int restIndex;
  private final Map<String, List<String>> parameters;
  private final Caller caller;
  private final Backend backend;
  private final PendingRequest pending;
  final ReadPoint point = new ReadPoint();
  private byte[] body;
  private boolean usedConditions;
  private boolean usedKey;

  Request(
      HttpRequest head,
      Target target,
      int restIndex,
      byte[] body,
      Caller caller,
      Backend backend,
      PendingRequest pending) {
    this.pending = pending;
    this.head = head;
    this.target = target;
    this.restIndex = restIndex;
    this.parameters = target.parameters();
    this.body = body;
    this.caller = caller;
    this.backend = backend;
  }

  /** Returns a name as a segment of a path, or as the value of a parameter. */
  public static String encode(String name) {
    return URLEncoder.encode(name, UTF_8).replace("+", "%20");
  }

  public String method() {
    return head.method().name();
  }

  /** Returns the path as it was sent, without the query. */
  public String path() {
    return target.path();
  }

  /** Returns every value of a parameter that may repeat. */
  public List<String> parameters(String name) {
    return parameters.getOrDefault(name, List.of());
  }

  /** Returns a header; one that stands several times is joined by commas. */
  public @Nullable String header(CharSequence name) {
    return head.headers().contains(name) ? String.join(", ", head.headers().getAll(name)) : null;
  }

  /** Returns {@code If-Match} or {@code If-None-Match}. A handler that asks must act on both. */
  public @Nullable String condition(CharSequence name) {
    usedConditions = true;
    return header(name);
  }

  /** Refuses a request whose handler has ignored its key or its condition. */
  void checkHeeded() {
    if (!usedKey && has(KEY) && !head.method().equals(HttpMethod.OPTIONS)) {
      throw LoamException.invalid("the parameter \"key\" has no meaning here; leave it out");
    }
    // Ignoring If-None-Match on a read is harmless: the client only gets a body that it already
    // has. OPTIONS selects no value, so its conditions are ignored (RFC 9110, section 13.2.1).
    if (!usedConditions
        && !head.method().equals(HttpMethod.OPTIONS)
        && (header(IF_MATCH) != null || (!isRead() && header(IF_NONE_MATCH) != null))) {
      throw LoamException.invalid("this route has no ETag; leave If-Match and If-None-Match out");
    }
  }

  private boolean isRead() {
    return head.method().equals(HttpMethod.GET) || head.method().equals(HttpMethod.HEAD);
  }

  /** Returns a parameter of the query, which is empty if it has no value. */
  public @Nullable String parameter(String name) {
    List<String> values = parameters(name);
    if (values.size() > 1) {
      throw LoamException.invalid("the parameter " + name + " is given twice");
    }
    return values.isEmpty() ? null : values.get(0);
  }

  public boolean has(String parameter) {
    return parameters.containsKey(parameter);
  }

  /** Returns whether a switch such as {@code ?each} is given, and refuses {@code ?each=false}. */
  public boolean isSet(String name) {
    String value = parameter(name);
    if (value != null && !List.of("", "1", "true").contains(value)) {
      throw LoamException.invalid("?" + name + " takes no value; leave it out to turn it off");
    }
    return value != null;
  }

  /** Returns whether a switch is given, and then refuses any other parameter. */
  public boolean hasOnly(String name) {
    if (!isSet(name)) {
      return false;
    }
    allowParameters(name);
    return true;
  }

  /** Refuses any other parameter, so that a typo such as {@code ?tll=5m} does not go unnoticed. */
  public void allowParameters(String... names) {
    for (String given : parameters.keySet()) {
      if (!Arrays.asList(names).contains(given)
          && !given.equals(KEY)
          && !(given.equals(AT) && point.isPast())) {
        String known = names.length == 0 ? "none" : String.join(", ", names);
        throw LoamException.invalid(
            "the parameter " + Value.of(given) + " has no meaning here; allowed: " + known);
      }
    }
  }

  /** Makes the request's reads see the tree as it was at {@code ?at}, if that is given. */
  public void heedAt() {
    String when = parameter(AT);
    if (when != null) {
      point.moveTo(key(), When.parse(when));
    }
  }

  /** Returns the parameter, with its "&", that makes a further page read the same past, if any. */
  public String atParameter() {
    return point.isPast() ? AT + "=" + point.revision() + "&" : "";
  }

  /** Returns a read as of {@code ?at}. The response then tells which revision it has seen. */
  public <R> Command<R> atItsPoint(Command<R> command) {
    return isRead() ? point.apply(command) : command;
  }

  /** Returns the decoded segments that stand for <code>{key}</code>, empty ones included. */
  public List<String> segments() {
    return target.segments(restIndex).stream().map(name -> new String(name, UTF_8)).toList();
  }

  /**
   * Returns the key, which is in the path or in {@code ?key=a&key=b}. A read may end in a slash,
   * and any other empty segment of it is the empty name. In a write that is most likely an unset
   * variable, and is refused.
   */
  public Key key() {
    usedKey = true;
    List<byte[]> names = target.segments(restIndex);
    if (has(KEY)) {
      return keyInQuery(names);
    }
    if (isRead() && !names.isEmpty() && names.get(names.size() - 1).length == 0) {
      names.remove(names.size() - 1);
    }
    for (byte[] name : names) {
      if (name.length == 0 && !isRead()) {
        throw LoamException.invalid("the path has an empty name; remove the extra slash");
      }
    }
    return Packed.key(names.toArray(new byte[0][]));
  }

  private Key keyInQuery(List<byte[]> segments) {
    if (!segments.isEmpty()) {
      throw LoamException.invalid("give the key either in the path or as ?key=, not both");
    } else if (!isRead() && parameters(KEY).contains("")) {
      throw LoamException.invalid("the key has an empty name; give each ?key= a value");
    }
    return Key.of(parameters(KEY));
  }

  /** Returns the parameters that repeat a key which was given in the query, each with its "&". */
  public String keyParameters() {
    return parameters(KEY).stream().map(name -> KEY + "=" + encode(name) + "&").collect(joining());
  }

  /** Returns the body. Only the route's handler itself may ask. */
  public byte[] body() {
    return body;
  }

  /** Returns the body as JSON, whatever its Content-Type. Only the handler itself may ask. */
  public Value json() {
    return JsonReader.parse(body);
  }

  /**
   * Returns the caller. A command that is not run by an {@link Answer.Run} must be wrapped by
   * {@link Caller#guard}.
   */
  public Caller caller() {
    return caller;
  }

  /** Returns the store's backend, with no limit on access. */
  public Backend backend() {
    return backend;
  }

  /** Runs a command with the caller's access, and waits. Call it only on a worker thread. */
  public <R> R execute(Command<R> command) {
    return backend.execute(guard(command));
  }

  /** Returns the command within the caller's access, counted in the server's memory budget. */
  public <R> Command<R> guard(Command<R> command) {
    return caller.guard(atItsPoint(command), pending);
  }

  /** Returns what counts the memory that the request's commands take. */
  MemoryMeter memory() {
    return pending;
  }

  /** Returns the path and the query as they were sent. */
  String uri() {
    return head.uri();
  }

  /** Frees the body, which may be large, for the time that its write takes. */
  void forgetBody() {
    body = NO_BODY;
  }
}
