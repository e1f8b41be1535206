package dev.loam.samples;

import static dev.loam.samples.SamplePart.DAY;
import static dev.loam.samples.SamplePart.HOUR;
import static dev.loam.samples.SamplePart.MINUTE;
import static dev.loam.samples.SamplePart.ONE;
import static dev.loam.samples.SamplePart.TTL;
import static dev.loam.samples.SamplePart.json;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Policy;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.fuzz.EveryCommand;
import dev.loam.internal.commands.humus.Entities;
import dev.loam.internal.commands.humus.EntityPath;
import dev.loam.internal.commands.retry.ForgetClient;
import dev.loam.internal.commands.retry.RefusedWrite;
import dev.loam.internal.commands.retry.Reservations;
import dev.loam.internal.commands.retry.SequencedWrite;
import dev.loam.internal.commands.retry.WriteSeries;
import dev.loam.internal.commands.scalaris.RequestLists;
import dev.loam.internal.commands.scalaris.ScalarisRequest;
import dev.loam.internal.commands.scalaris.Tlog;
import dev.loam.internal.commands.steps.CacheInputs;
import dev.loam.internal.commands.steps.Decision;
import dev.loam.internal.commands.steps.Holder;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.steps.RunEnding;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.commands.tokens.TokenTerms;
import dev.loam.internal.commands.topics.Backlog;
import dev.loam.internal.commands.topics.TopicCommands;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Command;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The writes whose outcome {@link SampleContract} expects in each part of every sample. */
final class CommonWrites {
  private final SamplePart part;
  private final Store store;

  CommonWrites(SamplePart part) {
    this.part = part;
    this.store = part.store();
  }

  void write() {
    values();
    lifetimes();
    steps();
    queues();
    tokens();
    topics();
    retries();
    humus();
    scalaris();
    everyCommand();
  }

  private void values() {
    store.put(
        part.key("types"),
        json(
            "{'':'','bytes':{'$bytes':'AP8='},'false':false,'huge':123456789012345678901234567890,"
                + "'list':[[],{},{'a':null}],'null':null,'object':{},'text':'é😀','zeros':1.10}"));
    store.put(part.key("implicit only"), ONE);
    store.put(part.key("explicit"), json("{'only':1}"));
    store.increment(part.key("count"), 42);
    store.put(part.key("refs target"), json("{'a':1}"));
    store.putReference(part.key("refs link"), part.key("refs target"));
    store.query(part.name(), "refs", "link", "through", "=", "2");
  }

  private void lifetimes() {
    store.put(part.key("lives idle"), ONE, Lifetime.idle(DAY));
    store.put(part.key("lives swept"), ONE, Lifetime.ttl(MINUTE));
    store.put(part.key("lives lengthened"), ONE, Lifetime.ttl(MINUTE));
    store.expire(part.key("lives lengthened"), TTL);
    store.put(part.key("lives parent"), json("{'child':1}"), TTL);
    store.policy(part.key("fading"), Policy.of(Lifetime.idle(HOUR)).withFading());
    store.put(part.key("fading memory"), Value.of("m".repeat(100)));
    store.policy(part.key("capped"), Policy.of(TTL).withJitter(0.25).withCapacity(2));
    store.put(part.key("capped evicted"), ONE, Lifetime.ttl(HOUR));
    store.put(part.key("capped second"), ONE);
    store.put(part.key("capped third"), ONE);
    store.put(part.key("capped sticky"), ONE, Lifetime.sticky());
    store.policy(part.key("q ruled"), Policy.of(TTL));
    store.policy(part.key("lifted"), Policy.of(TTL));
    store.policy(part.key("lifted"), Policy.NONE);
    part.writer().pass(MINUTE);
    store.fetch(part.key("lives idle"));
    store.stat(part.key("lives idle")); // This stores the renewal.
  }

  private void steps() {
    part.finish(
        part.begin(part.step("steps once", Verb.ONCE), "a"), RunEnding.DONE, Value.of("result"));
    part.finish(
        part.begin(part.step("steps failed", Verb.ONCE), "first-run"), RunEnding.FAILED, null);
    StepRequest careful =
        new StepRequest(part.key("steps doubtful"), Verb.ONCE, 0, "", true, 3, null);
    part.finish(part.begin(careful, "a"), RunEnding.INTERRUPTED, null);
    part.finish(
        part.begin(part.step("steps every", Verb.EVERY, DAY, 3), "a"), RunEnding.DONE, null);
    Decision cached = part.begin(part.step("steps cached", Verb.CACHE, DAY, 3), "a");
    part.run(
        SamplePart.ending(cached, RunEnding.DONE, Value.of("output"))
            .withInputs(CacheInputs.of(Map.of("$CITY", "Oslo"))));
    part.begin(part.step("steps lapsed", Verb.ONCE), "lapsed-run", MINUTE);

    StepRequest contended = part.step("steps contended", Verb.LOCK);
    Decision first = part.begin(contended, "first");
    part.begin(contended, "second");
    part.finish(first, RunEnding.DONE, null);
    part.begin(part.step("steps held", Verb.LOCK), "holder");

    StepRequest awaited = part.step("steps awaited", Verb.LOCK);
    part.begin(awaited, "holder");
    Holder waiter = new Holder("waiter", "the sample", DAY.toMillis(), "", "", false);
    part.run(new LeaseCommands.Join(new LeaseCommands.Begin(awaited, waiter, List.of())));
  }

  private void queues() {
    StepRequest queue = part.step("queues jobs", Verb.CLAIM, Duration.ZERO, 2);
    store.append(queue.key(), Value.of("done"), Value.of("claimed"), Value.of("returned"));
    part.finish(part.begin(queue, "a"), RunEnding.DONE, null);
    part.begin(queue, "worker");
    part.finish(part.begin(queue, "first-try"), RunEnding.FAILED, null);
    store.append(queue.key(), Value.of("fresh"));

    StepRequest crowd = part.step("queues crowd", Verb.CLAIM);
    for (int i = 0; i < 20; i++) {
      store.append(crowd.key(), Value.of(i));
      part.begin(crowd, "worker-" + i);
    }
    part.run(new LeaseCommands.Finish(crowd.key(), "worker-7", RunEnding.DONE, null, null));

    StepRequest expiring = part.step("expiring held", Verb.CLAIM);
    store.put(expiring.key(), json("['claimed','waiting']"), TTL);
    part.begin(expiring, "worker");
  }

  private void tokens() {
    Key scope = part.key("scoped");
    Token writer = part.token("writer", new Access(scope, false), TokenTerms.NONE);
    part.token("reader", new Access(scope, true), TokenTerms.NONE);
    part.run(new TokenCommands.Revoke(part.token("revoked", Access.FULL, TokenTerms.NONE).id()));
    part.run(new TokenCommands.Authorized<>(writer, part.put("scoped a", ONE)));
  }

  /** No courier runs, so nothing is ever sent. */
  private void topics() {
    Key topic = part.key("news");
    String url = "http://subscriber.invalid/" + part.name();
    store.subscribe(topic, url);
    store.publish(topic, Value.of("delivered"));
    long revision = store.publish(topic, Value.of("failed once"));
    store.publish(topic, Value.of("large ".repeat(2000)));
    store.publish(topic, json("{'last':true}"));
    part.run(new TopicCommands.Subscribe(topic, "not a URL", "news"));
    part.run(new TopicCommands.Subscribe(topic, "http://under_score.invalid/", "news"));
    part.writer().note(part.name() + " first published", Value.of(revision));
    part.writer()
        .note(part.name() + " next delivery", Value.of(Backlog.deliverOneAndFailOne(store, url)));
  }

  private void retries() {
    long client = part.name().length();
    Command<?> increment = new Writes.Increment(part.key("retried numbered"), ONE, null);
    part.run(new SequencedWrite(client, 1, 1, 0, increment));
    part.run(new SequencedWrite(client, 2, 2, 0, increment));
    part.run(new SequencedWrite(client, 3, 2, 0, increment));
    part.run(
        new SequencedWrite(
            client, 4, 2, 0, new RefusedWrite(LoamException.Kind.CONFLICT, "settled")));
    List<Command<?>> series =
        List.of(
            part.put("retried a", ONE), part.put("retried a b", ONE), part.put("retried c", ONE));
    part.run(new SequencedWrite(client, 5, 2, 0, new WriteSeries(series)));
    part.run(new SequencedWrite(client + 100, 1, 1, 0, increment));
    part.run(new ForgetClient(client + 100, 3));
    part.run(part.writer().receipted(increment));
    part.run(part.writer().receipted(new Writes.Increment(part.key("types"), ONE, null)));
    part.run(new Reservations.Reserve(part.name(), 1000, List.of(part.key("reserved"))));
  }

  private void humus() {
    Lifetime idle = Lifetime.idle(DAY);
    EntityPath bed = EntityPath.of(Key.of("humus"), List.of(part.name(), "bed"));
    EntityPath shed = EntityPath.of(Key.of("humus"), List.of(part.name(), ":shed"));
    long leaf = part.run(new Entities.Add(bed, List.of(), Value.of("bud"), null, idle));
    part.run(new Entities.Add(bed, List.of(shed), Value.of("spade"), TTL, idle));
    long weed = part.run(new Entities.Add(bed, List.of(shed), Value.of("weed"), null, idle));
    part.run(new Entities.Replace(bed, leaf, Value.of("leaf"), null));
    part.run(new Entities.Remove(shed, weed));
  }

  /** Two transactions stay open. The key of one comes and goes meanwhile. */
  private void scalaris() {
    Key root = Key.of("scalaris");
    for (String fate : List.of("sound", "doomed")) {
      Value reply = part.run(new RequestLists.Transact(root, Tlog.EMPTY, List.of(writeOf(fate))));
      part.writer().note(part.name() + " " + fate + " tlog", reply.fetch("tlog"));
    }
    part.run(new RequestLists.Single(root, writeOf("doomed")));
    part.run(new RequestLists.Delete(root.child(part.name() + " doomed")));
  }

  private ScalarisRequest writeOf(String name) {
    return new ScalarisRequest(
        ScalarisRequest.Kind.WRITE, part.name() + " " + name, ONE, Value.NULL);
  }

  /**
   * Each command gets a subtree of its own, so that none hides what another did. A read enters
   * Raft's log only as a step of a commit that also writes.
   */
  private void everyCommand() {
    int reads = EveryCommand.reads("any").size();
    for (int i = 0; i < reads + EveryCommand.writes("any").size(); i++) {
      String name = part.name() + "-command-" + i;
      store.put(Key.of(name), json("{'list':[1,2],'text':'t'}"));
      Command<?> command =
          i < reads
              ? Composites.Batch.of(
                  EveryCommand.reads(name).get(i), new Writes.Delete(Key.of(name)))
              : EveryCommand.writes(name).get(i - reads);
      try {
        part.run(command);
      } catch (LoamException refusal) {
        System.out.println(name + ": " + refusal.getMessage());
      }
    }
  }
}
