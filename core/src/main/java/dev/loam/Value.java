package dev.loam;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Marks;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.JsonLiterals;
import dev.loam.internal.value.codec.Utf8;
import dev.loam.internal.value.json.Data;
import dev.loam.internal.value.json.JacksonAnnotations;
import dev.loam.internal.value.json.JsonReader;
import dev.loam.internal.value.json.JsonWriter;
import dev.loam.internal.value.json.ObjectMapping;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.NumberOutput;

/**
 * An immutable JSON value, or a string of bytes. It is exact: a number keeps the digits that it was
 * written with, and two values are equal only if they are written alike. An object's members are
 * ordered by the code points of their names. A stored reference is read as its text, and equals it.
 */
public final class Value {
  private static final byte[] NO_BYTES = {};
  private static final byte[][] NO_NAMES = {};
  private static final Value[] NO_CHILDREN = {};

  /** JSON's {@code null}, which is a value like any other and differs from a missing key. */
  public static final Value NULL = literal(Type.NULL, "null");

  private static final Value TRUE = literal(Type.BOOLEAN, "true");
  private static final Value FALSE = literal(Type.BOOLEAN, "false");

  /** The kinds of value. Their order is part of the stored format. */
  public enum Type {
    NULL,
    BOOLEAN,
    NUMBER,
    STRING,
    BYTES,
    LIST,
    OBJECT;

    /** Returns whether values of this type hold no other values. */
    public boolean isScalar() {
      return this != LIST && this != OBJECT;
    }

    /** Returns the name in lower case, as {@code --stat} shows it. */
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }

    /** Returns the name as it stands in a sentence, such as "an object". */
    public String phrase() {
      return this == NULL || this == BYTES ? label() : (this == OBJECT ? "an " : "a ") + label();
    }
  }

  private final Type type;

  /**
   * A scalar in its stored form, which for a string may hold one of the {@link Marks}, or all of a
   * container that {@linkplain Packed#encoded stays encoded}.
   */
  final byte[] bytes;

  private final byte[][] names;
  private final Value[] children;
  final short depth;
  final int size;
  final boolean hasMarkable;

  /** How many values it consists of if it stays encoded, and else 0. */
  final byte encodedCount;

  /** Threads that race to set this do no harm, since all else in a value is final. */
  private @Nullable Value decoded;

  Value(Type type, byte[] bytes, byte[][] names, Value[] children) {
    this.type = type;
    this.bytes = bytes;
    this.names = names;
    this.children = children;
    int levels = 0;
    long total = bytes.length;
    boolean markable = type == Type.STRING && Marks.isMarkable(bytes);
    for (Value child : children) {
      markable |= child.hasMarkable;
      levels = Math.max(levels, child.depth + 1);
      total += child.size + 1L;
    }
    for (byte[] name : names) {
      total += name.length;
    }
    this.size = (int) Math.min(total, Integer.MAX_VALUE);
    // Replies wrap stored values in a few more levels. The exact limit is checked on storing.
    Limits.checkDepth(levels - Limits.DEPTH);
    this.depth = (short) levels;
    this.hasMarkable = markable;
    this.encodedCount = 0;
  }

  Value(Type type, byte[] encoding, int count, int depth, int size) {
    this.type = type;
    this.bytes = encoding;
    this.names = NO_NAMES;
    this.children = NO_CHILDREN;
    this.size = size;
    this.depth = (short) depth;
    this.hasMarkable = false;
    this.encodedCount = (byte) count;
  }

  byte[][] names() {
    return encodedCount == 0 ? names : decoded().names;
  }

  Value[] children() {
    return encodedCount == 0 ? children : decoded().children;
  }

  private Value decoded() {
    Value known = decoded;
    if (known == null) {
      known = Decoder.trusted(bytes, 0, bytes.length).value();
      decoded = known;
    }
    return known;
  }

  /** Returns a scalar's stored form, and nothing for a container. */
  byte[] stored() {
    return encodedCount == 0 ? bytes : NO_BYTES;
  }

  private static Value literal(Type type, String json) {
    return new Value(type, json.getBytes(US_ASCII), NO_NAMES, NO_CHILDREN);
  }

  /** Returns a string. */
  public static Value of(String text) {
    return Packed.string(Utf8.encode(text));
  }

  /** Returns {@code true} or {@code false}. */
  public static Value of(boolean truth) {
    return truth ? TRUE : FALSE;
  }

  /** Returns an integer. */
  public static Value of(long number) {
    return literal(Type.NUMBER, Long.toString(number));
  }

  /** Returns a number, which must be finite. */
  public static Value of(double number) {
    // Double.toString gives other digits in JDK 17 than in later ones, and nodes must agree.
    String text = NumberOutput.toString(number, /* useFastWriter= */ true);
    if (!Double.isFinite(number)) {
      throw LoamException.invalid(text + " is not a JSON number; store it as a string");
    }
    return literal(Type.NUMBER, text);
  }

  /** Returns an integer of any size within the limit. */
  public static Value of(BigInteger number) {
    return JsonReader.number(number.toString());
  }

  /** Returns a number with exactly these digits. */
  public static Value of(BigDecimal number) {
    return JsonReader.number(number.toString());
  }

  /** Returns a string of bytes, which JSON shows as <code>{"$bytes": "BASE64"}</code>. */
  public static Value of(byte[] bytes) {
    return Packed.scalar(Type.BYTES, bytes.clone());
  }

  /** Returns a list. */
  public static Value list(Value... items) {
    return Packed.list(items.clone());
  }

  /** Returns a list. */
  public static Value list(List<Value> items) {
    return Packed.list(items.toArray(NO_CHILDREN));
  }

  /** Returns an object. */
  public static Value object(Map<String, Value> members) {
    SortedMap<byte[], Value> sorted = Packed.newMembers();
    for (Map.Entry<String, Value> member : members.entrySet()) {
      sorted.put(Utf8.encode(member.getKey()), member.getValue());
    }
    return Packed.object(sorted);
  }

  /** Returns the value that a JSON text spells. */
  public static Value parse(String json) {
    return JsonReader.parseAnySize(Utf8.encode(json));
  }

  /**
   * Returns the value of a record, bean, map, collection or scalar, as Jackson maps it. It refuses
   * an object that {@link #as} would not give back, such as one with a private field that has no
   * getter. A field that is {@code transient} or marked {@code @JsonIgnore} is left out.
   */
  public static Value from(@Nullable Object object) {
    if (object instanceof Value value) {
      return value;
    }
    JacksonAnnotations.requireRecent();
    return ObjectMapping.toValue(object);
  }

  /** Returns this value as a record, bean or other type that Jackson can map it to. */
  public <T> T as(Class<T> target) {
    if (target == Value.class) {
      return target.cast(this);
    }
    JacksonAnnotations.requireRecent();
    return ObjectMapping.fromValue(this, target);
  }

  /** Returns this value as a generic type, such as {@code new GenericType<List<Octopus>>() {}}. */
  public <T> T as(GenericType<T> target) {
    JacksonAnnotations.requireRecent();
    return ObjectMapping.fromValue(this, target.type());
  }

  /** Returns what a codec makes of this value. */
  public <T> T as(Codec<T> codec) {
    return codec.decode(this);
  }

  /** Returns the kind of value. */
  public Type type() {
    return type;
  }

  /** Returns a string's text, or the JSON text of a number, a boolean or null. */
  public String asString() {
    expect(type.isScalar() && type != Type.BYTES, "text");
    return new String(content(), UTF_8);
  }

  /** Returns an integer, or a string that spells one as the shell stores it, as a long. */
  public long asLong() {
    if (type == Type.NUMBER && bytes.length < 19 && JsonLiterals.digits(bytes) == bytes.length) {
      return Long.parseLong(asString());
    }
    try {
      return asDecimal().longValueExact();
    } catch (ArithmeticException e) {
      throw new LoamException(
          LoamException.Kind.WRONG_TYPE, "the number is not an integer that fits a long", e);
    }
  }

  /** Returns a number, or a string that spells one, exactly. */
  public BigDecimal asDecimal() {
    expect(type == Type.NUMBER || type == Type.STRING, "a number");
    expect(bytes.length <= 2 * Limits.NUMBER_DIGITS, "a number");
    try {
      return new BigDecimal(asString());
    } catch (NumberFormatException e) {
      throw new LoamException(LoamException.Kind.WRONG_TYPE, "the text does not spell a number", e);
    }
  }

  /** Returns the double nearest to a number, or to a string that spells one. */
  public double asDouble() {
    return asDecimal().doubleValue();
  }

  /** Returns a boolean, or a string that spells one. */
  public boolean asBoolean() {
    boolean truth = Arrays.equals(bytes, TRUE.bytes);
    expect(type != Type.BYTES && (truth || Arrays.equals(bytes, FALSE.bytes)), "a boolean");
    return truth;
  }

  /** Returns a copy of a string of bytes, or a string's UTF-8. */
  public byte[] asBytes() {
    expect(type == Type.BYTES || type == Type.STRING, "bytes");
    return content().clone();
  }

  /** Returns a list's items. */
  public List<Value> asList() {
    expect(type == Type.LIST, "a list");
    return Collections.unmodifiableList(Arrays.asList(children()));
  }

  /** Returns an object's members, in order. */
  public Map<String, Value> asMap() {
    expect(type == Type.OBJECT, "an object");
    Map<String, Value> members = new LinkedHashMap<>();
    for (int i = 0; i < names().length; i++) {
      members.put(new String(names()[i], UTF_8), children()[i]);
    }
    return Collections.unmodifiableMap(members);
  }

  /** Returns the member of that name, if this is an object that has one. */
  public Optional<Value> get(String name) {
    byte[] wanted = Utf8.encode(name);
    int low = 0;
    int high = names().length - 1;
    while (low <= high) {
      int middle = (low + high) >>> 1;
      int order = Arrays.compareUnsigned(names()[middle], wanted);
      if (order == 0) {
        return Optional.of(children()[middle]);
      } else if (order < 0) {
        low = middle + 1;
      } else {
        high = middle - 1;
      }
    }
    return Optional.empty();
  }

  /**
   * Returns the member of that name, or throws a {@link LoamException} of the kind {@code MISSING}.
   */
  public Value fetch(String name) {
    Optional<Value> member = get(name);
    if (member.isEmpty()) {
      throw new LoamException(LoamException.Kind.MISSING, "there is no member " + of(name));
    }
    return member.get();
  }

  /** Returns the value as one line of compact JSON, which {@link #parse} reads back. */
  public String toJson() {
    return new String(JsonWriter.compact(Data.of(this)), UTF_8);
  }

  private byte[] content() {
    return hasMarkable ? Marks.content(type, bytes) : stored();
  }

  private void expect(boolean fits, String wanted) {
    if (!fits) {
      throw new LoamException(
          LoamException.Kind.WRONG_TYPE, "the value is " + type.phrase() + ", not " + wanted);
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Value value
        && type == value.type
        && Arrays.equals(content(), value.content())
        && Arrays.deepEquals(names(), value.names())
        && Arrays.equals(children(), value.children());
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(content()) * 31 + Arrays.hashCode(children());
  }

  /** Returns {@link #toJson}. */
  @Override
  public String toString() {
    return toJson();
  }
}
