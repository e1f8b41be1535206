package dev.loam.internal.value.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.value.ByteScan;
import dev.loam.internal.value.Packed;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;

/**
 * Strict UTF-8: malformed text is refused, where the JDK would substitute a replacement character.
 */
public final class Utf8 {
  private Utf8() {}

  /** Returns the text's UTF-8, and refuses half of a surrogate pair. */
  public static byte[] encode(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    // The JDK writes a question mark for such a half, and bytes are quicker to search than text.
    if (ByteScan.find(bytes, 0, bytes.length, 0, '?', '?', '?') < bytes.length) {
      requirePairs(text);
    }
    return bytes;
  }

  private static void requirePairs(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))
          && Character.isBmpCodePoint(text.codePointAt(i++))) {
        throw LoamException.invalid("the text is not Unicode: it holds half of a surrogate pair");
      }
    }
  }

  /** Returns whether the bytes are well-formed UTF-8. */
  public static boolean isValid(byte[] bytes) {
    if (ByteScan.isAscii(bytes)) {
      return true;
    }
    CharsetDecoder decoder = UTF_8.newDecoder();
    ByteBuffer in = ByteBuffer.wrap(bytes);
    CharBuffer discarded = CharBuffer.allocate(Math.min(bytes.length + 1, 4096));
    CoderResult result;
    do {
      result = decoder.decode(in, discarded.clear(), true);
    } while (result.isOverflow());
    return !result.isError();
  }

  /** Returns the bytes if they are well-formed UTF-8, and else refuses them. */
  public static byte[] require(byte[] bytes) {
    if (!isValid(bytes)) {
      throw LoamException.invalid("the text is not UTF-8");
    }
    return bytes;
  }

  /** Returns plain text if the content is UTF-8, and else bytes. */
  public static Value textOrBytes(byte[] content) {
    return isValid(content) ? Packed.string(content) : Packed.scalar(Value.Type.BYTES, content);
  }
}
