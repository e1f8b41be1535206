package dev.loam.internal.value.json;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.loam.Value;
import dev.loam.internal.value.Packed;
import java.util.Arrays;
import java.util.Base64;

/**
 * The JSON notation for bytes, <code>{"$bytes": "BASE64"}</code>. A user's own object of that shape
 * is escaped with one more {@code $}.
 */
public final class BytesNotation {
  static final byte[] NAME = "$bytes".getBytes(US_ASCII);

  private BytesNotation() {}

  /**
   * Returns whether an object with only this member is bytes, or an escaped object of the same
   * shape.
   */
  public static boolean matches(byte[] name, Data member) {
    int extra = name.length - NAME.length;
    if (extra < 0 || !Arrays.equals(name, extra, name.length, NAME, 0, NAME.length)) {
      return false;
    }
    for (int i = 0; i < extra; i++) {
      if (name[i] != '$') {
        return false;
      }
    }
    return member.type() == Value.Type.STRING && isCanonicalBase64(member.bytes());
  }

  /** Returns what an object that was read from JSON stands for. */
  public static Value resolve(Value object) {
    Value[] members = Packed.children(object);
    if (members.length != 1 || !matches(Packed.name(object, 0), Data.of(members[0]))) {
      return object;
    }
    byte[] name = Packed.name(object, 0);
    return name.length == NAME.length
        ? Packed.scalar(Value.Type.BYTES, Base64.getDecoder().decode(Packed.bytes(members[0])))
        : Packed.object(new byte[][] {Arrays.copyOfRange(name, 1, name.length)}, members);
  }

  private static boolean isCanonicalBase64(byte[] text) {
    try {
      return Arrays.equals(text, Base64.getEncoder().encode(Base64.getDecoder().decode(text)));
    } catch (IllegalArgumentException e) {
      return false;
    }
  }
}
