package dev.loam.internal.commands.steps;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.PastRun;
import dev.loam.StepStatus;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.DelayedItems;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Utf8;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Finds the steps, locks and queues at or beneath a key, in the order of their keys. It walks the
 * tree, which is all that an imported step has. A list counts as a queue once it has been claimed
 * from, or if it is the key itself.
 */
final class StatusWalk {

  private static final int HEAP_BYTES_PER_ROW = 400;

  private final Context context;
  private final JobReports.Status wanted;
  private final List<StepStatus> rows = new ArrayList<>();

  /** The leases of the keys that the walk has yet to reach. */
  private final Map<Key, List<Lease>> leases = new LinkedHashMap<>();

  StatusWalk(Context context, JobReports.Status wanted) {
    this.context = context;
    this.wanted = wanted;
  }

  List<StepStatus> rows() {
    for (Lease lease : LeaseTable.beneath(context, wanted.key(), Long.MAX_VALUE, Long.MIN_VALUE)) {
      context.collect(HEAP_BYTES_PER_ROW);
      leases.putIfAbsent(lease.key(), new ArrayList<>());
      requireNonNull(leases.get(lease.key())).add(lease);
    }
    LiveNode top = context.inspect(wanted.key());
    if (top != null) {
      visit(wanted.key(), top);
    }
    // What is left is held without a record, as when its key was deleted during the run.
    for (Key key : List.copyOf(leases.keySet())) {
      addHeld(key);
    }
    return rows;
  }

  private void visit(Key key, LiveNode node) {
    if (node.type() == Value.Type.LIST) {
      visitList(key, node);
    } else if (node.isHousekeeping() || node.type().isScalar()) {
      addHeld(key);
    } else {
      visitObject(key, node);
    }
  }

  private void visitObject(Key key, LiveNode node) {
    StepRecord record = new StepRecord(context, key, node);
    Verb verb = record.verb();
    if (verb != null) {
      addStep(key, verb, record, node.revision());
    }
    for (LiveNode.Walk walk = node.children(); rows.size() < wanted.limit() && walk.next(); ) {
      LiveNode member = walk.member();
      boolean mayCount = !member.type().isScalar() || (verb == null && member.isHousekeeping());
      if (mayCount && (verb == null || !StepRecord.holdsResults(walk.name()))) {
        Key child = Packed.child(key, walk.name());
        if (member.type() != Value.Type.LIST || isQueue(child, node)) {
          visit(child, member);
        }
      }
    }
  }

  /** A list that only Loam 0.1.0 has claimed from is known by its failures. */
  private boolean isQueue(Key list, LiveNode parent) {
    return leases.containsKey(list)
        || !new RunLog(context, list).isEmpty()
        || !new DelayedItems(context, list).isEmpty()
        || parent.member(Utf8.encode(list.name(list.size() - 1) + ".failed")) != null;
  }

  private void addStep(Key key, Verb verb, StepRecord record, long revision) {
    List<String> holders = takeHolders(key);
    String state = record.text(StepRecord.STATE);
    if (!holders.isEmpty()) {
      state = RunLog.RUNNING;
    } else if (state.equals(StepRecord.UNFINISHED)) {
      state = RunEnding.INTERRUPTED.label();
    }
    add(
        new StepStatus(
            key,
            verb.label(),
            state,
            record.time(StepRecord.STARTED),
            record.took(),
            StepRecord.exitStatus(record.text(StepRecord.EXIT)),
            record.time(StepRecord.NEXT),
            holders,
            waiters(key, holders),
            0,
            0),
        revision);
  }

  private void visitList(Key key, LiveNode list) {
    RunLog log = new RunLog(context, key);
    QueueCounts backlog = QueueCounts.of(context, key);
    List<String> holders = takeHolders(key);
    List<PastRun> runs = log.newestFirst(wanted.dead());
    PastRun last = runs.isEmpty() ? null : runs.get(0);
    Optional<Instant> next =
        backlog.ready() == 0 && backlog.delayed() > 0
            ? Optional.of(Instant.ofEpochMilli(context.nowMillis() + backlog.dueInMillis()))
            : Optional.empty();
    boolean hasEnded = last != null && !last.state().equals(RunLog.RUNNING);
    add(
        new StepStatus(
            key,
            Verb.CLAIM.label(),
            !holders.isEmpty() ? RunLog.RUNNING : last == null ? StepRecord.IDLE : last.state(),
            last == null ? Optional.empty() : Optional.of(last.started()),
            last != null && hasEnded ? Optional.of(last.took()) : Optional.empty(),
            last == null ? OptionalInt.empty() : last.exit(),
            next,
            holders,
            list.size(),
            backlog.delayed(),
            backlog.failed()),
        list.revision());
  }

  /** Adds the row of a key that has no record, if somebody holds it. */
  private void addHeld(Key key) {
    List<Lease> stored = leases.get(key);
    List<String> holders = takeHolders(key);
    if (stored != null && !holders.isEmpty()) {
      Lease lease = stored.get(0);
      add(
          new StepStatus(
              key,
              lease.request().verb().label(),
              RunLog.RUNNING,
              Optional.of(Instant.ofEpochMilli(lease.startedMillis())),
              Optional.empty(),
              OptionalInt.empty(),
              Optional.empty(),
              holders,
              waiters(key, holders),
              0,
              0),
          context.revision());
    }
  }

  private List<String> takeHolders(Key key) {
    List<Lease> stored = leases.isEmpty() ? null : leases.remove(key);
    if (stored == null) {
      return List.of();
    }
    List<String> holders = new ArrayList<>();
    for (Lease lease : stored) {
      if (lease.isRunning(context.nowMillis(), wanted.dead())) {
        holders.add(lease.holder().label());
      }
    }
    return List.copyOf(holders);
  }

  private long waiters(Key key, List<String> holders) {
    return holders.isEmpty() ? 0 : new WaitQueue(context, key).size();
  }

  private void add(StepStatus row, long revision) {
    long startedMillis =
        row.started().isEmpty() ? Long.MIN_VALUE : row.started().get().toEpochMilli();
    long endedMillis =
        row.took().isEmpty() ? startedMillis : startedMillis + row.took().get().toMillis();
    boolean isRecent =
        !row.holders().isEmpty()
            || (endedMillis >= wanted.sinceMillis() && revision > wanted.afterRevision());
    if (isRecent && (row.hasFailed() || !wanted.onlyFailed()) && rows.size() < wanted.limit()) {
      context.collect(HEAP_BYTES_PER_ROW);
      rows.add(row);
    }
  }
}
