package dev.loam.internal.embedded;

import static dev.loam.internal.embedded.OldStores.NEW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.LoamException;
import dev.loam.LogCapture;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.embedded.SimulatedMachine.Fault;
import dev.loam.internal.storage.disk.Disk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Fails each I/O call of a migration in turn, and proves that each of its syncs is needed. */
@Timeout(600)
class MigrationCrashTest {
  private final LogCapture log = new LogCapture();
  private final OldStores stores = new OldStores();
  private final List<String> refusals = new ArrayList<>();
  private List<String> expected;

  @BeforeEach
  void describeTheSample() throws IOException {
    expected = stores.describe(machineWithSample(0).process());
  }

  @AfterEach
  void restoreTheLog() {
    log.close();
  }

  private static SimulatedMachine machineWithSample(long seed) throws IOException {
    SimulatedMachine machine = new SimulatedMachine(seed);
    OldStores.unpack("sample", machine.process());
    return machine;
  }

  @ParameterizedTest
  @EnumSource(Fault.class)
  void nothingIsLostWhicheverCallFails(Fault fault) throws IOException {
    for (int round = 0; round < 3; round++) {
      assertThat(failEachCall(fault, round, site -> false)).isGreaterThan(50);
    }
    if (fault == Fault.DISK_FULL) {
      assertThat(refusals).anyMatch(text -> text.matches(".*unchanged.*about 1 MiB of free space"));
    }
  }

  @Test
  void removingAnyOfItsSyncsIsCaught() throws IOException {
    Set<String> sites = new TreeSet<>();
    run(Fault.KILL, Integer.MAX_VALUE, 0, site -> sites.add(site) && sites.isEmpty());
    assertThat(sites).hasSizeGreaterThanOrEqualTo(4);
    for (String removed : sites) {
      assertThatThrownBy(
              () -> {
                for (int round = 0; round < 20; round++) {
                  failEachCall(Fault.POWER_CUT, round, removed::equals);
                }
              },
              "without the sync in %s",
              removed)
          .isInstanceOf(AssertionError.class);
    }
  }

  /** Returns the number of calls. */
  private int failEachCall(Fault fault, int round, Predicate<String> skipsSync) throws IOException {
    for (int call = 0; ; call++) {
      long seed = round * 1_000_003L + call;
      try {
        if (!run(fault, call, seed, skipsSync)) {
          return call;
        }
      } catch (AssertionError | LoamException e) {
        throw new AssertionError(fault + " at call " + call + " with seed " + seed, e);
      }
    }
  }

  /** Returns whether the first write lasted long enough to meet the fault. */
  private boolean run(Fault fault, int call, long seed, Predicate<String> skipsSync)
      throws IOException {
    SimulatedMachine machine = machineWithSample(seed);
    machine.skipsSync = site -> isMigrating() && skipsSync.test(site);
    Map<String, String> before = OldStores.filesOf(machine.process());
    Disk bystanderDisk = machine.process();
    Store bystander = stores.open(bystanderDisk);
    Store writer = stores.open(machine.process());

    machine.plan(fault, call);
    int acknowledged = tryAppend(writer);
    boolean hasMetFault = machine.heal();
    if (fault == Fault.DISK_FULL && OldStores.formatOf(machine.process()) == 1) {
      assertThat(withoutLog(OldStores.filesOf(machine.process())).equals(withoutLog(before)))
          .as("a full disk leaves the checkpoint as it was, and nothing else")
          .isTrue();
    }
    if (fault != Fault.POWER_CUT && new Random(seed ^ 0x5EED).nextInt(3) > 0) {
      stores.open(machine.process()).append(NEW, Value.of(2));
      acknowledged++;
      assertThat(bystanderDisk.sharedHeader().generation())
          .as("a process of 0.1.0 would read the manifest before the new commit")
          .isPositive();
      assertThat(bystander.fetch(NEW).asList()).hasSizeGreaterThanOrEqualTo(acknowledged);
      assertThat(bystander.check()).startsWith("ok");
    }

    machine.cutPower();
    assertThat(stores.describe(machine.process())).isEqualTo(expected);
    try (Store store = stores.open(machine.process())) {
      int kept = store.fetch(NEW, Value.list()).asList().size();
      assertThat(kept).isGreaterThanOrEqualTo(acknowledged);
      assertThat(kept == 0 || OldStores.formatOf(machine.process()) == 2)
          .as("0.1.0 cannot open a store that has been written to")
          .isTrue();
      store.append(NEW, Value.of(3));
      assertThat(store.check()).startsWith("ok");
    }
    assertThat(stores.describe(machine.process())).isEqualTo(expected);
    return hasMetFault;
  }

  private int tryAppend(Store store) {
    try {
      store.append(NEW, Value.of(1));
      return 1;
    } catch (LoamException e) {
      CrashScenario.requireHonest(e);
      refusals.add(e.getMessage());
      return 0;
    }
  }

  private static Map<String, String> withoutLog(Map<String, String> files) {
    files.keySet().removeIf(name -> name.startsWith("log-"));
    return files;
  }

  private static boolean isMigrating() {
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(frame -> frame.getClassName().endsWith(".Migration")));
  }
}
