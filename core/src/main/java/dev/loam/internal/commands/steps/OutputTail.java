package dev.loam.internal.commands.steps;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Value;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Utf8;

/** The end of what a run has printed, which is all that is kept of it. It is thread-safe. */
public final class OutputTail {
  private static final int BYTES = 4 << 10;

  private final byte[] tail = new byte[BYTES];
  private int length;
  private boolean isCut;

  /** Returns as much as is kept of some output, which may be a value of any type. */
  static Value of(Value output) {
    byte[] bytes = output.type().isScalar() ? Packed.content(output) : Utf8.encode(output.toJson());
    OutputTail tail = new OutputTail();
    tail.add(bytes, bytes.length);
    return tail.text();
  }

  public synchronized void add(byte[] bytes, int count) {
    int added = Math.min(count, BYTES);
    int kept = Math.min(length, BYTES - added);
    isCut |= kept < length || added < count;
    System.arraycopy(tail, length - kept, tail, 0, kept);
    System.arraycopy(bytes, count - added, tail, kept, added);
    length = kept + added;
  }

  /** Returns the tail from the start of a character, with U+FFFD for what is not UTF-8. */
  public synchronized Value text() {
    int from = 0;
    while (isCut && from < 3 && (tail[from] & 0xC0) == 0x80) {
      from++;
    }
    return Value.of(new String(tail, from, length - from, UTF_8));
  }
}
