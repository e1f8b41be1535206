package dev.loam.internal.value.codec;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Value;
import dev.loam.internal.value.Packed;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A growing array of bytes in the binary encoding. {@link Decoder} reads it back. */
public final class Encoder {
  /** The kinds of lifetime, by their codes. The enum is in the API, and so cannot be Coded. */
  static final List<Lifetime.Kind> LIFETIME_KINDS =
      List.of(Lifetime.Kind.STICKY, Lifetime.Kind.TTL, Lifetime.Kind.IDLE);

  /** Room for what follows a huge value, so that those few bytes do not double the array. */
  private static final int SLACK_BYTES = 256;

  private byte[] buffer;
  private int size;
  private long valueCount;
  private boolean dropsMarks;

  public Encoder() {
    this(128);
  }

  public Encoder(int capacityBytes) {
    buffer = new byte[capacityBytes];
  }

  /** Makes strings be written as their bare text, as all that leaves a store must be. */
  public Encoder withoutMarks() {
    dropsMarks = true;
    return this;
  }

  public int size() {
    return size;
  }

  /** Returns how many values have ever been written, those inside others included. */
  public long valueCount() {
    return valueCount;
  }

  /** Discards everything after the first {@code sizeBytes} bytes. */
  public void truncate(int sizeBytes) {
    size = sizeBytes;
  }

  /** Returns the array behind the encoder, whose first {@link #size} bytes are the content. */
  public byte[] array() {
    return buffer;
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(buffer, size);
  }

  public Encoder u8(int value) {
    reserve(1);
    buffer[size++] = (byte) value;
    return this;
  }

  public Encoder flag(boolean value) {
    return u8(value ? 1 : 0);
  }

  /** Writes the lowest bytes of a number, least significant first. */
  public Encoder fixed(long value, int widthBytes) {
    reserve(widthBytes);
    for (int i = 0; i < widthBytes; i++) {
      buffer[size + i] = (byte) (value >>> (8 * i));
    }
    size += widthBytes;
    return this;
  }

  /** Writes any long as a varint, which is short if the number is small and not negative. */
  public Encoder number(long value) {
    reserve(10);
    int at = size;
    long rest = value;
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      buffer[at++] = (byte) (rest | 0x80);
    }
    buffer[at++] = (byte) rest;
    size = at;
    return this;
  }

  public Encoder signed(long value) {
    return number((value << 1) ^ (value >> 63));
  }

  /** Writes bytes without their length. */
  public Encoder raw(byte[] bytes, int from, int length) {
    reserve(length);
    System.arraycopy(bytes, from, buffer, size, length);
    size += length;
    return this;
  }

  public Encoder bytes(byte[] bytes) {
    return number(bytes.length).raw(bytes, 0, bytes.length);
  }

  public Encoder text(String text) {
    return bytes(Utf8.encode(text));
  }

  /** Writes a key's names. Whether it is a system key is not written. */
  public Encoder key(Key key) {
    number(key.size());
    for (int i = 0; i < key.size(); i++) {
      bytes(Packed.name(key, i));
    }
    return this;
  }

  @SuppressWarnings("EnumOrdinal") // The order is the format.
  public Encoder choice(Enum<?> constant) {
    return u8(constant.ordinal());
  }

  public Encoder code(Coded constant) {
    return u8(constant.code());
  }

  public Encoder value(Value value) {
    if (Packed.encodedCount(value) > 0) {
      valueCount += Packed.encodedCount(value);
      return raw(Packed.encoding(value), 0, Packed.encoding(value).length);
    }
    valueCount++;
    choice(value.type());
    if (value.type().isScalar()) {
      return bytes(dropsMarks ? Packed.content(value) : Packed.bytes(value));
    }
    Value[] children = Packed.children(value);
    number(children.length);
    for (int i = 0; i < children.length; i++) {
      if (value.type() == Value.Type.OBJECT) {
        bytes(Packed.name(value, i));
      }
      value(children[i]);
    }
    return this;
  }

  public Encoder optionalValue(@Nullable Value value) {
    return value == null ? flag(false) : flag(true).value(value);
  }

  public Encoder lifetime(@Nullable Lifetime lifetime) {
    return lifetime == null
        ? flag(false)
        : flag(true).u8(LIFETIME_KINDS.indexOf(lifetime.kind())).number(lifetime.millis());
  }

  /** Makes room for so many more bytes. */
  public void reserve(int bytes) {
    if (bytes > buffer.length - size) {
      buffer =
          Arrays.copyOf(
              buffer, Math.max(Math.addExact(size, bytes + SLACK_BYTES), buffer.length * 2));
    }
  }
}
