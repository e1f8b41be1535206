package dev.loam.server.http;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A JSON object in a request. A member that nothing has asked for is refused as a likely typo. */
public final class Fields {
  private final Map<String, Value> unread;

  private Fields(Value object) {
    if (object.type() != Value.Type.OBJECT) {
      throw LoamException.invalid("it must be a JSON object, not " + object.type().phrase());
    }
    this.unread = new TreeMap<>(object.asMap());
  }

  /** Reads a request's body. An empty one has no members. */
  public static <T> T read(Request request, Function<Fields, T> reader) {
    Value body = request.body().length == 0 ? Value.object(Map.of()) : request.json();
    return read("the body", body, reader);
  }

  /** Reads an object, and puts its place, such as "operation 2", in front of any error message. */
  public static <T> T read(String place, Value object, Function<Fields, T> reader) {
    try {
      Fields fields = new Fields(object);
      T result = reader.apply(fields);
      if (!fields.unread.isEmpty()) {
        Value name = Value.of(fields.unread.keySet().iterator().next());
        throw LoamException.invalid("the member " + name + " has no meaning here");
      }
      return result;
    } catch (LoamException e) {
      LoamException.Kind kind =
          e.kind() == LoamException.Kind.LIMIT ? e.kind() : LoamException.Kind.INVALID;
      throw new LoamException(kind, place + ": " + e.getMessage(), e);
    }
  }

  /** Returns a list of strings, and refuses anything else. */
  public static List<String> strings(String what, Value list) {
    if (list.type() != Value.Type.LIST
        || !list.asList().stream().allMatch(item -> item.type() == Value.Type.STRING)) {
      throw LoamException.invalid(what + " must be a list of strings, such as [\"a\", \"b\"]");
    }
    return list.asList().stream().map(Value::asString).toList();
  }

  /** Returns a member that may hold any JSON, null included. */
  public @Nullable Value optional(String name) {
    return unread.remove(name);
  }

  public Value required(String name) {
    return Optional.ofNullable(optional(name)).orElseThrow(() -> missing(name));
  }

  /** Returns a member of one type, which counts as missing if it is null. */
  public Optional<Value> typed(String name, Value.Type type) {
    Optional<Value> member = Optional.ofNullable(optional(name)).filter(v -> !v.equals(Value.NULL));
    if (member.isPresent() && member.get().type() != type) {
      throw LoamException.invalid("the member \"" + name + "\" must be " + type.phrase());
    }
    return member;
  }

  public Optional<String> text(String name) {
    return typed(name, Value.Type.STRING).map(Value::asString);
  }

  public String requiredText(String name) {
    return text(name).orElseThrow(() -> missing(name));
  }

  public List<Value> list(String name) {
    return typed(name, Value.Type.LIST).map(Value::asList).orElse(List.of());
  }

  public int count(String name, int fallback) {
    try {
      return typed(name, Value.Type.NUMBER)
          .map(number -> number.asDecimal().intValueExact())
          .orElse(fallback);
    } catch (ArithmeticException e) {
      throw new LoamException(
          LoamException.Kind.INVALID, "the member \"" + name + "\" must be a small integer", e);
    }
  }

  /** Returns a member that is a list of names. */
  public Key key(String name) {
    return Key.of(strings("the " + name, required(name)));
  }

  private static LoamException missing(String name) {
    return LoamException.invalid("the member \"" + name + "\" is missing");
  }
}
