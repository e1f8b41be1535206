package dev.loam.samples;

import static dev.loam.samples.SamplePart.DAY;
import static dev.loam.samples.SamplePart.HOUR;
import static dev.loam.samples.SamplePart.MINUTE;
import static dev.loam.samples.SamplePart.TTL;
import static dev.loam.samples.SamplePart.json;

import dev.loam.Backoff;
import dev.loam.IfExists;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Policy;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.When;
import dev.loam.internal.commands.history.RetentionCommands;
import dev.loam.internal.commands.history.Reverts;
import dev.loam.internal.commands.steps.Retry;
import dev.loam.internal.commands.steps.RunEnding;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.steps.StepTerms;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.commands.tokens.TokenTerms;
import dev.loam.internal.machine.Access;
import java.time.Duration;
import java.util.List;

/** The writes whose outcome {@link Format2Contract} expects in each part of a sample. */
final class Format2Writes {
  private final SamplePart part;
  private final Store store;

  Format2Writes(SamplePart part) {
    this.part = part;
    this.store = part.store();
  }

  void write() {
    indexes();
    lists();
    movesAndCopies();
    history();
    historyPolicies();
    delaysAndFailures();
    jobs();
    part.token("expiring", Access.FULL, new TokenTerms("deploy", HOUR.toMillis(), false));
    part.token("metrics", Access.FULL, new TokenTerms("monitor", 0, true));
  }

  /** The indexes are built over some members, kept up for others, and then moved. */
  private void indexes() {
    Key people = part.key("newcomers");
    store.put(
        people,
        json(
            "{'ann':{'age':30,'mail':'a'},'bob':{'age':20,'mail':'b'},'cy':{'age':50,'mail':'c'}}"));
    store.policy(people, Policy.NONE.withIndex("age").withUnique("mail"));
    store.put(people.child("dee"), json("{'age':25,'mail':'d'}"), Lifetime.ttl(HOUR));
    store.put(people.child("bob").child("age"), Value.of(40));
    store.delete(people.child("cy"));
    store.policy(part.key("people"), Policy.NONE.withIndex("age").withUnique("mail"));
    store.move(people, part.key("people"), IfExists.REPLACE);
  }

  private void lists() {
    Key list = part.key("list");
    store.put(list, json("[1,2,3,{'n':4},5,6,7,8,9]"));
    store.prepend(list, Value.of(-1), Value.of(0));
    store.append(list, Value.of(10));
    store.shift(list);
    store.pop(list);
    store.trim(list, 9);
    store.remove(list, Value.of(3));
    store.delete(list.child("4"));
    store.put(list.child("1"), Value.of("two"));
    store.put(list.child("2").child("n"), Value.of("four"));
    store.move(list.child("-2"), part.key("former-item"));
  }

  private void movesAndCopies() {
    store.put(part.key("moves source"), Format2Contract.large());
    store.copy(part.key("moves source"), part.key("moves copy"));
    store.move(part.key("moves source"), part.key("moves target"));
    store.put(part.key("moves small"), json("{'a':1}"), TTL);
    store.copy(part.key("moves small"), part.key("moves small-copy"));
    store.move(part.key("moves small"), part.key("moves small-target"));
  }

  private void history() {
    for (String author : List.of("ann", "bob")) {
      Token token = part.token(author, Access.FULL, new TokenTerms(author, 0, false));
      part.run(new TokenCommands.Authorized<>(token, part.put("past owner", Value.of(author))));
    }
    putInTurn("past undone", 1, 2, 3);
    store.undo(part.key("past undone"));

    long first = store.put(part.key("past reverted"), json("{'a':1,'list':[1,2]}"));
    store.merge(part.key("past reverted"), json("{'a':null,'b':2}"));
    store.shift(part.key("past reverted list"));
    store.revert(part.key("past reverted"), When.revision(first));

    for (String name : List.of("past trashed", "past restored")) {
      store.put(part.key(name), Format2Contract.large());
      store.delete(part.key(name));
    }
    store.undo(part.key("past restored"));

    putInTurn("forgotten", 1, 2);
    part.run(new Reverts.Forget(part.key("forgotten")));
  }

  /** The review that ends each part cuts the brief history, and empties its trash. */
  private void historyPolicies() {
    store.policy(part.key("kept"), Policy.NONE.withHistory(DAY.multipliedBy(30)));
    putInTurn("kept n", 1, 2);
    store.policy(part.key("unkept"), Policy.fromValue(json("{'history':false}")));
    putInTurn("unkept n", 1, 2);
    store.policy(part.key("brief"), Policy.NONE.withHistory(MINUTE));
    store.put(part.key("brief large"), Format2Contract.large());
    store.delete(part.key("brief large"));
    part.run(new RetentionCommands.AllowErasure());
  }

  private void putInTurn(String names, int... numbers) {
    for (int number : numbers) {
      store.put(part.key(names), Value.of(number));
    }
  }

  private void delaysAndFailures() {
    StepRequest mail = part.step("jobs mail", Verb.CLAIM);
    store.append(mail.key(), Value.of("buried"), Value.of("paused"));
    part.run(
        SamplePart.ending(part.begin(mail, "buried-run"), RunEnding.FAILED, null)
            .withOutput(Value.of("no such user"))
            .withRetry(new Retry(Backoff.NONE, true)));
    part.run(
        SamplePart.ending(part.begin(mail, "paused-run"), RunEnding.FAILED, null)
            .withRetry(new Retry(Backoff.of(HOUR, HOUR), false)));
    store.appendDelayed(mail.key(), HOUR.multipliedBy(3), Value.of("delayed"));
  }

  private void jobs() {
    StepRequest backup = part.step("jobs backup", Verb.EVERY, DAY, 3);
    part.run(
        SamplePart.ending(part.begin(backup, "a"), RunEnding.FAILED, null)
            .withOutput(Value.of("disk full")));
    part.finish(part.begin(backup, "b"), RunEnding.DONE, null);
    store.schedule(part.key("jobs report"), Format2Contract.DAILY, () -> {});

    StepTerms two = StepTerms.NONE.withLimit(2);
    for (String holderId : List.of("first", "second")) {
      part.begin(job("encoders", Verb.LOCK, Duration.ZERO, two), holderId);
      part.finish(part.begin(job("sms", Verb.RATE, HOUR, two), holderId), RunEnding.DONE, null);
    }
    StepTerms held = StepTerms.NONE.withHeld(Value.of("host-1"));
    part.begin(job("leader", Verb.HOLD, Duration.ZERO, held), "leader");
  }

  private StepRequest job(String name, Verb verb, Duration period, StepTerms terms) {
    return new StepRequest(
        part.key("jobs " + name), verb, period.toMillis(), "", false, 3, null, terms);
  }
}
