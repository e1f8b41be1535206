package dev.loam.server.compat.apocrypha;

import static java.util.Objects.requireNonNull;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.Bugs;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.ReadPostponedException;
import dev.loam.internal.machine.StreamingCommand;
import dev.loam.internal.value.Packed;
import dev.loam.server.net.ChannelStream;
import dev.loam.server.net.Metrics;
import dev.loam.server.net.PendingRequest;
import dev.loam.server.net.Services;
import org.jspecify.annotations.Nullable;

/** One query, from its first byte to its reply. */
final class Message extends PendingRequest {
  private final ApocryphaConnection connection;
  private final long startNanos;
  private boolean hasArrived;
  private boolean isParsed;
  private boolean isSettled;
  private @Nullable Command<Value> command;
  private @Nullable RuntimeException refusal;
  private @Nullable ChannelStream stream;

  Message(ApocryphaConnection connection) {
    super(connection);
    this.connection = connection;
    this.startNanos = connection.timer.start();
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
    byte[] request = takeContent();
    StreamingCommand query = Query.parseApocrypha(RequestLines.of(request), listener.root);
    command =
        query.writes()
            ? connection.caller.guard(query, this)
            : listener.cache.around(request, query);
    return null;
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
    connection.timer.answered(startNanos);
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
