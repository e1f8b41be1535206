package dev.loam.internal.commands.steps;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.PastRun;
import dev.loam.StepStatus;
import dev.loam.Value;
import dev.loam.When;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.ReadCommand;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The commands that tell people how steps fare. They change nothing, and renew nothing. */
public final class JobReports {
  private JobReports() {}

  /**
   * Lists a key's last runs, newest first.
   *
   * @param dead the ids of holders whose processes the caller has found to be gone
   */
  public record Runs(Key key, List<String> dead) implements ReadCommand<List<PastRun>> {
    public static Runs decode(Decoder in) {
      return new Runs(in.key(), Holder.decodeIds(in));
    }

    @Override
    public List<PastRun> run(Context context) {
      return new RunLog(context, key).newestFirst(dead);
    }

    @Override
    public void encode(Encoder out) {
      Holder.encodeIds(CommandCode.STEP_RUNS.writeTo(out).key(key), dead);
    }

    @Override
    public Value encodeResult(List<PastRun> result) {
      Encoder out = new Encoder();
      for (PastRun run : result) {
        RunLog.encode(run, out);
      }
      return Value.of(out.toByteArray());
    }

    @Override
    public List<PastRun> decodeResult(@Nullable Value encoded) {
      List<PastRun> runs = new ArrayList<>();
      for (Decoder in = Decoder.of(Packed.bytes(requireNonNull(encoded))); in.hasMore(); ) {
        runs.add(RunLog.decode(in));
      }
      return runs;
    }
  }

  /**
   * Lists the steps, locks and queues at or beneath a key.
   *
   * @param sinceMillis leaves out those that have not run since this time
   * @param afterRevision leaves out those that have not changed after this revision
   * @param dead the ids of holders whose processes the caller has found to be gone
   */
  public record Status(
      Key key,
      boolean onlyFailed,
      long sinceMillis,
      long afterRevision,
      long limit,
      List<String> dead)
      implements ReadCommand<List<StepStatus>> {

    /** Returns the command that leaves nothing out. */
    public static Status ofAll(Key key) {
      return of(key, false, null, 0, Integer.MAX_VALUE);
    }

    /** Returns the command that leaves out what has not run since a point, if one is given. */
    public static Status of(
        Key key, boolean onlyFailed, @Nullable When since, long nowMillis, long limit) {
      long sinceMillis = Long.MIN_VALUE;
      long afterRevision = -1;
      if (since != null) {
        switch (since.kind()) {
          case REVISION -> afterRevision = since.number();
          case TIME -> sinceMillis = since.number();
          case AGO -> sinceMillis = nowMillis - since.number();
        }
      }
      return new Status(key, onlyFailed, sinceMillis, afterRevision, limit, List.of());
    }

    public Status knowing(List<String> deadHolders) {
      return new Status(key, onlyFailed, sinceMillis, afterRevision, limit, deadHolders);
    }

    public static Status decode(Decoder in) {
      return new Status(
          in.key(), in.flag(), in.signed(), in.signed(), in.number(), Holder.decodeIds(in));
    }

    @Override
    public List<StepStatus> run(Context context) {
      return new StatusWalk(context, this).rows();
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.STEP_STATUS.writeTo(out).key(key).flag(onlyFailed).signed(sinceMillis);
      Holder.encodeIds(out.signed(afterRevision).number(limit), dead);
    }

    @Override
    public Value encodeResult(List<StepStatus> result) {
      Value[] rows = new Value[result.size()];
      for (int i = 0; i < rows.length; i++) {
        StepStatus row = result.get(i);
        Encoder out = new Encoder().key(row.key()).text(row.verb()).text(row.state());
        encodeTime(row.started(), out)
            .signed(row.took().isEmpty() ? -1 : row.took().get().toMillis());
        encodeTime(row.next(), RunLog.encodeExit(row.exit(), out));
        Holder.encodeIds(out, row.holders())
            .number(row.backlog())
            .number(row.delayed())
            .number(row.failed());
        rows[i] = Value.of(out.toByteArray());
      }
      return Packed.list(rows);
    }

    @Override
    public List<StepStatus> decodeResult(@Nullable Value encoded) {
      List<StepStatus> rows = new ArrayList<>();
      for (Value row : Packed.children(requireNonNull(encoded))) {
        Decoder in = Decoder.of(Packed.bytes(row));
        rows.add(
            new StepStatus(
                in.key(),
                in.text(),
                in.text(),
                decodeTime(in),
                duration(in.signed()),
                RunLog.decodeExit(in),
                decodeTime(in),
                Holder.decodeIds(in),
                in.number(),
                in.number(),
                in.number()));
      }
      return rows;
    }

    private static Encoder encodeTime(Optional<Instant> time, Encoder out) {
      return time.isEmpty() ? out.flag(false) : out.flag(true).signed(time.get().toEpochMilli());
    }

    private static Optional<Instant> decodeTime(Decoder in) {
      return in.flag() ? Optional.of(Instant.ofEpochMilli(in.signed())) : Optional.empty();
    }

    private static Optional<Duration> duration(long millis) {
      return millis < 0 ? Optional.empty() : Optional.of(Duration.ofMillis(millis));
    }
  }

  /** Says in words why a step is due, or why it is not. */
  public record Explain(StepRequest request, CacheInputs inputs) implements ReadCommand<String> {
    @Override
    public String run(Context context) {
      return new Explanation(context, request, inputs).text();
    }

    @Override
    public void encode(Encoder out) {
      inputs.encode(request.encode(CommandCode.STEP_EXPLAIN.writeTo(out)));
    }

    @Override
    public Value encodeResult(String result) {
      return Value.of(result);
    }

    @Override
    public String decodeResult(@Nullable Value encoded) {
      return requireNonNull(encoded).asString();
    }
  }

  /** Gives the store's time, by which schedules go, in milliseconds. */
  public record Now() implements ReadCommand<Long>, Returns.OfLong {
    @Override
    public Long run(Context context) {
      return context.nowMillis();
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.STORE_TIME.writeTo(out);
    }
  }
}
