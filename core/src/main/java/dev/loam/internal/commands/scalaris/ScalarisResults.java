package dev.loam.internal.commands.scalaris;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Utf8;
import dev.loam.internal.value.json.BytesNotation;
import dev.loam.internal.value.json.Data;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Scalaris's result objects and wrapped values. Its clients fail if a result has any extra member.
 */
public final class ScalarisResults {
  private static final Value AS_IS = Value.of("as_is");
  private static final Value AS_BIN = Value.of("as_bin");
  private static final Value STATUS_OK = Value.of("ok");
  private static final Value STATUS_FAIL = Value.of("fail");

  // Every read builds both objects, so their names are encoded and sorted once.
  private static final byte[][] STATUS_AND_VALUE = {Utf8.encode("status"), Utf8.encode("value")};
  private static final byte[][] TYPE_AND_VALUE = {Utf8.encode("type"), Utf8.encode("value")};

  public static final Value OK = Value.object(Map.of("status", STATUS_OK));
  public static final Value NOT_FOUND = failure("not_found");
  static final Value NOT_A_LIST = failure("not_a_list");
  static final Value NOT_A_NUMBER = failure("not_a_number");

  private ScalarisResults() {}

  /** Returns the result of a read that found this value, or none if that is null. */
  public static Value ofRead(@Nullable Value held) {
    return held == null ? NOT_FOUND : okWith(wrap(held));
  }

  /** Returns the success that carries this value as it is. */
  public static Value okWith(Value value) {
    return Packed.object(STATUS_AND_VALUE, new Value[] {STATUS_OK, value});
  }

  static Value keyChanged(Value held) {
    return failure("key_changed", "value", wrap(held));
  }

  static Value abort(List<String> keys) {
    return failure("abort", "keys", Value.list(keys.stream().map(Value::of).toList()));
  }

  /** Returns the value to store for one that a client has wrapped, and refuses anything else. */
  public static Value unwrap(Value wrapped) {
    Value type = wrapped.get("type").orElse(Value.NULL);
    Value value = wrapped.get("value").orElse(null);
    if (value != null && type.equals(AS_IS)) {
      return asWritten(value);
    } else if (value != null && type.equals(AS_BIN) && value.type() == Value.Type.STRING) {
      try {
        // Ruby's encoder breaks its output into lines.
        return Value.of(Base64.getDecoder().decode(value.asString().replace("\n", "")));
      } catch (IllegalArgumentException e) {
        throw LoamException.invalid("an as_bin value must be base64");
      }
    }
    throw LoamException.invalid(
        "a value must be wrapped, as in {\"type\":\"as_is\",\"value\":1}, or be as_bin text");
  }

  private static Value wrap(Value held) {
    if (held.type() == Value.Type.BYTES) {
      return Packed.object(TYPE_AND_VALUE, new Value[] {AS_BIN, base64(held)});
    }
    Value shown = held.type() == Value.Type.OBJECT ? BytesNotation.resolve(held) : held;
    return Packed.object(TYPE_AND_VALUE, new Value[] {AS_IS, shown});
  }

  /** Undoes Loam's notation for bytes, which must not turn an as_is value into an as_bin one. */
  private static Value asWritten(Value parsed) {
    if (parsed.type() == Value.Type.BYTES) {
      return Value.object(Map.of("$bytes", base64(parsed)));
    }
    Value[] members = Packed.children(parsed);
    if (parsed.type() == Value.Type.OBJECT
        && members.length == 1
        && BytesNotation.matches(Packed.name(parsed, 0), Data.of(members[0]))) {
      return Value.object(Map.of("$" + parsed.asMap().keySet().iterator().next(), members[0]));
    }
    return parsed;
  }

  private static Value base64(Value bytes) {
    return Packed.scalar(Value.Type.STRING, Base64.getEncoder().encode(Packed.bytes(bytes)));
  }

  private static Value failure(String reason) {
    return Value.object(Map.of("status", STATUS_FAIL, "reason", Value.of(reason)));
  }

  private static Value failure(String reason, String name, Value detail) {
    return Value.object(Map.of("status", STATUS_FAIL, "reason", Value.of(reason), name, detail));
  }
}
