package dev.loam.internal.value.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads what an {@link Encoder} wrote. Malformed input is refused with a {@link LoamException}, and
 * no length in it sizes an allocation beyond the input itself.
 */
public final class Decoder {
  private static final Value.Type[] TYPES = Value.Type.values();

  private static final int MAX_NESTING = 16;

  private final byte[] buffer;
  private final int end;
  private final boolean checksText;
  private int at;
  private int nesting;
  private long counted;
  private boolean limitsCounts;
  private @Nullable SmallContainers small;

  private Decoder(byte[] buffer, int from, int end, boolean checksText) {
    this.buffer = buffer;
    this.at = from;
    this.end = end;
    this.checksText = checksText;
  }

  /**
   * Reads untrusted bytes, and also validates their UTF-8, their numbers and the order of names.
   * Every string in them is plain text, so nobody can send a mark.
   */
  public static Decoder of(byte[] bytes) {
    return new Decoder(bytes, 0, bytes.length, true);
  }

  /** Reads bytes from outside, and refuses more values in them than this process can hold. */
  public static Decoder limited(byte[] bytes) {
    Decoder in = of(bytes);
    in.limitsCounts = true;
    return in;
  }

  /** Reads bytes that Loam wrote and a checksum vouches for. */
  public static Decoder trusted(byte[] bytes, int from, int end) {
    return new Decoder(bytes, from, end, false);
  }

  /**
   * Reads what Loam wrote, and lets its small containers {@linkplain Packed#encoded stay encoded}.
   */
  public static Decoder lazy(byte[] bytes, int end) {
    Decoder in = trusted(bytes, 0, end);
    in.small = new SmallContainers(bytes);
    return in;
  }

  public boolean hasMore() {
    return at < end;
  }

  public int u8() {
    require(at < end);
    return buffer[at++] & 0xFF;
  }

  public boolean flag() {
    return u8() != 0;
  }

  public long fixed(int widthBytes) {
    long value = 0;
    for (int i = 0; i < widthBytes; i++) {
      value |= (long) u8() << (8 * i);
    }
    return value;
  }

  public long number() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      require(shift < 64);
      int b = u8();
      value |= (b & 0x7FL) << shift;
      if (b < 0x80) {
        return value;
      }
    }
  }

  public long signed() {
    long zigzag = number();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  /** Reads a count of things that follow, each of which takes at least one byte. */
  public int count() {
    int count = length();
    counted += count;
    if (limitsCounts) {
      Limits.checkValues(counted);
    }
    return count;
  }

  /** Returns the sum of the counts so far: of values, names, steps and words. */
  public long counted() {
    return counted;
  }

  private int length() {
    long count = number();
    require(count >= 0 && count <= end - at);
    return (int) count;
  }

  public byte[] bytes() {
    int length = length();
    at += length;
    return Arrays.copyOfRange(buffer, at - length, at);
  }

  /** Passes what {@link #bytes} would return, and returns where in the array that starts. */
  public int skipBytes() {
    int length = length();
    at += length;
    return at - length;
  }

  /** Returns where in the array the next byte lies. */
  public int position() {
    return at;
  }

  /** Reads bytes that must be UTF-8. */
  public byte[] utf8() {
    return checksText ? Utf8.require(bytes()) : bytes();
  }

  public String text() {
    return new String(utf8(), UTF_8);
  }

  /** Reads a key in the users' space. */
  public Key key() {
    return Packed.key(names());
  }

  /** Reads a flag for the system space and then a key. Untrusted bytes may not set that flag. */
  public Key keyInEitherSpace() {
    boolean isSystem = flag();
    require(!isSystem || !checksText);
    return isSystem ? Packed.systemKey(names()) : key();
  }

  /** Reads a key's names. */
  public byte[][] names() {
    byte[][] names = new byte[count()][];
    for (int i = 0; i < names.length; i++) {
      names[i] = utf8();
    }
    return names;
  }

  public <T extends Enum<T>> T choice(T[] constants) {
    int ordinal = u8();
    require(ordinal < constants.length);
    return constants[ordinal];
  }

  /** Reads the code of one of these constants. */
  public <T extends Coded> T code(T[] constants) {
    int code = u8();
    int index = 0;
    while (constants[index].code() != code) {
      require(++index < constants.length);
    }
    return constants[index];
  }

  public Value value() {
    return value(0);
  }

  private Value value(int depth) {
    Limits.checkDepth(depth - Limits.DEPTH);
    Value.Type type = choice(TYPES);
    if (type.isScalar()) {
      if (type == Value.Type.STRING && checksText) {
        return Packed.string(utf8());
      }
      byte[] bytes = bytes();
      require(!checksText || JsonLiterals.spells(type, bytes));
      return Packed.scalar(type, bytes);
    }
    Value encoded = small == null ? null : small.at(at - 1);
    if (encoded != null) {
      at += Packed.encoding(encoded).length - 1;
      return encoded;
    }
    // The lists grow with what is really there: nested counts could each claim the whole input.
    List<byte[]> names = new ArrayList<>();
    List<Value> children = new ArrayList<>();
    for (int i = 0, count = count(); i < count; i++) {
      if (type == Value.Type.OBJECT) {
        names.add(utf8());
        require(i == 0 || Arrays.compareUnsigned(names.get(i - 1), names.get(i)) < 0);
      }
      children.add(value(depth + 1));
    }
    Value[] values = children.toArray(new Value[0]);
    return type == Value.Type.LIST
        ? Packed.list(values)
        : Packed.object(names.toArray(new byte[0][]), values);
  }

  /** Skips a trusted value, and returns the number of values in it, itself included. */
  public long skipValue() {
    Value.Type type = choice(TYPES);
    int size = length();
    if (type.isScalar()) {
      at += size;
      return 1;
    }
    long values = 1;
    for (int i = 0; i < size; i++) {
      if (type == Value.Type.OBJECT) {
        int nameBytes = length();
        at += nameBytes;
      }
      values += skipValue();
    }
    return values;
  }

  public @Nullable Value optionalValue() {
    return flag() ? value() : null;
  }

  public @Nullable Lifetime lifetime() {
    if (!flag()) {
      return null;
    }
    int code = u8();
    require(code < Encoder.LIFETIME_KINDS.size());
    return new Lifetime(Encoder.LIFETIME_KINDS.get(code), number());
  }

  /**
   * Enters a structure that can nest, such as a command that wraps others, and refuses nesting that
   * is too deep.
   */
  public void enter() {
    require(++nesting <= MAX_NESTING);
  }

  public void leave() {
    nesting--;
  }

  /** Refuses the input unless the condition holds. */
  public void require(boolean wellFormed) {
    if (!wellFormed) {
      throw LoamException.invalid("the encoded data is malformed at byte " + at);
    }
  }
}
