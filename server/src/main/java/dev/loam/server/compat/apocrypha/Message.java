package dev.loam.server.compat.apocrypha;

import static java.util.Objects.requireNonNull;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.Bugs;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.ReadPostponedException;
import dev.loam.internal.machine.StreamingCommand;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Utf8;
import dev.loam.server.access.Caller;
import dev.loam.server.net.ChannelStream;
import dev.loam.server.net.Metrics;
import dev.loam.server.net.PendingRequest;
import dev.loam.server.net.Services;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One query, from its first byte to its reply. */
final class Message extends PendingRequest {
  private static final int USUAL_WORDS = 8;

  private final ApocryphaConnection connection;
  private boolean hasArrived;
  private boolean isParsed;
  private boolean isSettled;
  private @Nullable Command<Value> command;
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
  @Nullable Command<?> parsedRead() {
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

  private void settle(@Nullable Object unused, @Nullable RuntimeException failure) {
    refusal = failure;
    isSettled = true;
  }

  private @Nullable Value parse() {
    ApocryphaListener listener = connection.listener;
    byte[] request = Utf8.require(takeContent());
    StreamingCommand query = Query.parseApocrypha(words(request), listener.root);
    command =
        query.writes() ? Caller.OWNER.guard(query, this) : listener.cache.around(request, query);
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
  protected boolean send(@Nullable Object result, @Nullable RuntimeException failure) {
    Metrics.Outcomes outcomes = connection.listener.outcomes;
    if (failure instanceof ReadPostponedException && stream == null) {
      printOnWorker((ReplyCache.Lookup) requireNonNull(command));
      return false;
    } else if (failure == null) {
      outcomes.ok().inc();
      if (stream == null) {
        connection.reply(Packed.bytes((Value) requireNonNull(result)));
      } else {
        connection.out().writeBytes(stream.rest());
      }
    } else if (stream != null && stream.hasSent()) {
      // The reply's length has already been sent, so the only way to signal the failure is to break
      // the connection.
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
