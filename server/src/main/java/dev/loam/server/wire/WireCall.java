package dev.loam.server.wire;

import static java.util.Objects.requireNonNull;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.backend.Bugs;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.ReadPostponedException;
import dev.loam.internal.remote.Wire;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.server.net.Metrics;
import dev.loam.server.net.PendingRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One frame from a client, from its arrival to its answer. */
final class WireCall extends PendingRequest {
  private static final Wire.Request[] REQUESTS = Wire.Request.values();

  /** Work that may wait. */
  interface Task {
    @Nullable Value run() throws IOException;
  }

  final WireConnection connection;
  private final long startNanos;
  private long id;
  private boolean awaitsDecoding;
  private volatile @Nullable Plan plan;
  private @Nullable Task ifLong;

  /** The command whose result the backend completes this call with, which is yet to be encoded. */
  private @Nullable Command<?> submitted;

  WireCall(WireConnection connection) {
    super(connection);
    this.connection = connection;
    this.startNanos = connection.requestTimer.start();
  }

  long id() {
    return id;
  }

  Backend backend() {
    return connection.door.services.backend();
  }

  /** Returns the cluster node's own copy of the tree, if a command is to be answered from that. */
  @Nullable Supplier<Context> ownCopyFor(Command<?> command) {
    return Query.mayBeStale(command) ? connection.door.ownCopy : null;
  }

  void arrived() {
    awaitsDecoding = plan == null;
  }

  /** Makes the call answer with this failure and do nothing else. */
  void refuse(RuntimeException failure) {
    plan = call -> complete(null, failure);
  }

  /**
   * Runs a guarded command. If it is a read that turns out long, a worker does the task instead.
   */
  void submit(Command<?> guarded, Task instead) {
    ifLong = instead;
    submitted = guarded;
    submit(guarded);
  }

  /** Runs a command and returns its encoded result. Call it only on a worker thread. */
  <R> @Nullable Value read(Command<R> command, Function<Command<R>, R> runner) {
    return command.encodeResult(runner.apply(command));
  }

  /** Completes the call with the outcome of a task. */
  void onWorker(Task task) {
    completeOnWorker(task::run);
  }

  Encoder frame(Wire.Answer type) {
    return Wire.start(type, id);
  }

  void answer(Encoder frame) {
    connection.send(frame);
  }

  @Override
  protected @Nullable Order prepare() {
    if (awaitsDecoding) {
      awaitsDecoding = false;
      if (contentBytes() <= SMALL_BYTES) {
        decode();
      } else {
        prepareOnWorker(
            this::decode,
            (unused, failure) -> {
              if (failure != null) {
                refuseUndecoded(failure);
              }
            });
      }
    }
    Plan known = plan;
    return known == null ? null : known.order();
  }

  /** Refuses a frame, but still decodes its id, by which the client knows which call is refused. */
  private void refuseUndecoded(RuntimeException failure) {
    refuse(failure);
    if (id == 0) {
      decode();
    }
  }

  private @Nullable Value decode() {
    try {
      byte[] frame = takeContent();
      Decoder in = frame.length > SMALL_BYTES ? Decoder.limited(frame) : Decoder.of(frame);
      Wire.Request type = in.choice(REQUESTS);
      id = in.number();
      if (plan == null) {
        Plan decoded = Plans.decode(type, id, in, connection.caller);
        in.require(!in.hasMore());
        plan = decoded;
      }
    } catch (RuntimeException | Error e) {
      refuse(Bugs.asException(e));
    }
    return null;
  }

  @Override
  protected void start() {
    try {
      requireNonNull(plan).start(this);
    } catch (RuntimeException | Error e) {
      complete(null, Bugs.asException(e));
    }
  }

  @Override
  protected boolean send(@Nullable Object result, @Nullable RuntimeException failure) {
    Plan done = requireNonNull(plan);
    Command<?> command = submitted;
    submitted = null;
    Metrics.Outcomes outcomes = connection.door.outcomes;
    if (failure instanceof ReadPostponedException && ifLong != null) {
      onWorker(ifLong);
      ifLong = null;
      return false;
    } else if (failure instanceof UncheckedIOException && !connection.channel().isActive()) {
      outcomes.refused().inc(); // The peer has left in the middle of a stream.
    } else if (failure != null) {
      LoamException known = explain(failure);
      outcomes.count(known);
      answer(done.refusal(this, known));
    } else if (done.finish(
        this, command == null ? (Value) result : command.encodeUntypedResult(result))) {
      outcomes.ok().inc();
    } else {
      return false;
    }
    if (done.isTimed()) {
      connection.requestTimer.answered(startNanos);
    }
    connection.answered();
    return true;
  }

  @Override
  protected void abandon() {
    requireNonNull(plan).abandon();
  }
}
