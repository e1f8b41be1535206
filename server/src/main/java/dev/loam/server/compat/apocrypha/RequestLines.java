package dev.loam.server.compat.apocrypha;

import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Utf8;
import dev.loam.server.net.PendingRequest;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Cuts a request into its words, which are lines. It looks at eight bytes at a time. */
final class RequestLines {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private static final long LOW_BITS = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;

  private static final int USUAL_WORDS = 5;

  private RequestLines() {}

  /** Returns the lines that are not empty, and refuses what is not UTF-8. */
  static byte[][] of(byte[] request) {
    byte[][] words = new byte[USUAL_WORDS][];
    int count = 0;
    for (int start = 0, end; start < request.length; start = end + 1) {
      end = endOfLine(request, start);
      if (end > start) {
        if (count == words.length) {
          words = Arrays.copyOf(words, 2 * count);
        }
        words[count++] = Arrays.copyOfRange(request, start, end);
        if (request.length > PendingRequest.SMALL_BYTES) {
          Limits.checkValues(count);
        }
      }
    }
    if (!isAscii(request)) {
      Utf8.require(request);
    }
    return count == words.length ? words : Arrays.copyOf(words, count);
  }

  /** The last line may lack its newline. */
  private static int endOfLine(byte[] request, int start) {
    int at = start;
    for (; at + Long.BYTES <= request.length; at += Long.BYTES) {
      long bytes = (long) LONGS.get(request, at) ^ ('\n' * LOW_BITS);
      // The lowest bit that is set lies in the first byte that has become 0.
      long zeros = (bytes - LOW_BITS) & ~bytes & HIGH_BITS;
      if (zeros != 0) {
        return at + Long.numberOfTrailingZeros(zeros) / Byte.SIZE;
      }
    }
    while (at < request.length && request[at] != '\n') {
      at++;
    }
    return at;
  }

  private static boolean isAscii(byte[] request) {
    long bits = 0;
    int at = 0;
    for (; at + Long.BYTES <= request.length; at += Long.BYTES) {
      bits |= (long) LONGS.get(request, at);
    }
    for (; at < request.length; at++) {
      bits |= request[at];
    }
    return (bits & HIGH_BITS) == 0;
  }
}
