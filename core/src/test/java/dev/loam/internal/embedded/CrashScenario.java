package dev.loam.internal.embedded;

import static dev.loam.internal.client.BackedStore.backendOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.FakeClock;
import dev.loam.Find;
import dev.loam.FindResult;
import dev.loam.IfExists;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Operations;
import dev.loam.Policy;
import dev.loam.Schedule;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.When;
import dev.loam.Where;
import dev.loam.internal.backend.CommandExecutor;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.commands.steps.Decision;
import dev.loam.internal.commands.steps.RunEnding;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.steps.StepTerms;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Lists;
import dev.loam.internal.commands.tree.Relocate;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.embedded.SimulatedMachine.Fault;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.SubtreeEditor;
import dev.loam.internal.steps.LeaseAcquirer;
import dev.loam.internal.steps.Timetables;
import dev.loam.internal.storage.disk.Disk;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One life of a store on a simulated machine: work with a fault in it, more work by the next
 * process, a power cut, and recovery that is itself cut short. Each commit adds its number to a
 * list and rewrites one of a few values, so that a lost, revived or partial commit shows. It also
 * moves a record into an indexed object that keeps its history. One revert and one scheduled run
 * come in between.
 */
final class CrashScenario {
  private static final Key NUMBERS = Key.of("numbers");
  private static final Key RECORDS = Key.of("records");
  private static final Key DRAFT = Key.of("draft");
  private static final Find BY_NUMBER =
      Find.in(RECORDS).where(Where.atLeast("number", 0)).sort("number");
  private static final OpenMode EAGER = new OpenMode(false, 1 << 20, 3).withPartBytes(200_000);
  private static final int[] SIZES = {
    10, 3000, 10, 130_000, 5000, 130_000, 10, 130_000, 130_000, 10
  };

  private final SimulatedMachine machine;
  private final Random random;
  private final FakeClock clock = new FakeClock();
  private final Settings settings = Settings.DEFAULTS.withClock(clock);

  /** Commits that were acknowledged or seen, and those whose outcome is still open. */
  private final TreeSet<Long> kept = new TreeSet<>();

  private final TreeSet<Long> inDoubt = new TreeSet<>();

  /** The revisions of the commits that were acknowledged once the records had their policy. */
  private final TreeMap<Long, Long> revisions = new TreeMap<>();

  private final Schedule daily = dailyAt(clock.instant().plus(Duration.ofMinutes(30)));
  private boolean hasPolicy;
  private boolean hasRunSchedule;

  /** The number that the revert has taken for itself, and the commit that it goes back to. */
  private long revertNumber = Long.MAX_VALUE;

  private long revertTarget;
  private boolean hasReverted;
  private long nextNumber;
  private Disk readerDisk;

  CrashScenario(long seed, Predicate<String> skipsSync) {
    machine = new SimulatedMachine(seed);
    machine.skipsSync = skipsSync;
    random = new Random(seed ^ 0x5EED);
  }

  /** Returns whether the work lasted long enough to meet the fault. */
  boolean run(Fault fault, long afterCalls) {
    machine.plan(fault, afterCalls);
    work(20);
    boolean hasMetFault = machine.heal();
    assertThat(hasMetFault || (hasPolicy && hasReverted && hasRunSchedule)).isTrue();
    if (fault == Fault.DISK_FULL) {
      assertThat(machine.files().keySet())
          .as("files left by a full disk")
          .noneMatch(name -> name.endsWith(".tmp"));
    }
    machine.killAll();
    // The reader stays while the next process recovers the log, and must follow it from there.
    Store reader = random.nextInt(3) == 0 ? readOnly() : null;
    if (reader != null && random.nextBoolean()) {
      machine.cutPower();
      reader = readOnly();
    }

    if (random.nextBoolean()) {
      machine.plan(List.of(Fault.values()).get(random.nextInt(4)), random.nextInt(60));
    }
    work(random.nextInt(3));
    machine.heal();
    if (reader != null && !machine.isDead(readerDisk)) {
      verify(reader);
    }
    machine.cutPower();
    for (int attempt = random.nextInt(3); attempt > 0; attempt--) {
      machine.plan(Fault.POWER_CUT, random.nextInt(25));
      work(0);
      machine.heal();
      machine.cutPower();
    }

    try (Store store = open()) {
      verify(store);
      assertThat(commit(store)).as("a write after recovery succeeds").isTrue();
      verifyPast(store);
      offerSchedule(store);
      assertThat(store.check()).startsWith("ok");
    }
    return hasMetFault;
  }

  /** Opens the store without permission to write. What that shows must be kept as well. */
  private Store readOnly() {
    readerDisk = machine.readOnlyProcess();
    Store reader = new BackedStore(Embedded.open(readerDisk, settings, EAGER));
    verify(reader);
    return reader;
  }

  private Store open() {
    return new BackedStore(Embedded.open(machine.process(), settings, EAGER));
  }

  /**
   * A process that goes on through failures, as far as it can. It closes the store only sometimes.
   */
  private void work(int commits) {
    try {
      Store store = open();
      verify(store);
      for (int i = 0; i < commits; i++) {
        commit(store);
        if (i == 2) {
          tolerating(() -> setPolicy(store));
          tolerating(() -> offerSchedule(store));
        } else if (i == 12) {
          clock.advance(Duration.ofHours(1));
          tolerating(store::compact);
        } else if (i == 15) {
          tolerating(() -> offerSchedule(store));
        } else if (i == 18 && !revisions.isEmpty()) {
          tolerating(() -> revert(store));
        }
      }
      if (commits > 2) {
        clock.advance(Duration.ofHours(1));
        store.close();
      }
    } catch (LoamException e) {
      requireHonest(e);
    }
  }

  private void setPolicy(Store store) {
    store.policy(RECORDS, Policy.NONE.withIndex("number").withHistory(Duration.ofDays(1)));
    hasPolicy = true;
  }

  private static Schedule dailyAt(Instant time) {
    OffsetDateTime utc = time.atOffset(ZoneOffset.UTC);
    return Schedule.of(utc.getMinute() + " " + utc.getHour() + " * * *", ZoneOffset.UTC);
  }

  /** Goes round {@link Store#schedule}, which would retry a failed ending in real time. */
  private void offerSchedule(Store store) {
    CommandExecutor backend = backendOf(store);
    StepTerms terms = StepTerms.NONE.withTimetable(Timetables.now(backend, daily));
    StepRequest request =
        new StepRequest(Key.of("daily"), Verb.SCHEDULE, 0, "", false, 1, null, terms);
    LeaseAcquirer acquirer = LeaseAcquirer.ofCommand(backend, request, 30_000);
    Decision decision = acquirer.decide(0);
    if (decision.outcome() == Decision.Outcome.RUN) {
      assertThat(hasRunSchedule).as("a second run after one that was acknowledged").isFalse();
      backend.execute(acquirer.keep(decision).ending(RunEnding.DONE, null, null));
      hasRunSchedule = true;
    }
  }

  private void revert(Store store) {
    revertNumber = nextNumber++;
    revertTarget = revisions.firstKey();
    store.revert(RECORDS, When.revision(revisions.firstEntry().getValue()));
    hasReverted = true;
  }

  private boolean commit(Store store) {
    long number = nextNumber++;
    Relocate filing =
        new Relocate(SubtreeEditor.Mode.MOVE, DRAFT, RECORDS.child(name(number)), IfExists.REPLACE);
    try {
      Composites.Batch batch =
          Composites.Batch.of(
              new Writes.Put(DRAFT, record(number), null),
              filing,
              new Lists.Push(NUMBERS, Editor.End.BACK, Value.list(Value.of(number)), null),
              new Writes.Put(slot(number), content(number), null),
              new Writes.Put(
                  Key.of("brief", "" + number),
                  Value.of(number),
                  Lifetime.ttl(Duration.ofMinutes(1))));
      long revision = batch.resultOf(filing, backendOf(store).execute(batch));
      if (hasPolicy) {
        revisions.put(number, revision);
      }
      kept.add(number);
      return true;
    } catch (LoamException e) {
      requireHonest(e);
      if (e.kind() == LoamException.Kind.OUTCOME_UNKNOWN) {
        inDoubt.add(number);
      }
      return false;
    }
  }

  private void verify(Store store) {
    List<Long> numbers =
        store.fetch(NUMBERS, Value.list()).asList().stream().map(Value::asLong).toList();
    assertThat(numbers).as("the commits in the store").isSorted().doesNotHaveDuplicates();
    assertThat(numbers.containsAll(kept)).as("%s holds all of %s", numbers, kept).isTrue();
    assertThat(numbers)
        .allMatch(
            number -> kept.contains(number) || inDoubt.contains(number),
            "nothing refused or once absent");
    Map<Key, Value> expected = new HashMap<>();
    numbers.forEach(number -> expected.put(slot(number), content(number)));
    assertThat(store.keys(Key.of("slots"))).hasSameSizeAs(expected.keySet());
    expected.forEach(
        (key, value) -> assertThat(store.fetch(key).equals(value)).as("%s", key).isTrue());
    verifyRecords(store, numbers);
    assertThat(store.contains(DRAFT)).as("the source of a move").isFalse();
    if (hasPolicy) {
      assertThat(store.explain(BY_NUMBER)).startsWith("index");
    }
    // Seen means kept. What is absent is settled by the next write that is acknowledged.
    kept.addAll(numbers);
    inDoubt.removeIf(number -> !kept.isEmpty() && number <= kept.last());
  }

  /** Reads the records as they were after the first and the last commit that has a history. */
  private void verifyPast(Store store) {
    if (revisions.isEmpty()) {
      return;
    }
    for (long last : List.of(revisions.firstKey(), revisions.lastKey())) {
      verifyRecords(store.at(When.revision(revisions.get(last))), kept.headSet(last, true));
    }
  }

  private void verifyRecords(Operations state, Collection<Long> numbers) {
    List<Value> found =
        state.find(BY_NUMBER).members().stream().map(FindResult.Match::value).toList();
    List<Value> plain = recordsAfter(numbers.stream());
    List<Value> reverted =
        recordsAfter(
            numbers.stream().filter(number -> number <= revertTarget || number > revertNumber));
    if (revertNumber == Long.MAX_VALUE) {
      assertThat(found).isEqualTo(plain);
    } else if (hasReverted) {
      assertThat(found).isEqualTo(reverted);
    } else {
      assertThat(found).isIn(plain, reverted);
    }
  }

  private static List<Value> recordsAfter(Stream<Long> numbers) {
    Map<String, Long> latest = new HashMap<>();
    numbers.forEach(number -> latest.put(name(number), number));
    return latest.values().stream().sorted().map(CrashScenario::record).toList();
  }

  private static Value record(long number) {
    return Value.parse("{\"number\":" + number + "}");
  }

  private static String name(long number) {
    return "" + number % 3;
  }

  private static Key slot(long number) {
    return Key.of("slots", name(number));
  }

  private static Value content(long number) {
    byte[] bytes = new byte[SIZES[(int) (number % SIZES.length)]];
    Arrays.fill(bytes, (byte) (number + 1));
    return Value.of(bytes);
  }

  private static void tolerating(Runnable work) {
    try {
      work.run();
    } catch (LoamException e) {
      requireHonest(e);
    }
  }

  static void requireHonest(LoamException failure) {
    Throwable cause = failure;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    boolean isInjected = cause.getClass() == IOException.class;
    if (!isInjected || failure.kind() == LoamException.Kind.DAMAGED) {
      throw new AssertionError("no crash may look like damage or a bug", failure);
    }
  }
}
