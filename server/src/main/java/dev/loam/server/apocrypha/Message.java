package dev.loam.server.apocrypha;

import static java.util.Objects.requireNonNull;

import dev.loam.Limits;
import dev.loam.LoamException;
import dev.loam.Packed;
import dev.loam.Value;
import dev.loam.backend.Bugs;
import dev.loam.codec.Utf8;
import dev.loam.machine.Command;
import dev.loam.machine.Postponed;
import dev.loam.machine.Report;
import dev.loam.query.Query;
import dev.loam.server.access.Caller;
import dev.loam.server.net.ChannelStream;
import dev.loam.server.net.Metrics;
import dev.loam.server.net.Services;
import dev.loam.server.net.Turn;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One query, from its first byte to its reply. */
final class Message extends Turn {
  private static final int USUAL_WORDS = 8;

  private final ApocryphaConnection connection;
  private boolean hasArrived;
  private boolean isParsed;
  private boolean isSettled;
  private @Nullable Report command;
  private @Nullable RuntimeException refusal;
  private @Nullable ChannelStream stream;

  Message(ApocryphaConnection connection) {
    super(connection);
    this.connection = connection;
  }

  void arrived() {
    hasArrived = true;
  }

  /** Parses a small message that has arrived, and returns its command if that only reads. */
  @Nullable Command parsedRead() {
    return prepare() == Order.READ ? command : null;
  }

  void refuse(RuntimeException reason) {
    isParsed = true;
    settle(null, reason);
  }

  @Override
  protected @Nullable Order prepare() {
    if (hasArrived && !isParsed) {
      isParsed = true;
      if (contentBytes() > SMALL_BYTES) {
        prepareOnWorker(this::parse, this::settle);
      } else {
        try {
          settle(parse(), null);
        } catch (RuntimeException | Error e) {
          settle(null, Bugs.asException(e));
        }
      }
    }
    if (!isSettled) {
      return null;
    }
    return command == null ? Order.READ : Order.of(command);
  }

  private void settle(@Nullable Value unused, @Nullable RuntimeException failure) {
    refusal = failure;
    isSettled = true;
  }

  private @Nullable Value parse() {
    ApocryphaListener listener = connection.listener;
    byte[] request = Utf8.require(takeContent());
    Report query = Query.parseApocrypha(words(request), listener.root);
    command =
        query.writes() ? Caller.OWNER.guardReport(query) : listener.cache.around(request, query);
    return null;
  }

  /** Returns the lines that are not empty. The last may lack its newline. */
  private static byte[][] words(byte[] request) {
    byte[][] words = new byte[USUAL_WORDS][];
    int count = 0;
    for (int start = 0, end; start < request.length; start = end + 1) {
      end = start;
      while (end < request.length && request[end] != '\n') {
        end++;
      }
      if (end > start) {
        if (count == words.length) {
          words = Arrays.copyOf(words, 2 * count);
        }
        words[count++] = Arrays.copyOfRange(request, start, end);
        if (request.length > SMALL_BYTES) {
          Limits.checkValues(count);
        }
      }
    }
    return Arrays.copyOf(words, count);
  }

  @Override
  protected void start() {
    if (command == null) {
      complete(null, refusal);
    } else {
      submit(command);
    }
  }

  @Override
  protected boolean send(@Nullable Value result, @Nullable RuntimeException failure) {
    Metrics.Outcomes outcomes = connection.listener.outcomes;
    if (failure instanceof Postponed && stream == null) {
      printOnWorker((ReplyCache.Lookup) requireNonNull(command));
      return false;
    } else if (failure == null) {
      outcomes.ok().inc();
      if (stream == null) {
        connection.reply(Packed.bytes(requireNonNull(result)));
      } else {
        connection.out().writeBytes(stream.rest());
      }
    } else if (stream != null && stream.hasSent()) {
      // The length has left, so only a reply that breaks off can tell of the failure.
      outcomes.failed().inc();
      connection.breakOff(failure);
    } else {
      LoamException known = explain(failure);
      outcomes.count(known);
      connection.replyError(known.getMessage());
    }
    return true;
  }

  private void printOnWorker(ReplyCache.Lookup lookup) {
    Services services = connection.listener.services;
    ChannelStream out = new ChannelStream(connection.channel(), services);
    stream = out;
    connection.flush();
    completeOnWorker(
        () -> {
          out.fill(() -> out.print(services.backend(), lookup));
          return null;
        });
  }
}
