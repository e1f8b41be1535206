package dev.loam.internal.embedded;

import static dev.loam.internal.client.BackedStore.backendOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.FakeClock;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Lists;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.embedded.SimulatedMachine.Fault;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.storage.disk.Disk;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * One life of a store on a simulated machine: work with a fault in it, more work by the next
 * process, a power cut, and recovery that is itself cut short. Each commit adds its number to a
 * list and rewrites one of a few values, so that a lost, revived or partial commit shows.
 */
final class CrashScenario {
  private static final Key NUMBERS = Key.of("numbers");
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
        if (i == 12) {
          clock.advance(Duration.ofHours(1));
          tolerating(store::compact);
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

  private boolean commit(Store store) {
    long number = nextNumber++;
    try {
      backendOf(store)
          .execute(
              Composites.Batch.of(
                  new Lists.Push(NUMBERS, Editor.End.BACK, Value.list(Value.of(number)), null),
                  new Writes.Put(slot(number), content(number), null),
                  new Writes.Put(
                      Key.of("brief", "" + number),
                      Value.of(number),
                      Lifetime.ttl(Duration.ofMinutes(1)))));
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
    // Seen means kept. What is absent is settled by the next write that is acknowledged.
    kept.addAll(numbers);
    inDoubt.removeIf(number -> !kept.isEmpty() && number <= kept.last());
  }

  private static Key slot(long number) {
    return Key.of("slots", "" + number % 3);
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
