package dev.loam.internal.value;

import dev.loam.LoamException;
import dev.loam.Value;

/** Every limit on what a store accepts. Past one, the refusal names it. */
public final class Limits {
  /** Bytes of UTF-8 in one name. */
  public static final int NAME_BYTES = 4 << 10;

  /** Names in a key plus levels of nesting in its value. */
  public static final int DEPTH = 256;

  /** Bytes in one string or string of bytes. */
  public static final int SCALAR_BYTES = 16 << 20;

  /** Bytes of names and values in one request or one commit. */
  public static final int COMMIT_BYTES = 32 << 20;

  /** Digits in one number. */
  public static final int NUMBER_DIGITS = 1_000;

  /** References that one query may follow, one through another. */
  public static final int REFERENCE_DEPTH = 32;

  /** References that one query may follow in all. */
  public static final int REFERENCES = 1_000_000;

  /** The longest duration: a thousand years. */
  public static final long DURATION_MILLIS = 365_000L * 24 * 60 * 60 * 1000;

  /** The shortest lease. */
  public static final long MIN_LEASE_MILLIS = 100;

  /**
   * Values in one request, remote transaction or JSON text that a door is given. Tiny values take
   * far more heap than their bytes, so {@link #COMMIT_BYTES} alone would not bound a request.
   */
  public static final int VALUES = 650_000;

  /** Queries in one {@code --txn}, which are all held until the commit. */
  public static final int TRANSACTION_QUERIES = 175_000;

  /** Estimated heap for the results of one command through a server, unless they are streamed. */
  public static final long REPLY_MEMORY_BYTES = 64 << 20;

  /** Estimated heap for all that one write through a server loads, changes and gives back. */
  public static final long WRITE_MEMORY_BYTES = 160 << 20;

  /** Streamed replies that wait for their readers. Each occupies one of a server's 256 workers. */
  public static final int WAITING_STREAMS = 192;

  /** A generous guess at the heap for one value, while it is parsed, applied and logged. */
  public static final int HEAP_BYTES_PER_VALUE = 400;

  private Limits() {}

  /**
   * Returns about how many values some input holds, without parsing it. It counts the bytes that
   * can start one, in JSON, in words or in the binary encoding.
   */
  public static long estimateValues(byte[] bytes, int from, int to) {
    long count = 0;
    for (int at = from; (at = ByteScan.find(bytes, at, to, '\n' + 1, ',', '[', '{')) < to; at++) {
      count++;
    }
    return count;
  }

  /** Returns the refusal for something past a limit, such as "a name" and "4 KiB". */
  public static LoamException exceeded(String what, String limit) {
    return new LoamException(LoamException.Kind.LIMIT, what + " is past the limit of " + limit);
  }

  /** Refuses a name of this length if it is too long. */
  public static void checkName(int bytes) {
    if (bytes > NAME_BYTES) {
      throw exceeded("a name of " + bytes + " bytes", "4 KiB");
    }
  }

  /** Refuses this many levels if they are too many. */
  public static void checkDepth(int levels) {
    if (levels > DEPTH) {
      throw exceeded("the depth of a key and its value", DEPTH + " levels");
    }
  }

  /** Refuses a scalar of this length if it is too long. */
  public static void checkScalar(long bytes) {
    if (bytes > SCALAR_BYTES) {
      throw exceeded("a string of " + bytes + " bytes", "16 MiB for one scalar");
    }
  }

  /** Refuses a request or commit of this size if it is too large. */
  public static void checkCommit(long bytes) {
    if (bytes > COMMIT_BYTES) {
      throw exceeded("the data", "32 MiB for one request or commit");
    }
  }

  /**
   * Refuses input of too many values. It is for doors: a command must not call it as it runs,
   * because 0.1.0 logged larger ones.
   */
  public static void checkValues(long count) {
    if (count > VALUES) {
      throw exceeded("the number of values", "650,000 at once; send them in parts");
    }
  }

  /** Returns the refusal of results past {@link #REPLY_MEMORY_BYTES}. */
  public static LoamException exceededReplyMemory() {
    return exceeded(
        "the reply",
        "64 MiB of a server's memory (less in a heap under 256 MB); export the data, or read or write it in parts");
  }

  /** Returns the refusal of a write past {@link #WRITE_MEMORY_BYTES}. */
  public static LoamException exceededWriteMemory() {
    return exceeded(
        "the write",
        "160 MiB of a server's memory (less in a heap under 256 MB); make it in parts");
  }

  /** Returns a revision that a caller gave. Inside Loam, negative ones have other meanings. */
  public static long checkRevision(long revision) {
    if (revision < 0) {
      throw LoamException.invalid("a revision cannot be negative");
    }
    return revision;
  }

  /** Refuses a lease that is too short to be renewed in time, or absurdly long. */
  public static void checkLease(long millis) {
    if (millis < MIN_LEASE_MILLIS || millis > DURATION_MILLIS) {
      throw LoamException.invalid("a lease must last from 100ms to 1,000 years");
    }
  }

  /** Refuses a value with a name or a scalar that is past its limit. */
  public static void checkParts(Value value) {
    if (Packed.size(value) <= NAME_BYTES) {
      return;
    }
    checkScalar(Packed.bytes(value).length);
    Value[] children = Packed.children(value);
    for (int i = 0; i < children.length; i++) {
      checkName(value.type() == Value.Type.OBJECT ? Packed.name(value, i).length : 0);
      checkParts(children[i]);
    }
  }
}
