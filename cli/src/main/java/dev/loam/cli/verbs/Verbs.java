package dev.loam.cli.verbs;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.cli.environment.Streams;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.query.Option;
import dev.loam.internal.commands.query.QueryLine;
import dev.loam.internal.commands.steps.Decision;
import dev.loam.internal.commands.steps.JobReports;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.steps.LeaseAcquirer;
import dev.loam.internal.value.codec.Utf8;
import java.io.IOException;
import java.io.OutputStream;

/**
 * Carries out a verb from the shell's parser, or hands it to {@link StepRun}, {@link Claims} or
 * {@link Loops}.
 */
public final class Verbs {
  private Verbs() {}

  /**
   * Carries out a verb, and returns the exit status. Once there is a command to run, it takes over
   * this process's signals.
   */
  public static int run(Backend backend, QueryLine line, Streams streams)
      throws IOException, InterruptedException {
    VerbCall call = VerbCall.of(line, backend);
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
      throws IOException, InterruptedException {
    StepRequest request = call.request();
    if (request.verb().maySkip() && !call.loops()) {
      Decision decision = LeaseAcquirer.peek(backend, request);
      if (decision.outcome() == Decision.Outcome.SKIP) {
        sayWhyNot(backend, call, input);
        return replay(call, decision, out);
      }
    }
    int unfit = Executables.check(request.key(), call.command().get(0));
    if (unfit != 0) {
      return unfit;
    } else if (call.loops()) {
      return new Loops(backend, call, out).run();
    }
    return request.verb() == Verb.CLAIM
        ? new Claims(backend, call, out).run()
        : new StepRun(backend, call, input, out, Signals.takeOver()).run();
  }

  static void sayWhyNot(Backend backend, VerbCall call, CommandInput input) {
    if (call.isVerbose()) {
      complain(call.request().key(), "is skipped, because " + explain(backend, call, input));
    }
  }

  /** Returns why the step is due just now, or why it is not. */
  static String explain(Backend backend, VerbCall call, CommandInput input) {
    return backend.execute(new JobReports.Explain(call.request(), call.inputs(input)));
  }

  /** Prints what a skipped step has stored, and returns the exit status. */
  static int replay(VerbCall call, Decision skip, OutputStream out) throws IOException {
    if (call.keepsResult()) {
      out.write(skip.storedOutput());
      out.flush();
    }
    return 0;
  }

  /** Reports a problem that has an exit status of its own, or none, or what --verbose asks for. */
  static void complain(Key key, String problem) {
    System.err.writeBytes(Utf8.encode("loam: " + key + ": " + problem + "\n"));
  }
}
