package dev.loam.internal.embedded;

import static dev.loam.internal.client.BackedStore.backendOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.FakeClock;
import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Run;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.Watch;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.machine.Command;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A backup or a salvaged store that is put to use repeats no number of the original. */
class RestoreTest {
  private static final Key A = Key.of("a");
  private static final Key JOB = Key.of("job");

  @TempDir Path directory;

  private static long fence(Store store) {
    return store.withLock(JOB, Run::fence);
  }

  @ParameterizedTest
  @ValueSource(strings = {"backup", "compacted backup", "salvage"})
  void revisionsAndFencesJumpAndAResumedWatcherGetsAGap(String how) throws Exception {
    Path original = directory.resolve("original");
    Path copy = directory.resolve("copy");
    long lostRevision;
    long lostFence;
    try (Store store = Loam.open(original)) {
      store.put(A, Value.of("kept"));
      fence(store);
      if (how.equals("salvage")) {
        Embedded.salvage(original, copy);
      } else {
        store.backup(copy);
      }
      lostRevision = store.put(A, Value.of("lost"));
      lostFence = fence(store);
    }
    try (Store restored = Loam.open(copy)) {
      assertThat(restored.fetch(A)).isEqualTo(Value.of("kept"));
      if (how.startsWith("compacted")) {
        restored.compact();
      }
      long first = restored.put(A, Value.of("new"));
      assertThat(first).isBetween(1_000_000_000_000_000L, 1L << 53);
      assertThat(fence(restored)).isBetween(lostFence + 1_000_000, 1L << 53);
      assertThat(restored.putIfRevision(A, lostRevision, Value.NULL)).isFalse();
      try (Watch watch = restored.watch(A, lostRevision)) {
        assertThat(watch.poll(Duration.ofSeconds(30)).orElseThrow().isGap()).isTrue();
        assertThat(watch.poll(Duration.ofSeconds(30)).orElseThrow().revision()).isEqualTo(first);
      }
    }
    try (Store again = Loam.open(copy)) {
      long revision = again.put(A, Value.of(1));
      assertThat(again.put(A, Value.of(2))).isEqualTo(revision + 1);
      assertThat(again.check()).startsWith("ok");
    }
    assertThat(Embedded.salvage(copy, directory.resolve("salvaged")))
        .singleElement()
        .asString()
        .startsWith("nothing was found missing");
  }

  @Test
  void aClockFarAheadKeepsRevisionsExactInJavaScript() {
    FakeClock clock = new FakeClock();
    clock.advance(Duration.ofDays(365L * 5000));
    try (Store store = Loam.open(directory.resolve("original"))) {
      store.put(A, Value.of(1));
      store.backup(directory.resolve("copy"));
    }
    try (Store restored =
        Loam.open(directory.resolve("copy"), Settings.DEFAULTS.withClock(clock))) {
      assertThat(restored.put(A, Value.of(2))).isBetween(1L << 52, (1L << 53) - (1L << 40));
    }
  }

  @Test
  void aPowerCutAtAnyCallOfTheFirstWriteDoesNotLoseTheJump() {
    Command<?> put = new Writes.Put(A, Value.of(1), null);
    try (Store original = open(new SimulatedMachine(0))) {
      backendOf(original).execute(put);
      boolean wasCut = true;
      for (int call = 0; wasCut; call++) {
        SimulatedMachine machine = new SimulatedMachine(call);
        Embedded.copy(backendOf(original)::backup, machine.process());
        Store dying = open(machine);
        machine.plan(SimulatedMachine.Fault.POWER_CUT, call);
        try {
          backendOf(dying).execute(put);
          dying.close();
        } catch (RuntimeException | Error cut) {
          // The next process finds out what became of the write.
        }
        wasCut = machine.heal();
        machine.cutPower();
        try (Store restored = open(machine)) {
          assertThat(restored.put(A, Value.of(2))).as("call %d", call).isGreaterThan(1L << 50);
        }
      }
    }
  }

  private static Store open(SimulatedMachine machine) {
    return new BackedStore(
        Embedded.open(machine.process(), Settings.DEFAULTS, OpenMode.SHORT_LIVED));
  }
}
