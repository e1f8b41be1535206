package dev.loam.internal.commands;

import static java.util.Objects.requireNonNull;

import dev.loam.Lifetime;
import dev.loam.Policy;
import dev.loam.internal.commands.find.FindCheck;
import dev.loam.internal.commands.find.FindCodec;
import dev.loam.internal.commands.find.Finds;
import dev.loam.internal.commands.history.Authored;
import dev.loam.internal.commands.history.PastReads;
import dev.loam.internal.commands.history.RetentionCommands;
import dev.loam.internal.commands.history.Reverts;
import dev.loam.internal.commands.history.Whens;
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
import dev.loam.internal.commands.steps.JobReports;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.steps.QueueCommands;
import dev.loam.internal.commands.steps.StepRequest;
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
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.IndexBuilds;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads any {@link Command} back from its encoding. It alone knows all the families. */
public final class Commands {
  /** Indexed by a code's first byte, and then by its second. */
  private static final @Nullable CommandCode[][] BY_CODE = indexCodes();

  private Commands() {}

  private static @Nullable CommandCode[][] indexCodes() {
    @Nullable CommandCode[][] index = new CommandCode[256][0];
    for (CommandCode each : CommandCode.values()) {
      int group = each.code() >> 8;
      if (index[group].length == 0) {
        index[group] = new CommandCode[256];
      }
      index[group][each.code() & 0xFF] = each;
    }
    return index;
  }

  /** Returns a command as a client sends it. */
  public static byte[] encode(Command<?> command) {
    Encoder out = new Encoder().withoutMarks();
    command.encode(out);
    return out.toByteArray();
  }

  public static Command<?> decode(Decoder in) {
    in.enter();
    @Nullable CommandCode[] group = BY_CODE[in.u8()];
    CommandCode code = group.length == 0 ? null : group[in.u8()];
    in.require(code != null);
    Command<?> command = decodeFields(requireNonNull(code), in);
    in.leave();
    return command;
  }

  private static Command<?> decodeFields(CommandCode code, Decoder in) {
    return switch (code) {
      case GET -> new Reads.Get(in.key());
      case EXISTS -> new Reads.Exists(in.key());
      case DESCRIBE -> new Reads.Describe(in.key(), in.choice(Reads.Detail.values()));
      case KEYS -> new Reads.Keys(in.key(), in.flag() ? in.text() : null, in.number());
      case EXPORT -> new Reads.Export(in.key(), in.u8());
      case EXPORT_YAML -> new Reads.ExportYaml(in.key());
      case CHECK ->
          new Reads.Check(in.keyInEitherSpace(), in.signed(), in.choice(Reads.Purpose.values()));
      case REVISION -> new Reads.Revision();

      case PUT -> new Writes.Put(in.key(), in.value(), in.lifetime());
      case PUT_REFERENCE -> new Writes.PutReference(in.key(), in.key(), in.lifetime());
      case DELETE -> new Writes.Delete(in.key());
      case INCREMENT -> new Writes.Increment(in.key(), in.value(), in.lifetime());
      case MERGE -> new Writes.Merge(in.key(), in.value(), in.lifetime());

      case PUSH ->
          new Lists.Push(in.key(), in.choice(Editor.End.values()), in.value(), in.lifetime());
      case TAKE -> new Lists.Take(in.key(), in.choice(Editor.End.values()));
      case REMOVE_ITEM -> new Lists.Remove(in.key(), in.value());
      case SLICE -> new Lists.Slice(in.key(), in.signed(), in.signed());
      case TRIM -> new Lists.Trim(in.key(), in.number());
      case RELOCATE -> Relocate.decode(in);

      case EXPIRE ->
          new Lifetimes.Expire(
              in.key(), Objects.requireNonNullElse(in.lifetime(), Lifetime.sticky()));
      case GET_POLICY -> new Lifetimes.GetPolicy(in.key());
      case SET_POLICY -> new Lifetimes.SetPolicy(in.key(), Policy.fromValue(in.value()));
      case RENEW_IDLE -> Lifetimes.Renew.decode(in);
      case SWEEP -> new Lifetimes.SweepExpired();

      case BATCH -> new Composites.Batch(decodeAll(in, in.count()));
      case GUARDED -> new Composites.Guarded<>(new Access(in.key(), in.flag()), decode(in));
      case BRIEF -> new Composites.Brief<>(decode(in));
      case BOUNDED -> new Composites.Bounded<>(in.number(), decode(in));
      case CHECK_LIST -> CheckList.decode(in);

      case QUERY -> Query.decode(in);
      case APOCRYPHA_QUERY -> Query.decodeApocrypha(in);

      case SEQUENCED_WRITE ->
          new SequencedWrite(in.fixed(8), in.number(), in.number(), in.number(), decode(in));
      case FORGET_CLIENT -> new ForgetClient(in.fixed(8), in.number());
      case IDEMPOTENT_WRITE -> new IdempotentWrite(in.text(), in.text(), in.bytes(), decode(in));
      case REFUSED_WRITE -> RefusedWrite.decode(in);
      case WRITE_SERIES -> new WriteSeries(decodeAll(in, WriteSeries.checkLength(in.count())));
      case RESERVE -> new Reservations.Reserve(in.text(), in.number(), Reservations.decodeKeys(in));
      case COUNT_AHEAD -> new Reservations.CountAhead(in.text());
      case GIVE_WAY -> new Reservations.GiveWay(in.text());
      case RELEASE -> new Reservations.Release(in.text());
      case NEEDED_KEYS -> new Reservations.NeededKeys();

      case TOKEN_CREATE ->
          new TokenCommands.Create(new Token(in.text()), new Access(in.key(), in.flag()));
      case TOKEN_CREATE_WITH_TERMS ->
          new TokenCommands.Create(
              new Token(in.text()),
              new Access(in.key(), in.flag()),
              new TokenTerms(in.text(), in.number(), in.flag()));
      case TOKEN_LIST -> new TokenCommands.ListTokens(in.key());
      case TOKEN_REVOKE -> new TokenCommands.Revoke(in.text());
      case TOKEN_VERIFY -> new TokenCommands.Verify(new Token(in.text()));
      case AUTHORIZED -> new TokenCommands.Authorized<>(new Token(in.text()), decode(in));

      case PUBLISH -> new TopicCommands.Publish(in.key(), in.value());
      case SUBSCRIBE -> new TopicCommands.Subscribe(in.key(), in.text(), in.text());
      case UNSUBSCRIBE -> new TopicCommands.Unsubscribe(in.key(), in.text());
      case SUBSCRIBERS -> new TopicCommands.Subscribers(in.key());
      case SUBSCRIPTIONS -> new TopicCommands.Subscriptions(in.key());
      case DELIVERY_WAITING -> new DeliveryCommands.Waiting();
      case DELIVERY_CLAIM -> new DeliveryCommands.Claim(in.text(), in.number());
      case DELIVERY_HOLD -> new DeliveryCommands.Hold(in.text(), in.number());
      case DELIVERY_SETTLE -> DeliveryCommands.Settle.decode(in);
      case DELIVERY_MESSAGE -> new DeliveryCommands.Message(in.number());

      case LEASE_PEEK -> new LeaseCommands.Peek(StepRequest.decode(in), in.text());
      case LEASE_BEGIN -> LeaseCommands.Begin.decode(in);
      case LEASE_RENEW -> new LeaseCommands.Renew(in.key(), in.text(), in.text());
      case LEASE_FINISH -> LeaseCommands.Finish.decodePlain(in);
      case LEASE_FINISH_IN_DETAIL -> LeaseCommands.Finish.decode(in);
      case LEASE_SURVEY -> new LeaseCommands.Survey(in.key(), in.number());
      case LEASE_PEEK_AS_WAITER ->
          new LeaseCommands.Peek(StepRequest.decode(in), in.text(), in.text());
      case LEASE_JOIN -> new LeaseCommands.Join(LeaseCommands.Begin.decode(in));
      case LEASE_LEAVE -> new LeaseCommands.Leave(in.key(), in.text());

      case QUEUE_ENQUEUE ->
          new QueueCommands.Enqueue(in.key(), in.value(), in.number(), in.lifetime());
      case QUEUE_FAILURES -> new QueueCommands.ListFailures(in.key(), in.number(), in.number());
      case QUEUE_RETRY -> new QueueCommands.RetryFailed(in.key(), in.number());
      case QUEUE_COUNT -> new QueueCommands.Count(in.key());
      case STEP_RUNS -> JobReports.Runs.decode(in);
      case STEP_STATUS -> JobReports.Status.decode(in);
      case STEP_EXPLAIN -> new JobReports.Explain(StepRequest.decode(in), CacheInputs.decode(in));
      case STORE_TIME -> new JobReports.Now();
      case FIND -> new Finds.Page(FindCodec.decode(in));
      case FIND_COUNT -> new Finds.Count(FindCodec.decode(in));
      case FIND_EXPLAIN -> new Finds.Explain(FindCodec.decode(in));
      case FIND_TAG -> new Finds.Tag(FindCodec.decode(in));
      case BUILD_INDEXES -> new IndexBuilds.Step(in.key());
      case FIND_CHECK -> FindCheck.decode(in);
      case FIND_DELETE -> new Finds.DeleteAll(FindCodec.decode(in));

      case AUTHORED -> new Authored<>(in.utf8(), decode(in));
      case READ_AT -> new PastReads.At<>(in.flag() ? in.key() : null, Whens.decode(in), decode(in));
      case RESOLVE_WHEN -> new PastReads.Resolve(Whens.decode(in));
      case LIST_CHANGES -> PastReads.ListChanges.decode(in);
      case TAKE_SNAPSHOT -> new PastReads.TakeSnapshot(in.key());
      case FIRST_VISIBLE -> new PastReads.FirstVisible();
      case REVERT -> new Reverts.Revert(in.key(), Whens.decode(in));
      case UNDO -> new Reverts.Undo(in.key());
      case FORGET -> new Reverts.Forget(in.key());
      case CUT_HISTORY -> RetentionCommands.CutHistory.decode(in);
      case CUT_ALL_HISTORY -> new RetentionCommands.CutAllHistory();
      case EMPTY_TRASH -> RetentionCommands.EmptyTrash.decode(in);
      case ALLOW_ERASURE -> new RetentionCommands.AllowErasure();
      case HUMUS_ADD -> Entities.Add.decode(in);
      case HUMUS_GATHER ->
          new Entities.Gather(EntityPath.decode(in), in.choice(Entities.Renewing.values()));
      case HUMUS_FETCH -> new Entities.Fetch(EntityPath.decode(in), in.number());
      case HUMUS_REPLACE ->
          new Entities.Replace(EntityPath.decode(in), in.number(), in.value(), in.lifetime());
      case HUMUS_REMOVE -> new Entities.Remove(EntityPath.decode(in), in.number());
      case HUMUS_CLEAR -> new Entities.Clear(EntityPath.decode(in));
      case SCALARIS_SINGLE -> new RequestLists.Single(in.key(), ScalarisRequest.decode(in));
      case SCALARIS_EACH -> new RequestLists.Each(in.key(), ScalarisRequest.decodeAll(in));
      case SCALARIS_TRANSACT ->
          new RequestLists.Transact(in.key(), Tlog.decode(in), ScalarisRequest.decodeAll(in));
      case SCALARIS_DELETE -> new RequestLists.Delete(in.key());
    };
  }

  private static List<Command<?>> decodeAll(Decoder in, int count) {
    List<Command<?>> commands = new ArrayList<>();
    while (commands.size() < count) {
      commands.add(decode(in));
    }
    return commands;
  }
}
