package dev.loam.internal.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.storage.checkpoint.Manifest;
import dev.loam.internal.storage.disk.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Damage is reported, names its file, is never served and changes no byte; salvage gets the rest.
 */
class DamageTest {
  private static final int KEYS = 8;
  private static final OpenMode STAY = new OpenMode(false, 1 << 20, 4);

  private final SimulatedMachine machine = new SimulatedMachine(1);
  private Value content;

  /** Leaves a run, and frames in the log both before and after the checkpoint. */
  @BeforeEach
  void fill() {
    try (Store store = open(machine)) {
      for (int i = 0; i < KEYS; i++) {
        store.put(Key.of("k" + i, "text"), Value.of("value " + i));
      }
      store.append(Key.of("list"), Value.of(1), Value.of(2));
      content = store.fetch(Key.root());
    }
  }

  private static Store open(SimulatedMachine on) {
    return new BackedStore(Embedded.open(on.process(), Settings.DEFAULTS, STAY));
  }

  private Map<String, ByteBuffer> snapshot() {
    Map<String, ByteBuffer> copy = new TreeMap<>();
    machine.files().forEach((name, bytes) -> copy.put(name, ByteBuffer.wrap(bytes.clone())));
    return copy;
  }

  private void assertDamageIn(String name) {
    Map<String, ByteBuffer> before = snapshot();
    assertThatThrownBy(
            () -> {
              try (Store store = open(machine)) {
                assertThat(store.fetch(Key.root())).isEqualTo(content);
                store.check();
              }
            })
        .isInstanceOfSatisfying(
            LoamException.class, e -> assertThat(e.kind()).isEqualTo(LoamException.Kind.DAMAGED))
        .hasMessageContaining(name);
    assertThat(snapshot()).isEqualTo(before);
  }

  private String run() {
    return machine.files().keySet().stream()
        .filter(name -> name.startsWith("run-"))
        .max(Comparator.comparingInt(name -> machine.files().get(name).length))
        .orElseThrow();
  }

  @Test
  void everyFlippedByteIsFound() {
    assertThat(machine.files()).containsKeys("manifest", "log-1", run());
    machine
        .files()
        .forEach(
            (name, bytes) -> {
              for (int at = 0; at < bytes.length; at++) {
                // A frame's block is padded with zeros that mean nothing.
                if (!name.startsWith("log-") || bytes[at] != 0) {
                  bytes[at] ^= 0x10;
                  assertDamageIn(name);
                  bytes[at] ^= 0x10;
                }
              }
            });
  }

  @Test
  void rotInTheMiddleIsNotTakenForATearWhenTheHintsAreLost() throws IOException {
    machine.process().sharedHeader().publishPosition(0);
    machine.files().get("log-1")[KEYS * 4096 + 20] ^= 1;
    assertDamageIn("log-1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"manifest", "log-1", "run"})
  void aMissingFileIsFound(String file) throws IOException {
    String name = file.equals("run") ? run() : file;
    machine.process().delete(name);
    assertDamageIn(name);
  }

  @Test
  void aWriteCutShortAtAnyByteLeavesTheOldValueOrTheNew() throws IOException {
    byte[] log = machine.files().get("log-1");
    long published = machine.process().sharedHeader().position();
    byte[] before = log.clone();
    open(machine).put(Key.of("k0", "text"), Value.of("new"));
    byte[] after = log.clone();
    int start = Arrays.mismatch(before, after) / 4096 * 4096;
    Set<String> seen = new TreeSet<>();
    for (int cut = start; cut < start + 80; cut++) {
      System.arraycopy(before, 0, log, 0, log.length);
      System.arraycopy(after, 0, log, 0, cut);
      machine.process().delete("log-2");
      machine.process().sharedHeader().publishPosition(published);
      seen.add(open(machine).fetch(Key.of("k0", "text")).asString());
      machine.killAll();
    }
    assertThat(seen).containsExactly("new", "value 0");
  }

  @Test
  @Timeout(30)
  void aHintThatIsAheadOfTheManifestHidesNoLaterOne() throws IOException {
    Disk disk = machine.process();
    disk.sharedHeader().publishGeneration(Manifest.read(disk).generation() + 1);
    try (Store store = open(machine)) {
      store.compact();
      assertThat(store.fetch(Key.root())).isEqualTo(content);
    }
  }

  private Value salvaged(Consumer<List<String>> report) {
    Map<String, ByteBuffer> before = snapshot();
    SimulatedMachine fresh = new SimulatedMachine(2);
    report.accept(Salvage.copy(machine.process(), fresh.process()));
    assertThat(snapshot()).isEqualTo(before);
    try (Store store = open(fresh)) {
      assertThat(store.check()).startsWith("ok");
      return store.fetch(Key.root());
    }
  }

  @Test
  void salvageNeedsNoManifest() {
    Arrays.fill(machine.files().get("manifest"), (byte) 7);
    assertThat(salvaged(report -> assertThat(report.get(0)).contains("manifest")))
        .isEqualTo(content);
  }

  @Test
  void salvageNamesTheCommitsThatAreLost() {
    machine.files().get("log-1")[KEYS * 4096 + 20] ^= 1;
    Value rest =
        salvaged(
            report -> assertThat(report).contains("the commits from revision 8 to 8 are lost"));
    assertThat(rest.asMap()).hasSize(KEYS).doesNotContainKey("k7").containsKey("list");
  }

  @Test
  void salvageLosesOnlyTheDamagedPartOfARun() {
    try (Store store = open(machine)) {
      for (int i = 0; i < 100; i++) {
        store.put(
            Key.of("wide", "" + i), Value.of("x".repeat(2000)), Lifetime.ttl(Duration.ofDays(1)));
      }
      store.compact();
    }
    machine.files().get(run())[100_000] ^= 1;
    Value rest = salvaged(report -> assertThat(report.get(0)).contains(run(), "beneath wide"));
    assertThat(rest.fetch("wide").asMap()).hasSizeBetween(85, 99);
    assertThat(rest.asMap()).containsAllEntriesOf(content.asMap());
  }
}
