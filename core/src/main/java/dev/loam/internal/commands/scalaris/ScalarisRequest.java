package dev.loam.internal.commands.scalaris;

import dev.loam.Value;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.codec.Utf8;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One element of a Scalaris request list, with its values unwrapped.
 *
 * @param first the value to write, the number or the items to add, or the value to expect
 * @param second the items to remove, or the value to set
 */
public record ScalarisRequest(Kind kind, String key, Value first, Value second) {
  /** The request that ends a transaction. */
  public static final ScalarisRequest COMMIT =
      new ScalarisRequest(Kind.COMMIT, "", Value.NULL, Value.NULL);

  /** The operations. Their order is encoded. */
  public enum Kind {
    READ,
    WRITE,
    ADD_ON_NR,
    ADD_DEL_ON_LIST,
    TEST_AND_SET,
    COMMIT
  }

  /**
   * The effect of a request on its key.
   *
   * @param next the key's new value; null if it stays as it is
   * @param isFailure whether it makes the transaction's commit abort
   */
  record Effect(Value result, @Nullable Value next, boolean isFailure) {
    static final Effect NONE = new Effect(ScalarisResults.OK, null, false);

    static Effect sets(Value next) {
      return new Effect(ScalarisResults.OK, next, false);
    }

    static Effect fails(Value result) {
      return new Effect(result, null, true);
    }
  }

  /** Refuses a key that is too long to be a name. */
  public ScalarisRequest {
    Limits.checkName(Utf8.encode(key).length);
  }

  public boolean mayWrite() {
    return kind != Kind.READ && kind != Kind.COMMIT;
  }

  /** Returns whether it replaces the value, which sets the lifetime anew, or edits it in place. */
  boolean replaces() {
    return kind == Kind.WRITE || kind == Kind.TEST_AND_SET;
  }

  /** Returns what it does to a key that holds this value, or none if that is null. */
  Effect applyTo(@Nullable Value held) {
    return switch (kind) {
      case READ -> new Effect(ScalarisResults.ofRead(held), null, false);
      case WRITE -> Effect.sets(first);
      case ADD_ON_NR -> addTo(held);
      case ADD_DEL_ON_LIST -> editList(held);
      case TEST_AND_SET -> testAndSet(held);
      case COMMIT -> Effect.NONE;
    };
  }

  private Effect addTo(@Nullable Value held) {
    if (first.type() != Value.Type.NUMBER || (held != null && held.type() != Value.Type.NUMBER)) {
      return Effect.fails(ScalarisResults.NOT_A_NUMBER);
    } else if (held == null) {
      return Effect.sets(first);
    } else if (ScalarisNumbers.isZero(first)) {
      return Effect.NONE;
    }
    Value sum = ScalarisNumbers.sum(held, first);
    return sum == null ? Effect.fails(ScalarisResults.NOT_A_NUMBER) : Effect.sets(sum);
  }

  private Effect editList(@Nullable Value held) {
    if (!isList(first) || !isList(second) || (held != null && !isList(held))) {
      return Effect.fails(ScalarisResults.NOT_A_LIST);
    } else if (held != null && first.asList().isEmpty() && second.asList().isEmpty()) {
      return Effect.NONE;
    }
    Map<Value, Integer> unwanted = new HashMap<>();
    second
        .asList()
        .forEach(item -> unwanted.merge(ScalarisNumbers.comparable(item), 1, Integer::sum));
    List<Value> all = new ArrayList<>(first.asList());
    if (held != null) {
      all.addAll(held.asList());
    }
    List<Value> kept = new ArrayList<>(all.size());
    for (Value item : all) {
      Integer left =
          unwanted.isEmpty()
              ? null
              : unwanted.computeIfPresent(
                  ScalarisNumbers.comparable(item), (same, count) -> count - 1);
      if (left == null || left < 0) {
        kept.add(item);
      }
    }
    return Effect.sets(Value.list(kept));
  }

  private Effect testAndSet(@Nullable Value held) {
    if (held == null) {
      return Effect.fails(ScalarisResults.NOT_FOUND);
    }
    return ScalarisNumbers.comparable(held).equals(ScalarisNumbers.comparable(first))
        ? Effect.sets(second)
        : Effect.fails(ScalarisResults.keyChanged(held));
  }

  /** Returns whether all it asks is that some items be put in front of a list. */
  boolean onlyPrepends() {
    return kind == Kind.ADD_DEL_ON_LIST
        && isList(first)
        && !first.asList().isEmpty()
        && second.equals(Value.list());
  }

  private static boolean isList(Value value) {
    return value.type() == Value.Type.LIST;
  }

  public static ScalarisRequest decode(Decoder in) {
    return new ScalarisRequest(in.choice(Kind.values()), in.text(), in.value(), in.value());
  }

  public static List<ScalarisRequest> decodeAll(Decoder in) {
    List<ScalarisRequest> requests = new ArrayList<>();
    for (int left = in.count(); left > 0; left--) {
      requests.add(decode(in));
    }
    return requests;
  }

  void encode(Encoder out) {
    out.choice(kind).text(key).value(first).value(second);
  }

  static void encodeAll(List<ScalarisRequest> requests, Encoder out) {
    out.number(requests.size());
    requests.forEach(request -> request.encode(out));
  }
}
