package dev.loam.fuzz;

import dev.loam.Backoff;
import dev.loam.Find;
import dev.loam.IfExists;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Policy;
import dev.loam.Value;
import dev.loam.When;
import dev.loam.Where;
import dev.loam.internal.commands.find.FindCheck;
import dev.loam.internal.commands.find.Finds;
import dev.loam.internal.commands.history.Authored;
import dev.loam.internal.commands.history.PastReads;
import dev.loam.internal.commands.history.RetentionCommands;
import dev.loam.internal.commands.history.Reverts;
import dev.loam.internal.commands.humus.Entities;
import dev.loam.internal.commands.humus.EntityPath;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.commands.retry.ForgetClient;
import dev.loam.internal.commands.retry.IdempotentWrite;
import dev.loam.internal.commands.retry.RefusedWrite;
import dev.loam.internal.commands.retry.Reservations;
import dev.loam.internal.commands.retry.SequencedWrite;
import dev.loam.internal.commands.retry.WriteSeries;
import dev.loam.internal.commands.scalaris.RequestLists;
import dev.loam.internal.commands.scalaris.ScalarisRequest;
import dev.loam.internal.commands.scalaris.Tlog;
import dev.loam.internal.commands.steps.CacheInputs;
import dev.loam.internal.commands.steps.Holder;
import dev.loam.internal.commands.steps.JobReports;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.steps.QueueCommands;
import dev.loam.internal.commands.steps.Retry;
import dev.loam.internal.commands.steps.RunEnding;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.steps.StepTerms;
import dev.loam.internal.commands.steps.Timetable;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.commands.tokens.TokenTerms;
import dev.loam.internal.commands.topics.DeliveryCommands;
import dev.loam.internal.commands.topics.TopicCommands;
import dev.loam.internal.commands.tree.CheckList;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.commands.tree.Lists;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Relocate;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.IndexBuilds;
import dev.loam.internal.machine.Retention;
import dev.loam.internal.machine.SubtreeEditor;
import dev.loam.internal.storage.history.HistoryEdit;
import dev.loam.internal.storage.history.Moment;
import dev.loam.internal.value.codec.Encoder;
import java.net.URL;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** An example of each kind of command. Those that name a key aim at the subtree of one name. */
public final class EveryCommand {
  private static final Lifetime BRIEF = Lifetime.idle(Duration.ofMinutes(1));
  private static final Value ONE = Value.of(1);
  private static final String URL = "not a URL, so it is never called";

  private EveryCommand() {}

  public static List<Command<?>> reads(String name) {
    Key key = Key.of(name);
    EntityPath place = EntityPath.of(key, List.of("p"));
    return List.of(
        new Reads.Get(key),
        new Reads.Exists(key),
        new Reads.Describe(key, Reads.Detail.VALUE),
        new Reads.Keys(key, null, 10),
        new Lists.Slice(key.child("list"), 1, -1),
        new Reads.Get(key.child("list").child("-1")),
        new Reads.Export(key, 2),
        new Reads.ExportYaml(key),
        Reads.Check.that(key, Reads.Check.PRESENT),
        new CheckList(key, List.of(7L, 8L), false),
        new Finds.Page(Find.in(key).where(Where.parse(".>0")).sort(":name").limit(2).select(".")),
        new Finds.Count(Find.in(key).prefix("l").reverse().after("z").before("a")),
        new Finds.Explain(Find.in(key)),
        new Finds.Tag(Find.in(key)),
        new FindCheck(Find.in(key), true, 0, "1", Reads.Purpose.CONDITION),
        Query.parse(List.of(name, "--find", "--where", ".~*")),
        new Lifetimes.GetPolicy(key),
        new PastReads.At<>(key, When.ago(Duration.ZERO), new Reads.Get(key)),
        new PastReads.ListChanges(key, null, Long.MAX_VALUE, 10, 1000),
        new PastReads.TakeSnapshot(key),
        Query.parse(List.of(name, "--history", "--limit", "3")),
        Query.parse(List.of(name)),
        Query.parse(List.of(name, "--tree")),
        Query.parse(List.of(name, "list", "--slice", "-1")),
        Query.parse(List.of(name, "none", "--default", "x")),
        Query.parse(List.of("-c", name, "@", "1")),
        new TopicCommands.Subscribers(key),
        new TopicCommands.Subscriptions(key),
        new LeaseCommands.Peek(step(key, Verb.ONCE), ""),
        new LeaseCommands.Peek(step(key, Verb.LOCK), "", "w"),
        new LeaseCommands.Survey(key, 10),
        new JobReports.Runs(key.child("list"), List.of("h")),
        JobReports.Status.ofAll(key),
        new JobReports.Explain(step(key, Verb.CACHE), CacheInputs.of(Map.of("$A", "b"))),
        new QueueCommands.ListFailures(key.child("list"), 0, 10),
        new QueueCommands.Count(key.child("list")),
        new Entities.Gather(place, Entities.Renewing.ALL_BENEATH),
        new Entities.Fetch(place, 1),
        new RequestLists.Single(
            key, new ScalarisRequest(ScalarisRequest.Kind.READ, "text", ONE, ONE)),
        new Composites.Guarded<>(Access.FULL, new Reads.Get(key)));
  }

  public static List<Command<?>> writes(String name) {
    Key key = Key.of(name);
    Key list = key.child("list");
    EntityPath place = EntityPath.of(key, List.of("p"));
    Command<?> put = new Writes.Put(key.child("new"), Value.parse("{\"a\":[1,{}]}"), BRIEF);
    ScalarisRequest write = new ScalarisRequest(ScalarisRequest.Kind.WRITE, "k", ONE, ONE);
    Holder holder = new Holder("h", "", 1000, "", "", false);
    List<Command<?>> all =
        new ArrayList<>(
            List.of(
                put,
                new Writes.Delete(key),
                new Writes.PutReference(key.child("link"), list, null),
                Composites.Batch.of(
                    new Reservations.Reserve("r", 1000, List.of(key)),
                    new Reservations.CountAhead("r"),
                    new Reservations.NeededKeys(),
                    new Reservations.GiveWay("r"),
                    new Reservations.Release("r")),
                new Writes.Increment(key.child("n"), ONE, null),
                new Writes.Merge(key, Value.parse("{\"a\":{\"b\":1},\"text\":null}"), null),
                new Lists.Push(list, Editor.End.BACK, Value.list(ONE), null),
                new Lists.Take(list, Editor.End.FRONT),
                new Lists.Remove(list, ONE),
                new Lists.Trim(list, 1),
                Query.parse(List.of(name, "list", "0", "--move", name, "first")),
                new Relocate(SubtreeEditor.Mode.MOVE, list, key.child("moved"), IfExists.REPLACE),
                new Relocate(
                    SubtreeEditor.Mode.COPY, list, Key.of("mine", "copied"), IfExists.REPLACE),
                new Lifetimes.SetPolicy(key, Policy.NONE.withIndex(".", "a").withUnique("b")),
                new IndexBuilds.Step(key),
                new Authored<>(new byte[] {'a'}, put),
                new Reverts.Revert(key, When.revision(0)),
                new Reverts.Undo(key),
                new Reverts.Forget(key),
                new Finds.DeleteAll(Find.in(list).limit(1)),
                new Lifetimes.Expire(key, BRIEF),
                new Lifetimes.SetPolicy(key, Policy.of(BRIEF).withCapacity(1)),
                Query.parse(List.of(name, "list", "--pop")),
                Query.merge(key, Value.parse("{\"a\":1}")),
                Query.revise(key.child("new"), ONE, 0),
                new TopicCommands.Publish(key, ONE),
                new TopicCommands.Subscribe(key, URL, "label"),
                new TopicCommands.Unsubscribe(key, URL),
                new LeaseCommands.Renew(key.child("once"), "h", ""),
                new LeaseCommands.Finish(list, "h", RunEnding.FAILED, ONE, ONE),
                new LeaseCommands.Finish(
                    list, "h", RunEnding.FAILED, ONE, null, ONE, new Retry(Backoff.DEFAULT, false)),
                new QueueCommands.Enqueue(list, Value.list(ONE), 1_000, null),
                new QueueCommands.RetryFailed(list, 10),
                new Entities.Add(
                    place, List.of(EntityPath.of(key, List.of("q"))), ONE, null, BRIEF),
                new RequestLists.Each(key, List.of(write)),
                new RequestLists.Transact(key, Tlog.EMPTY, List.of(write, ScalarisRequest.COMMIT)),
                new RequestLists.Delete(key.child("text")),
                new TokenCommands.Create(Token.of("made"), new Access(key, false)),
                new TokenCommands.Create(
                    Token.of("named"), new Access(key, false), new TokenTerms("ci", 60_000, false)),
                Composites.Batch.of(new Reads.Revision(), put)));
    for (Verb verb : Verb.values()) {
      all.add(new LeaseCommands.Begin(step(key, verb), holder, List.of("other")));
    }
    Holder waiter = new Holder("w", "", 1000, "", "", false);
    all.add(
        new LeaseCommands.Join(new LeaseCommands.Begin(step(key, Verb.LOCK), waiter, List.of())));
    all.add(new LeaseCommands.Leave(key.child("lock"), "w"));
    return all;
  }

  /** Returns the reads, the writes, and the commands that a limited token is not always denied. */
  public static List<Command<?>> all(String name) {
    Key key = Key.of(name);
    EntityPath place = EntityPath.of(key, List.of("p"));
    Command<?> put = writes(name).get(0);
    List<Command<?>> all = new ArrayList<>(reads(name));
    all.addAll(writes(name));
    all.addAll(retried(put));
    Collections.addAll(
        all,
        new Reads.Revision(),
        new Lifetimes.Renew(1, new Encoder().key(key).number(1).toByteArray()),
        new Lifetimes.SweepExpired(),
        new Composites.Brief<>(new Reads.Get(key)),
        new Composites.Bounded<>(1 << 20, put),
        Query.parseApocrypha(new byte[][] {{'t'}}, key),
        new ForgetClient(7, 2),
        new RefusedWrite(LoamException.Kind.CONFLICT, "too late"),
        new WriteSeries(List.of(put)),
        new Reservations.Reserve("r", 1000, List.of(key)),
        new Reservations.CountAhead("r"),
        new Reservations.NeededKeys(),
        new Reservations.GiveWay("r"),
        new Reservations.Release("r"),
        new JobReports.Now(),
        new PastReads.Resolve(When.revision(0)),
        new PastReads.FirstVisible(),
        new RetentionCommands.CutHistory(
            List.of(new Retention.Cut(new long[] {-1}, 0, 1, 1)),
            new HistoryEdit.Reviewed(1, 2, 3)),
        new RetentionCommands.CutAllHistory(),
        new RetentionCommands.EmptyTrash(List.of(new Moment(1, 0))),
        new RetentionCommands.AllowErasure(),
        new TokenCommands.ListTokens(key),
        new TokenCommands.Revoke("id"),
        new TokenCommands.Verify(Token.of("made")),
        new TokenCommands.Authorized<>(Token.of("made"), put),
        new DeliveryCommands.Waiting(),
        new DeliveryCommands.Claim(URL, 1),
        new DeliveryCommands.Hold(URL, 1),
        new DeliveryCommands.Settle(URL, 1, 1, "refused"),
        new DeliveryCommands.Message(1),
        new Entities.Replace(place, 1, ONE, null),
        new Entities.Remove(place, 1),
        new Entities.Clear(place));
    return all;
  }

  /** Returns a command inside each wrapper that remembers its outcome. */
  public static List<Command<?>> retried(Command<?> command) {
    return List.of(
        new SequencedWrite(7, 1, 1, 0, command), IdempotentWrite.of("owner", "key", command));
  }

  private static StepRequest step(Key parent, Verb verb) {
    Key key = parent.child(verb == Verb.CLAIM ? "list" : verb.label());
    StepTerms terms =
        switch (verb) {
          case HOLD -> StepTerms.NONE.withHeld(ONE);
          case SCHEDULE -> StepTerms.NONE.withTimetable(new Timetable("* * * * *", "UTC", 0, 1, 2));
          default -> StepTerms.NONE;
        };
    return new StepRequest(key, verb, 1000, "v", false, 1, null, terms);
  }
}
