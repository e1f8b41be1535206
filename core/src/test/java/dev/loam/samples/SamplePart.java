package dev.loam.samples;

import static dev.loam.internal.client.BackedStore.backendOf;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.commands.steps.Decision;
import dev.loam.internal.commands.steps.Holder;
import dev.loam.internal.commands.steps.Lease;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.steps.RunEnding;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.commands.tokens.TokenTerms;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Command;
import java.time.Duration;
import java.util.List;

/** One top-level name of a sample that is being written, with short ways to write beneath it. */
record SamplePart(SampleWriter writer, Store store, String name) {
  static final Duration MINUTE = Duration.ofMinutes(1);
  static final Duration HOUR = Duration.ofHours(1);
  static final Duration DAY = Duration.ofDays(1);
  static final Lifetime TTL = Lifetime.ttl(DAY);
  static final Value ONE = Value.of(1);

  /** Parses JSON that has single quotes in place of double ones. */
  static Value json(String text) {
    return Value.parse(text.replace("'", "\""));
  }

  /** Returns the key beneath this part whose names are separated by spaces. */
  Key key(String names) {
    return Key.of((name + " " + names).split(" "));
  }

  <R> R run(Command<R> command) {
    return backendOf(store).execute(command);
  }

  Command<?> put(String names, Value value) {
    return new Writes.Put(key(names), value, null);
  }

  /** Makes a token whose secret is the part's name, a space and the role. */
  Token token(String role, Access access, TokenTerms terms) {
    Token token = Token.of(name + " " + role);
    run(new TokenCommands.Create(token, access, terms));
    return token;
  }

  void sweep() {
    while (run(new Lifetimes.SweepExpired()).isEmpty()) {
      // Each commit sweeps one batch.
    }
  }

  StepRequest step(String names, Verb verb) {
    return step(names, verb, Duration.ZERO, 3);
  }

  StepRequest step(String names, Verb verb, Duration period, int attempts) {
    String variant = verb == Verb.CACHE ? StepRequest.variantOf("") : "";
    return new StepRequest(key(names), verb, period.toMillis(), variant, false, attempts, null);
  }

  Decision begin(StepRequest request, String holderId) {
    return begin(request, holderId, DAY);
  }

  Decision begin(StepRequest request, String holderId, Duration lease) {
    Holder holder = new Holder(holderId, "the sample", lease.toMillis(), "", "", false);
    return run(new LeaseCommands.Begin(request, holder, List.of()));
  }

  void finish(Decision begun, RunEnding ending, Value result) {
    run(ending(begun, ending, result));
  }

  static LeaseCommands.Finish ending(Decision begun, RunEnding ending, Value result) {
    Value exit = Value.of(ending == RunEnding.DONE ? 0 : 3);
    Lease lease = begun.lease();
    return new LeaseCommands.Finish(lease.key(), lease.holder().id(), ending, exit, result);
  }
}
