package dev.loam.internal.commands.steps;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.PastRun;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.machine.StepNotes;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** The last runs of a step or a queue, oldest first, in one of its {@link StepNotes}. */
final class RunLog {
  static final int MAX_RUNS = 20;
  static final String RUNNING = "running";

  private final Context context;
  private final Key key;
  private final Key log;

  RunLog(Context context, Key key) {
    this.context = context;
    this.key = key;
    this.log = StepNotes.recordKey(key, StepNotes.RUNS);
  }

  /** Records a run that has just been settled, if its key still holds its step. */
  void add(Lease lease, LeaseCommands.Finish finish, long endedMillis) {
    if (context.rules() == RulesVersion.V1
        || finish.ending() == RunEnding.RELEASED
        || verbAtKey() != lease.request().verb()) {
      return;
    }
    OptionalInt exit =
        finish.exitStatus() == null
            ? OptionalInt.empty()
            : StepRecord.exitStatus(finish.exitStatus().toJson());
    PastRun run =
        describe(
            lease,
            finish.ending().label(),
            endedMillis,
            exit,
            finish.output() == null ? Optional.empty() : Optional.of(finish.output().asString()));
    Value entry = Value.of(encode(run, new Encoder(160)).toByteArray());
    context.edit().push(log, Editor.End.BACK, Value.list(entry), null);
    if (requireNonNull(context.inspect(log)).size() > MAX_RUNS) {
      context.edit().take(log, Editor.End.FRONT);
    }
  }

  private @Nullable Verb verbAtKey() {
    LiveNode node = context.inspect(key);
    return node != null && node.type() == Value.Type.LIST
        ? Verb.CLAIM
        : new StepRecord(context, key).verb();
  }

  /** Returns the last runs, newest first, with those that have not been settled yet. */
  List<PastRun> newestFirst(List<String> dead) {
    List<PastRun> runs = new ArrayList<>();
    LiveNode stored = context.exists(key) ? context.inspect(log) : null;
    if (stored != null) {
      for (LiveNode.Walk walk = stored.children(); walk.next(); ) {
        addInOrder(runs, decode(Decoder.of(walk.data().bytes())));
      }
    }
    for (Lease lease : new LeaseTable(context, key).leases()) {
      boolean isRunning = lease.isRunning(context.nowMillis(), dead);
      String state = isRunning ? RUNNING : RunEnding.INTERRUPTED.label();
      long untilMillis = isRunning ? context.nowMillis() : lease.renewedMillis();
      addInOrder(runs, describe(lease, state, untilMillis, OptionalInt.empty(), Optional.empty()));
    }
    return runs;
  }

  private static void addInOrder(List<PastRun> runs, PastRun run) {
    int at = 0;
    while (at < runs.size() && runs.get(at).started().isAfter(run.started())) {
      at++;
    }
    runs.add(at, run);
    if (runs.size() > MAX_RUNS) {
      runs.remove(MAX_RUNS);
    }
  }

  boolean isEmpty() {
    return !context.exists(log);
  }

  private static PastRun describe(
      Lease lease, String state, long untilMillis, OptionalInt exit, Optional<String> output) {
    Duration took = Duration.ofMillis(Math.max(0, untilMillis - lease.startedMillis()));
    return new PastRun(
        state,
        Instant.ofEpochMilli(lease.startedMillis()),
        took,
        exit,
        lease.runId(),
        lease.attempt(),
        lease.holder().label(),
        output);
  }

  static Encoder encode(PastRun run, Encoder out) {
    out.text(run.state()).signed(run.started().toEpochMilli()).number(run.took().toMillis());
    encodeExit(run.exit(), out).text(run.id()).number(run.attempt()).text(run.holder());
    return run.output().isEmpty() ? out.flag(false) : out.flag(true).text(run.output().get());
  }

  static PastRun decode(Decoder in) {
    return new PastRun(
        in.text(),
        Instant.ofEpochMilli(in.signed()),
        Duration.ofMillis(in.number()),
        decodeExit(in),
        in.text(),
        in.number(),
        in.text(),
        in.flag() ? Optional.of(in.text()) : Optional.empty());
  }

  static Encoder encodeExit(OptionalInt exit, Encoder out) {
    return exit.isEmpty() ? out.flag(false) : out.flag(true).signed(exit.getAsInt());
  }

  static OptionalInt decodeExit(Decoder in) {
    return in.flag() ? OptionalInt.of((int) in.signed()) : OptionalInt.empty();
  }
}
