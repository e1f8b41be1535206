package dev.loam.internal.remote;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.commands.Commands;
import dev.loam.internal.commands.retry.WriteOutcome;
import dev.loam.internal.commands.retry.WriteSeries;
import dev.loam.internal.machine.Command;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One request of a {@link Pipeline}: a submitted command, or a {@link WriteSeries} of them. */
final class PipelinedCall {
  /** A server reads a frame of this size without handing it to a worker. */
  private static final int SERIES_BYTES = 60 << 10;

  final byte[] encoded;
  final boolean writes;
  private final boolean fitsSeries;
  private final Reply<Value> reply;
  private final List<PipelinedCall> steps;
  long id;
  @Nullable RetriedWrite write;
  private boolean isDone;

  <R> PipelinedCall(Command<R> command, Reply<? super R> reply) {
    this.encoded = Commands.encode(command);
    this.writes = command.writes();
    this.fitsSeries = WriteSeries.admits(command);
    this.reply =
        (result, failure) ->
            reply.complete(failure == null ? command.decodeResult(result) : null, failure);
    this.steps = List.of();
  }

  private PipelinedCall(List<PipelinedCall> steps, int stepBytes) {
    Encoder out = new Encoder(stepBytes + 8);
    WriteSeries.encodeHead(out, steps.size());
    for (PipelinedCall step : steps) {
      out.raw(step.encoded, 0, step.encoded.length);
    }
    this.encoded = out.toByteArray();
    this.writes = true;
    this.fitsSeries = false;
    this.reply = this::completeSteps;
    this.steps = steps;
  }

  /**
   * Removes the first call of a queue, and combines it into one series with as many of the
   * following calls as fit.
   */
  static PipelinedCall takeFrom(Deque<PipelinedCall> queue) {
    List<PipelinedCall> joined = new ArrayList<>();
    int bytes = 0;
    while (!queue.isEmpty() && joined.size() < WriteSeries.MAX_STEPS) {
      PipelinedCall next = queue.getFirst();
      // A write that has been sent must keep its number.
      if (!next.fitsSeries || next.write != null || bytes + next.encoded.length > SERIES_BYTES) {
        break;
      }
      bytes += next.encoded.length;
      joined.add(queue.removeFirst());
    }
    return switch (joined.size()) {
      case 0 -> queue.removeFirst();
      case 1 -> joined.get(0);
      default -> new PipelinedCall(joined, bytes);
    };
  }

  boolean isDone() {
    return isDone;
  }

  void markDone() {
    isDone = true;
    for (PipelinedCall step : steps) {
      step.markDone();
    }
  }

  /** Tells the caller what a server has answered. */
  void succeed(@Nullable Value answer) {
    if (writes) {
      completeWith(answer);
    } else {
      reply.complete(answer, null);
    }
  }

  void fail(RuntimeException failure) {
    reply.complete(null, failure);
  }

  private void completeWith(@Nullable Value outcome) {
    Value result;
    try {
      result = WriteOutcome.open(outcome);
    } catch (LoamException refusal) {
      fail(refusal);
      return;
    }
    reply.complete(result, null);
  }

  private void completeSteps(@Nullable Value result, @Nullable RuntimeException failure) {
    for (int i = 0; i < steps.size(); i++) {
      if (failure == null) {
        steps.get(i).completeWith(WriteSeries.outcome(result, i));
      } else {
        steps.get(i).fail(failure);
      }
    }
  }
}
