package dev.loam.internal.commands.steps;

import static java.nio.charset.StandardCharsets.UTF_8;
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
import org.jspecify.annotations.Nullable;

/**
 * Finds the steps, locks and queues at or beneath a key, in the order of their keys. It walks the
 * tree, which is all that an imported step has. A list counts as a queue once it has been used as
 * one. Before that, nothing tells it from other data but its place: it counts if it is the key
 * itself, or has items and lies directly beneath that key or beside a step or a queue.
 */
final class StatusWalk {

  private static final int HEAP_BYTES_PER_ROW = 400;
  private static final int MOST_FIELDS = 20;
  private static final byte[] VERB = Utf8.encode(StepRecord.VERB);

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
    Map<String, LiveNode> members = node.member(VERB) == null ? null : fewMembers(node);
    StepRecord record = new StepRecord(context, key, node, members);
    Verb verb = record.verb();
    if (verb != null) {
      // A nested step changes the record's revision too, but not that of its state.
      addStep(key, verb, record, requireNonNull(record.field(StepRecord.STATE)).revision());
      if (members != null && areScalars(members)) {
        return;
      }
    }
    visitMembers(key, node, verb != null);
  }

  private void visitMembers(Key key, LiveNode node, boolean isStep) {
    Boolean isPlaceOfJobs = key.equals(wanted.key()) ? true : null;
    for (LiveNode.Walk walk = node.children(); rows.size() < wanted.limit() && walk.next(); ) {
      LiveNode member = walk.member();
      if (member.type().isScalar() && !member.isHousekeeping()) {
        continue;
      }
      Key child = Packed.child(key, walk.name());
      String name = child.name(key.size());
      if (isStep && StepRecord.holdsResults(name)) {
        continue;
      }
      if (member.type() != Value.Type.LIST || isQueue(child, node)) {
        visit(child, member);
      } else if (!member.isEmpty()
          && !name.endsWith(".failed")
          && !name.endsWith(".failed.expiring")) {
        isPlaceOfJobs = isPlaceOfJobs == null ? hasJobAmongMembers(key, node) : isPlaceOfJobs;
        if (isPlaceOfJobs) {
          visitList(child, member);
        }
      }
    }
  }

  private boolean hasJobAmongMembers(Key key, LiveNode node) {
    for (LiveNode.Walk walk = node.children(); walk.next(); ) {
      LiveNode member = walk.member();
      if (member.type() == Value.Type.LIST
          ? isQueue(Packed.child(key, walk.name()), node)
          : member.type() == Value.Type.OBJECT
              && member.member(VERB) != null
              && new StepRecord(context, Packed.child(key, walk.name())).verb() != null) {
        return true;
      }
    }
    return false;
  }

  /** Returns an object's members, or null if it has more than a step's record would. */
  private static @Nullable Map<String, LiveNode> fewMembers(LiveNode node) {
    Map<String, LiveNode> members = new LinkedHashMap<>(32);
    for (LiveNode.Walk walk = node.children(); walk.next(); ) {
      if (members.size() == MOST_FIELDS) {
        return null;
      }
      members.put(new String(walk.name(), UTF_8), walk.member());
    }
    return members;
  }

  private static boolean areScalars(Map<String, LiveNode> members) {
    for (LiveNode member : members.values()) {
      if (!member.type().isScalar() || member.isHousekeeping()) {
        return false;
      }
    }
    return true;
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
    long waiters = holders.isEmpty() && verb != Verb.RATE ? 0 : new WaitQueue(context, key).size();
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
            waiters,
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
              new WaitQueue(context, key).size(),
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
