package dev.loam.server.compat.apocrypha;

import dev.loam.internal.value.ByteScan;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Utf8;
import dev.loam.server.net.PendingRequest;
import java.util.Arrays;

/** Cuts a request into its words, which are lines. The last may lack its newline. */
final class RequestLines {
  private static final int USUAL_WORDS = 5;

  private RequestLines() {}

  /** Returns the lines that are not empty, and refuses what is not UTF-8. */
  static byte[][] of(byte[] request) {
    byte[][] words = new byte[USUAL_WORDS][];
    int count = 0;
    for (int start = 0, end; start < request.length; start = end + 1) {
      end = ByteScan.find(request, start, request.length, 0, '\n', '\n', '\n');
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
    Utf8.require(request);
    return count == words.length ? words : Arrays.copyOf(words, count);
  }
}
