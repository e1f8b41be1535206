package dev.loam.internal.remote;

import dev.loam.Event;
import dev.loam.LoamException;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The binary protocol between a client and a server.
 *
 * <p>Over TCP a client sends {@code GET /v1/wire} with {@code Upgrade: loam/1} and its token, and
 * frames follow the 101 reply. On the store's Unix socket they start at once.
 *
 * <pre>
 * frame:  length:4 | type:1 | id:number | body
 * </pre>
 *
 * The length is little-endian and counts the bytes after it. The other fields are written by {@link
 * Encoder}: a number is an unsigned LEB128, and bytes and text are led by their length as a number.
 * The client picks each request's id, and its answers carry it. The order of the constants below is
 * part of the format.
 *
 * <p>The server's first frame is {@link Answer#HELLO}. {@link Request#EXECUTE} may be pipelined,
 * and is answered in order. Every other request must be alone on its connection until it is
 * answered, so TCP itself is a stream's flow control.
 */
public final class Wire {
  public static final int VERSION = 1;
  public static final String PATH = "/v1/wire";
  public static final String PROTOCOL = "loam/" + VERSION;

  /**
   * The format of the run that a server sends as a backup. A client of 0.1.0 gives 0 for its own.
   */
  public static final int BACKUP_FORMAT = 2;

  /**
   * The id of words from a client that understands {@link Answer#WANT_CALLER}. One of 0.1.0 gives
   * 0.
   */
  public static final int DESCRIBES_CALLER = 1;

  public static final int LENGTH_BYTES = 4;

  /** The largest commit, with room for the lengths and types that its encoding adds. */
  public static final int MAX_REQUEST_BYTES = Limits.COMMIT_BYTES + Limits.COMMIT_BYTES / 4;

  /** The time between two {@link Answer#BEAT}s. */
  public static final int BEAT_MILLIS = 500;

  private static final Event.Op[] OPS = Event.Op.values();

  /** What a client sends. Unless stated, the answer is one result or one failure. */
  public enum Request {
    /** {@code count:number | bytes...}, a command line of {@code loam}: chunks, then an exit. */
    WORDS,
    /** {@code count:number | bytes... | bytes}: the same, followed by all of standard input. */
    WORDS_AND_INPUT,
    /** Empty; shows that the server is there. */
    PING,
    /** {@code command}. */
    EXECUTE,
    /** {@code command}, a streaming command that only reads: chunks come before the result. */
    PRINT,
    /**
     * Empty: chunks come before the result. The id is the newest format that the client can store,
     * since a server of 0.1.0 would refuse a body.
     */
    BACKUP,
    /** Empty. */
    COMPACT,
    /** Empty; the result is the summary. */
    CHECK,
    /** {@code kind:1 | key | after:signed}: the position as the result, then events for ever. */
    FOLLOW,
    /**
     * {@code mode:1 | leaseMillis:number} opens the connection's session. If the client is silent
     * for the length of the lease, the server ends the session and hangs up.
     */
    BEGIN,
    /** {@code command}, to run in the session. */
    STEP,
    /**
     * {@code command}, a numbered batch. The server puts the session's checks in place of its first
     * step, and keeps the session until the commit is over. A shared session's commit gives way to
     * all reservations, unless its last step names one of its own.
     */
    COMMIT,
    /** Empty, and gets no answer; ends the session. */
    END,
    /** Empty, and gets no answer; renews the session's lease. */
    RENEW,
    /**
     * {@code count:number | bytes... | count:number | bytes... | bytes | bytes | piped:1}: the
     * words of a cache, and then the caller's variables, its directory, that as {@code PWD} names
     * it, and whether its input is a pipe or a file.
     */
    WORDS_AND_CALLER,
    /** {@code command}, which ends a subtree's history. The files are then rewritten. */
    FORGET
  }

  /** What a server sends. */
  public enum Answer {
    /**
     * {@code version:1 | client:8}, a random client id, under which the client numbers its writes.
     */
    HELLO,
    /**
     * A heartbeat, sent while the client waits: {@code position:signed} of the feed, or else -1.
     */
    BEAT,
    /** {@code bytes} of a stream. */
    CHUNK,
    /** {@code status:1 | text}: the exit status of a command line, and its standard error. */
    EXIT,
    /** Empty; nothing was done, because the command line needs standard input. */
    WANT_INPUT,
    /** Empty; nothing was done, because only {@code loam} itself can run the command line. */
    WANT_SHELL,
    /** {@code text}, why the server hangs up. It has not started any unanswered request. */
    BYE,
    /** {@code present:1 | value?}. */
    RESULT,
    /** {@code kind:1 | text}. */
    FAILURE,
    /**
     * {@code revision:number | millis:signed | count:number | (op:1 | key | present:1 | value?)...
     * | by:text}.
     */
    EVENT,
    /** Empty; nothing was done, because the command line needs {@link Request#WORDS_AND_CALLER}. */
    WANT_CALLER
  }

  private Wire() {}

  /** Starts a frame. Add its body, then {@link #seal} it. */
  public static Encoder start(Enum<?> type, long id) {
    return new Encoder().withoutMarks().fixed(0, LENGTH_BYTES).choice(type).number(id);
  }

  /** Fills in a frame's length. */
  public static Encoder seal(Encoder frame) {
    int size = frame.size();
    frame.truncate(0);
    frame.fixed(size - LENGTH_BYTES, LENGTH_BYTES).truncate(size);
    return frame;
  }

  /** Refuses a request of this length if it is too large. */
  public static void checkRequest(long lengthBytes) {
    if (lengthBytes > MAX_REQUEST_BYTES) {
      Limits.checkCommit(lengthBytes);
    }
  }

  public static Encoder failure(long id, LoamException failure) {
    return start(Answer.FAILURE, id)
        .choice(failure.kind())
        .text(String.valueOf(failure.getMessage()));
  }

  static LoamException readFailure(Decoder in) {
    return LoamException.of(in.choice(LoamException.Kind.values()), in.text());
  }

  public static Encoder event(long id, Event event) {
    Encoder out = start(Answer.EVENT, id).number(event.revision());
    out.signed(event.time().toEpochMilli()).number(event.changes().size());
    for (Event.Change change : event.changes()) {
      out.choice(change.op()).key(change.key()).optionalValue(change.value().orElse(null));
    }
    return out.text(event.by());
  }

  static Event readEvent(Decoder in) {
    long revision = in.number();
    Instant time = Instant.ofEpochMilli(in.signed());
    List<Event.Change> changes = new ArrayList<>();
    for (int left = in.count(); left > 0; left--) {
      changes.add(
          new Event.Change(in.choice(OPS), in.key(), Optional.ofNullable(in.optionalValue())));
    }
    // A server of 0.1.0 names no author.
    return new Event(revision, time, changes, in.hasMore() ? in.text() : "");
  }
}
