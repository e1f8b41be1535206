package dev.loam.internal.embedded;

import static java.util.Comparator.comparingLong;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.FakeClock;
import dev.loam.Key;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.When;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.storage.checkpoint.Checkpoints;
import dev.loam.internal.storage.checkpoint.Manifest;
import dev.loam.internal.storage.checkpoint.MergePolicy;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * While writes stream in, the history is written once, and its files are dropped whole. Short old
 * values lie in chunks, and long ones in records of their own.
 */
@ParameterizedClass
@ValueSource(ints = {300, 5000})
class HistoryPartsTest {
  private static final int WRITES = 600;
  private static final int KEYS = 7;
  private static final int PART_BYTES = 8192;

  private final FakeClock clock = new FakeClock();
  private final SimulatedMachine machine = new SimulatedMachine(1);
  private final List<Long> revisions = new ArrayList<>();
  @Parameter private int valueLength;
  private Store store;
  private Manifest.Part oldest;

  @BeforeEach
  void writeForAWhile() throws IOException {
    OpenMode mode = new OpenMode(false, 1 << 20, 20).withPartBytes(PART_BYTES);
    store =
        new BackedStore(Embedded.open(machine.process(), Settings.DEFAULTS.withClock(clock), mode));
    overwrite(30);
    oldest = partWithMostHistory();
    overwrite(WRITES - 30);
  }

  @AfterEach
  void close() {
    store.close();
  }

  private void overwrite(int count) {
    for (int i = 0; i < count; i++) {
      revisions.add(store.put(keyOf(revisions.size()), valueOf(revisions.size())));
    }
  }

  private static Key keyOf(int write) {
    return Key.of("busy", "k" + write % KEYS);
  }

  private Value valueOf(int write) {
    return Value.of(write + "x".repeat(valueLength));
  }

  private List<Manifest.Part> parts() throws IOException {
    return Manifest.read(machine.process()).parts();
  }

  private Manifest.Part partWithMostHistory() throws IOException {
    return parts().stream().max(comparingLong(Manifest.Part::historyBytes)).orElseThrow();
  }

  private void assertPastIsWhole(int fromWrite) {
    for (int write = fromWrite; write < revisions.size(); write += 13) {
      assertThat(store.at(When.revision(revisions.get(write))).get(keyOf(write)))
          .contains(valueOf(write));
    }
    assertThat(store.check()).startsWith("ok");
  }

  @Test
  void mergesPassThePartsOn() throws IOException {
    assertThat(Manifest.read(machine.process()).runs()).hasSizeLessThan(10);
    assertThat(parts()).contains(oldest);
    assertPastIsWhole(0);
  }

  @Test
  void soTheyDoAfterAPauseHasRewrittenThem() throws IOException {
    new Checkpoints(machine.process(), PART_BYTES).merge(MergePolicy.IDLE);
    assertThat(parts()).doesNotContain(oldest);
    Manifest.Part rewritten = partWithMostHistory();
    overwrite(4 * WRITES);
    assertThat(Manifest.read(machine.process()).runs()).hasSizeLessThan(10);
    assertThat(parts()).contains(rewritten);
    assertPastIsWhole(0);
  }

  @Test
  void aPartGoesOnceNothingInItIsKept() throws IOException {
    clock.advance(Duration.ofDays(8));
    overwrite(100);
    assertThat(parts()).doesNotContain(oldest);
    assertPastIsWhole(WRITES);
  }

  @Test
  void forgettingReachesThem() throws IOException {
    store.forget(Key.of("busy"));
    assertThat(parts().stream().mapToLong(Manifest.Part::bytes).sum())
        .isLessThan(KEYS * valueLength + 4096);
  }
}
