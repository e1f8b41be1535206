package dev.loam.internal.commands.steps;

import static dev.loam.internal.commands.steps.StepRecord.ATTEMPT;
import static dev.loam.internal.commands.steps.StepRecord.EXIT;
import static dev.loam.internal.commands.steps.StepRecord.FENCE;
import static dev.loam.internal.commands.steps.StepRecord.RESULT;
import static dev.loam.internal.commands.steps.StepRecord.RUN;
import static dev.loam.internal.commands.steps.StepRecord.RUNNING;
import static dev.loam.internal.commands.steps.StepRecord.STARTED;
import static dev.loam.internal.commands.steps.StepRecord.STATE;
import static dev.loam.internal.commands.steps.StepRecord.TOOK;
import static dev.loam.internal.commands.steps.StepRecord.VARIANT;
import static dev.loam.internal.commands.steps.StepRecord.VERB;
import static java.util.Objects.requireNonNull;

import dev.loam.Durations;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Policy;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Dependents;
import dev.loam.internal.machine.LifetimeEdits;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.Policies;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.value.Timestamps;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The rules of the verbs that keep a {@link StepRecord} at their key: all but claim and hold. */
final class StepRules implements VerbRules {

  private final Context context;
  private final StepRequest request;
  private final Key key;
  private final Verb verb;

  StepRules(Context context, StepRequest request) {
    this.context = context;
    this.request = request;
    this.key = request.key();
    this.verb = request.verb();
  }

  @Override
  public @Nullable Decision skip() {
    StepRecord record = new StepRecord(context, key);
    if (record.verb() != verb || request.terms().isForced()) {
      return null;
    }
    Cadence cadence = verb.recurs() ? new Cadence(context, request, record) : null;
    LiveNode result = verb == Verb.CACHE ? freshResult() : record.field(RESULT);
    boolean isSkipped =
        (verb == Verb.ONCE && record.text(STATE).equals(RunEnding.DONE.label()))
            || (cadence != null && !cadence.isDue() && cadence.isRecorded())
            || (verb == Verb.CACHE && result != null);
    if (!isSkipped) {
      return null;
    }
    // A skip counts as a read, which keeps an idle record alive.
    context.read(key);
    Decision skip =
        new Decision(Decision.Outcome.SKIP, List.of(), result == null ? null : result.value());
    boolean tellsWhen = cadence != null && context.rules() != RulesVersion.V1;
    return tellsWhen
        ? skip.dueIn(requireNonNull(cadence).nextMillis() - context.nowMillis())
        : skip;
  }

  private @Nullable LiveNode freshResult() {
    LiveNode result = new CachedResults(context, request).find();
    return result != null && CachedResults.isFresh(context, request, result) ? result : null;
  }

  @Override
  public @Nullable Decision recordAndSkip() {
    if (verb != Verb.SCHEDULE || request.terms().isForced()) {
      return null;
    }
    StepRecord record = recordToWrite();
    Cadence cadence = new Cadence(context, request, record);
    if (cadence.isDue()) {
      return null;
    }
    Map<String, Value> fields = record.verb() == verb ? record.lastRun() : new HashMap<>();
    fields.put(VERB, Value.of(verb.label()));
    fields.putIfAbsent(STATE, Value.of(StepRecord.IDLE));
    cadence.addUnchanged(fields);
    record.write(verb, fields);
    giveLifetime();
    return Decision.of(Decision.Outcome.SKIP, List.of())
        .dueIn(cadence.nextMillis() - context.nowMillis());
  }

  @Override
  public long opensMillis() {
    return verb == Verb.RATE ? new StartLog(context, request).opensMillis() : Timestamps.LONG_AGO;
  }

  @Override
  public Decision.@Nullable Outcome obstacle(List<Lease> live) {
    StepRecord record = new StepRecord(context, key);
    Verb owner = record.verb();
    if (!hasRoomBeside(live)) {
      return Decision.Outcome.BUSY;
    } else if (!record.isWritable()) {
      throw record.unfit(verb);
    } else if (belongsToAnother(owner) && verb != Verb.LOCK) {
      throw record.unfit(verb, "it holds the record of " + requireNonNull(owner).label());
    }
    boolean wasCutShort = owner == verb && !record.text(STATE).equals(RunEnding.FAILED.label());
    boolean isInDoubt = request.atMostOnce() && wasCutShort && !request.terms().isForced();
    return isInDoubt ? Decision.Outcome.IN_DOUBT : null;
  }

  /** Where the callers of a lock disagree on its slots, the fewest that any of them gave hold. */
  private boolean hasRoomBeside(List<Lease> live) {
    int slots = request.terms().limit();
    for (Lease lease : live) {
      if (lease.request().verb() != verb) {
        return false;
      }
      slots = Math.min(slots, lease.request().terms().limit());
    }
    return verb == Verb.RATE || live.size() < slots;
  }

  /** A lock remembers nothing that matters, so its record gives way to any other verb's. */
  private boolean belongsToAnother(@Nullable Verb owner) {
    return owner != null && owner != verb && owner != Verb.LOCK;
  }

  @Override
  public Decision start(LeaseTable table, Holder holder) {
    StepRecord record = recordToWrite();
    Verb owner = record.verb();
    boolean isRetry =
        owner == verb
            && !request.sharesKey()
            && !record.text(STATE).equals(StepRecord.IDLE)
            && !record.text(STATE).equals(RunEnding.DONE.label())
            && record.text(VARIANT).equals(request.variant());
    String runId = isRetry ? record.text(RUN) : holder.id();
    long attempt = isRetry ? record.count(ATTEMPT) + 1 : 1;

    Lease lease = table.grant(request, holder, runId, attempt);
    if (!belongsToAnother(owner)) {
      record = new StepRecord(context, key);
      record.write(verb, fields(record, lease, StepRecord.UNFINISHED));
      showRunning(lease);
    }
    if (verb == Verb.RATE) {
      new StartLog(context, request).add();
    }
    if (context.rules() != RulesVersion.V1) {
      Key watched = getsNewLifetime() ? key.parent() : key;
      context.edit().put(Dependents.recordKey(watched, markName(lease)), Value.NULL, null);
    }
    return repeat(lease);
  }

  /**
   * Returns whether each run gives the record a lifetime. Such a record may expire during a run and
   * be written anew, so only its ancestors' deadlines limit it.
   */
  private boolean getsNewLifetime() {
    Lifetime lifetime = request.lifetime();
    if (lifetime == null) {
      @Nullable Policy[] policies = Policies.onTheWayTo(context, key);
      Policy policy = policies == null ? null : policies[key.size() - 1];
      lifetime = policy == null ? Lifetime.sticky() : policy.lifetime();
    }
    return lifetime.kind() != Lifetime.Kind.STICKY;
  }

  /**
   * Names a run's mark: a system record that expires with the step's key, and so tells a key that
   * has expired from one that was deleted.
   */
  private static String markName(Lease lease) {
    return "run " + lease.fence();
  }

  /** Removes the run's mark, and returns whether it had not expired. */
  private boolean takeMark(Lease lease) {
    for (Key watched : List.of(key, key.parent())) {
      boolean isValid = Dependents.find(context, watched, markName(lease)) != null;
      if (context.edit().delete(Dependents.recordKey(watched, markName(lease)))) {
        return isValid;
      }
    }
    return false;
  }

  @Override
  public Decision repeat(Lease lease) {
    return Decision.of(Decision.Outcome.RUN, List.of(lease));
  }

  @Override
  public void showRunning(Lease lease) {
    if (new StepRecord(context, key).count(FENCE) == lease.fence()) {
      RunningMarkers.show(context, key.child(RUNNING), Value.of(lease.holder().label()), lease);
    }
  }

  @Override
  public FinishResult end(Lease lease, LeaseCommands.Finish finish) {
    boolean mayWriteAnew = context.rules() == RulesVersion.V1 || takeMark(lease);
    StepRecord record = recordToWrite();
    if (!record.isWritable() || belongsToAnother(record.verb())) {
      // A lock has done its job even so.
      return verb == Verb.LOCK ? FinishResult.RECORDED : FinishResult.DISPLACED;
    } else if (!mayWriteAnew && record.count(FENCE) != lease.fence()) {
      // The step has been forgotten during its run, and writing would bring it back for good.
      return FinishResult.RECORDED;
    } else if (request.sharesKey()
        && record.count(FENCE) > lease.fence()
        && record.field(RUNNING) != null) {
      // The record goes on showing a later run that is under way.
      return FinishResult.RECORDED;
    }
    RunEnding ending = finish.ending();
    Value result = ending == RunEnding.DONE ? finish.result() : null;
    String state = (ending == RunEnding.RELEASED ? RunEnding.FAILED : ending).label();
    Map<String, Value> fields = fields(record, lease, state);
    long tookMillis = Math.max(0, context.nowMillis() - lease.startedMillis());
    fields.put(TOOK, Value.of(Durations.format(Duration.ofMillis(tookMillis))));
    if (finish.exitStatus() != null) {
      fields.put(EXIT, finish.exitStatus());
    }
    if (result != null && verb == Verb.ONCE) {
      fields.put(RESULT, result);
    }
    record.write(verb, fields);
    if (result != null && verb == Verb.CACHE && request.periodMillis() > 0) {
      new CachedResults(context, request).put(result);
      finish.inputs().store(context, key);
    }
    giveLifetime();
    return FinishResult.RECORDED;
  }

  /**
   * Returns the record after sweeping what has expired in it, such as a dead holder's marker. To
   * replace that unswept would start an erasure, and end the step's notes.
   */
  private StepRecord recordToWrite() {
    if (context.rules() != RulesVersion.V1) {
      context.settled(key);
    }
    return new StepRecord(context, key);
  }

  private void giveLifetime() {
    if (request.lifetime() != null) {
      LifetimeEdits.setLifetime(context, key, request.lifetime());
    }
  }

  @Override
  public FinishResult abandon(Lease lease) {
    takeMark(lease);
    StepRecord record = recordToWrite();
    if (record.count(FENCE) == lease.fence() && record.isWritable()) {
      record.write(verb, fields(record, lease, RunEnding.INTERRUPTED.label()));
    }
    return FinishResult.RECORDED;
  }

  /** Returns the fields that succeed a record's present ones, for a run in some state. */
  private Map<String, Value> fields(StepRecord record, Lease lease, String state) {
    Map<String, Value> fields = new HashMap<>();
    fields.put(VERB, Value.of(verb.label()));
    fields.put(STATE, Value.of(state));
    fields.put(STARTED, Value.of(Timestamps.formatFixed(lease.startedMillis())));
    fields.put(RUN, Value.of(lease.runId()));
    fields.put(FENCE, Value.of(lease.fence()));
    fields.put(ATTEMPT, Value.of(lease.attempt()));
    if (verb == Verb.CACHE) {
      fields.put(VARIANT, Value.of(request.variant()));
    } else if (verb.recurs() && state.equals(RunEnding.DONE.label())) {
      new Cadence(context, request, record).addSuccess(fields, lease.startedMillis());
    } else if (verb.recurs()) {
      new Cadence(context, request, record).addUnchanged(fields);
    }
    return fields;
  }
}
