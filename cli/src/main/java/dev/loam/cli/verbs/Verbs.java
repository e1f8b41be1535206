package dev.loam.cli.verbs;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.cli.environment.Streams;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.query.Option;
import dev.loam.internal.commands.query.QueryLine;
import dev.loam.internal.commands.steps.Decision;
import dev.loam.internal.commands.steps.RunEnding;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.steps.HeldLease;
import dev.loam.internal.steps.LeaseAcquirer;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Utf8;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Carries out a verb from the shell's parser, and hands a claim to {@link Claims}. */
public final class Verbs {
  private Verbs() {}

  /**
   * Carries out a verb, and returns the exit status. Once there is a command to run, it takes over
   * this process's signals.
   */
  public static int run(Backend backend, QueryLine line, Streams streams) throws IOException {
    VerbCall call = VerbCall.of(line);
    if (line.has(Option.STRICT)) {
      checkStrictly(backend, call.request());
    }
    if (call.request().verb() != Verb.CACHE) {
      return run(backend, call, new CommandInput(), streams.out());
    }
    try (CommandInput input =
        call.keysInput() || line.has(Option.STDIN)
            ? new KeyedInput(streams.in())
            : CommandInput.unkeyed(streams.isTerminal(0))) {
      return run(backend, call.on(input), input, streams.out());
    }
  }

  /** A claim needs its list. A step stores a record, and so needs that record's parent. */
  private static void checkStrictly(Backend backend, StepRequest request) {
    Key needed = request.verb() == Verb.CLAIM ? request.key() : request.key().parent();
    try {
      if (backend.execute(new Reads.Exists(needed))) {
        return;
      }
    } catch (LoamException refusal) {
      if (refusal.kind() != LoamException.Kind.DENIED) {
        throw refusal;
      }
      // A token's subtree may start at the key. If the key is out of its reach too, the verb says
      // so.
      return;
    }
    throw new LoamException(LoamException.Kind.MISSING, needed + " is missing");
  }

  private static int run(Backend backend, VerbCall call, CommandInput input, OutputStream out)
      throws IOException {
    StepRequest request = call.request();
    if (request.verb() != Verb.LOCK && request.verb() != Verb.CLAIM) {
      Decision decision = LeaseAcquirer.peek(backend, request);
      if (decision.outcome() == Decision.Outcome.SKIP) {
        return replay(call, decision, out);
      }
    }
    int unfit = Executables.check(request.key(), call.command().get(0));
    if (unfit != 0) {
      return unfit;
    }
    return request.verb() == Verb.CLAIM
        ? new Claims(backend, call).run()
        : runStep(backend, call, input, out);
  }

  /** Carries out once, every, cache or lock, after a first look has not found it skipped. */
  private static int runStep(Backend backend, VerbCall call, CommandInput input, OutputStream out)
      throws IOException {
    StepRequest request = call.request();
    Signals signals = Signals.takeOver();
    Supervisor supervisor = new Supervisor(call, input, signals);
    LeaseAcquirer acquirer = LeaseAcquirer.ofCommand(backend, request, call.leaseMillis());
    for (int attempt = 1; ; attempt++) {
      Decision decision = acquirer.decide(call.waitMillis()).orRefuse(request.key());
      if (decision.outcome() == Decision.Outcome.SKIP) {
        return replay(call, decision, out);
      }
      signals.hold();
      Capture capture = call.keepsOutput() ? new Capture(out, input) : null;
      Supervisor.Exit exit = runAndRecord(call, supervisor, acquirer.keep(decision), capture);
      if (signals.stopStatus() != 0 || !isTriedAgain(call, exit, attempt)) {
        return signals.conclude(exit.status());
      }
      // The key is free during the pause, and a signal ends this process at once.
      signals.release();
      call.retries().pauseAfter(request, attempt, exit.status());
    }
  }

  private static Supervisor.Exit runAndRecord(
      VerbCall call, Supervisor supervisor, HeldLease held, @Nullable Capture capture)
      throws IOException {
    Supervisor.Exit exit = supervisor.run(held, call.command(), capture);
    Value result = capture == null || exit.status() != 0 ? null : capture.value();
    held.finish(exit.of(held, result));
    if (capture != null && exit.status() == 0) {
      capture.check();
      if (result == null && call.request().verb() == Verb.ONCE) {
        complain(
            call.request().key(),
            "the step is done, but its output is past 16 MiB and was not kept");
      }
    }
    return exit;
  }

  private static boolean isTriedAgain(VerbCall call, Supervisor.Exit exit, int attempt) {
    StepRequest request = call.request();
    return request.verb() == Verb.ONCE
        && attempt < request.attempts()
        && exit.status() != 0
        && exit.wasStarted()
        && !call.retries().givesUpOn(exit.status())
        && (exit.ending() == RunEnding.FAILED || !request.atMostOnce());
  }

  /** Prints what a skipped step has stored, and returns the exit status. */
  private static int replay(VerbCall call, Decision skip, OutputStream out) throws IOException {
    Value stored = skip.value();
    if (call.keepsOutput() && stored != null) {
      boolean isOutput = stored.type() == Value.Type.STRING || stored.type() == Value.Type.BYTES;
      // Any other result was stored by a program.
      out.write(isOutput ? Packed.content(stored) : Utf8.encode(stored.toJson() + "\n"));
      out.flush();
    }
    return 0;
  }

  /** Reports a problem that has an exit status of its own, or none. */
  static void complain(Key key, String problem) {
    System.err.writeBytes(Utf8.encode("loam: " + key + ": " + problem + "\n"));
  }
}
