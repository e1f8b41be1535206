package dev.loam.internal.commands.query;

import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Encoder;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The lines of a stream as bytes, without a byte-order mark or the CR of a CRLF. Items that end
 * with NUL instead are taken exactly as they are.
 */
public final class Lines {
  private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

  private final InputStream in;
  private final int terminator;
  private final byte[] buffer = new byte[64 << 10];
  private int at;
  private int end;
  private long number;

  /** Reads lines that end as a query's options say. */
  public Lines(InputStream in, QueryLine query) {
    this.in = in;
    this.terminator = query.has(Option.NUL) ? 0 : '\n';
  }

  /** Returns the number of the line that was read last, counted from 1. */
  public long number() {
    return number;
  }

  /** Returns whether reading another line may have to wait for whoever writes them. */
  public boolean mayWait() throws IOException {
    return endOfLine() == end && in.available() == 0;
  }

  /** Returns the next line, or null after the last. */
  public byte @Nullable [] next() throws IOException {
    number++;
    Encoder line = new Encoder();
    while (true) {
      int stop = endOfLine();
      Limits.checkCommit((long) line.size() + stop - at);
      line.raw(buffer, at, stop - at);
      if (stop < end) {
        at = stop + 1;
        return trimmed(line.array(), line.size());
      }
      at = 0;
      end = Math.max(0, in.read(buffer));
      if (end == 0) {
        return line.size() == 0 ? null : trimmed(line.array(), line.size());
      }
    }
  }

  private int endOfLine() {
    int stop = at;
    while (stop < end && buffer[stop] != terminator) {
      stop++;
    }
    return stop;
  }

  private byte[] trimmed(byte[] line, int length) {
    if (terminator == 0) {
      return Arrays.copyOf(line, length);
    }
    boolean hasMark = length >= 3 && Arrays.equals(line, 0, 3, BYTE_ORDER_MARK, 0, 3);
    boolean hasReturn = length > 0 && line[length - 1] == '\r';
    return Arrays.copyOfRange(line, hasMark ? 3 : 0, hasReturn ? length - 1 : length);
  }
}
