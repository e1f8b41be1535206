package dev.loam.server.http;

import static java.util.Objects.requireNonNull;

import dev.loam.Event;
import dev.loam.Value;
import dev.loam.internal.backend.Bugs;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.StreamingCommand;
import dev.loam.internal.value.Packed;
import io.netty.channel.Channel;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a route's handler returns: either a response, or the work that will produce one. */
public sealed interface Answer
    permits Response,
        Answer.Run,
        Answer.Blocking,
        Answer.Streamed,
        Answer.Events,
        Answer.Sleep,
        Answer.Upgrade {

  /** Returns the answer that runs one command and makes a response of its result. */
  static <R> Answer run(Command<R> command, Function<R, Response> respond) {
    return new Run<>(command, respond, Problem::responseTo, null);
  }

  /** Returns the answer that runs one command and sends its result as JSON. */
  static <R> Answer json(Command<R> command) {
    return run(command, result -> Response.json(200, requireNonNull(command.encodeResult(result))));
  }

  /** Returns the answer to a write that gives whether it found its target: 204, or the problem. */
  static Answer ifFound(Command<Boolean> write, Supplier<Problem> missing) {
    return run(write, found -> found ? Response.empty(204) : missing.get().response());
  }

  /** Returns the answer whose body is what a command prints, streamed if that is long. */
  static Answer print(Request request, StreamingCommand command, String contentType) {
    Response head = Response.of(200, contentType, new byte[0]);
    return new Run<>(
        command,
        printed -> Response.of(200, contentType, Packed.bytes(printed)),
        Problem::responseTo,
        new Streamed(
            body ->
                body.start(head)
                    .print(
                        request.backend(), request.caller().guard(request.atItsPoint(command)))));
  }

  /**
   * Runs one command, with the caller's access and any {@code Idempotency-Key}. Pipelined writes
   * share a sync, and a short read is answered on the event loop.
   *
   * @param respond called on the event loop; what it throws becomes the response
   * @param refuse makes the response to a failure of the command
   * @param ifLong takes over from a read that turns out long; if null, a worker runs the command
   */
  record Run<R>(
      Command<R> command,
      Function<R, Response> respond,
      Function<RuntimeException, Response> refuse,
      @Nullable Answer ifLong)
      implements Answer {
    /** Returns the response to an outcome, which may itself be thrown. */
    Response responseTo(Supplier<R> outcome) {
      try {
        return respond.apply(outcome.get());
      } catch (RuntimeException | Error e) {
        return refuse.apply(Bugs.asException(e));
      }
    }
  }

  /**
   * Runs blocking work on a worker thread, after the connection's earlier requests and before its
   * later ones.
   */
  record Blocking(Supplier<Answer> work) implements Answer {}

  /** Writes a response of any length on a worker, with backpressure from the client. */
  record Streamed(Writer writer) implements Answer {
    /** Calls {@link ResponseStream#start}, and then writes the body. */
    public interface Writer {
      void write(ResponseStream body) throws IOException;
    }
  }

  /**
   * Sends a feed as Server-Sent Events, if the caller may read its key. It starts after {@code
   * Last-Event-ID}, else after {@code ?after}, else now. Gaps are sent as events of type "gap".
   *
   * @param data gives the JSON of an event that is no gap
   */
  record Events(Interest interest, Function<Event, Value> data) implements Answer {}

  /**
   * Waits for an event after a revision, or for some time, and holds no thread meanwhile.
   *
   * @param then what follows either
   * @param ifCutShort the response if the client has gone, or the server is stopping
   */
  record Sleep(Interest interest, long afterRevision, long millis, Answer then, Response ifCutShort)
      implements Answer {}

  /**
   * Switches to another protocol.
   *
   * @param takeOver adds its handlers at the end of the pipeline, on the event loop. They get all
   *     bytes after the request, and must close the channel after {@link Network.Signal#DRAIN}.
   */
  record Upgrade(String protocol, Consumer<Channel> takeOver) implements Answer {}
}
