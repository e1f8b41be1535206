package dev.loam.internal.embedded;

import static dev.loam.internal.embedded.OldStores.NEW;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.LogCapture;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.LocalDisk;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ref.Reference;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What reads, writes, copies and other processes do to a store of format 1. */
@Timeout(120)
class MigrationTest {
  private static final Key WIDE = Key.of("wide");
  private static final Value ONE = Value.of(1);

  @TempDir Path directory;
  private final LogCapture log = new LogCapture();
  private final OldStores stores = new OldStores();
  private Process other;

  @AfterEach
  void tidyUp() {
    log.close();
    if (other != null) {
      other.destroyForcibly();
    }
  }

  private Path store() {
    return directory.resolve("store");
  }

  private Path copy() {
    return directory.resolve("copy");
  }

  private Disk disk() {
    return LocalDisk.at(store());
  }

  private void write() {
    try (Store store = stores.open(disk())) {
      store.put(NEW, ONE);
      assertThat(store.check()).startsWith("ok");
    }
  }

  @Test
  void readsLeaveEveryFileAsItWas() throws IOException {
    OldStores.unpack("sample", disk());
    Map<String, String> before = OldStores.filesOf(disk());
    try (Store store = stores.open(disk())) {
      // Neither a write that changes nothing nor one that is refused is a reason to migrate.
      store.delete(NEW);
      assertThatThrownBy(() -> store.increment(Key.of("large"), 1))
          .isInstanceOf(LoamException.class);
      stores.clock.advance(Duration.ofMinutes(30));
      assertThat(store.fetch(Key.of("lives", "idle"))).isEqualTo(Value.of(2));
      assertThat(store.keys(Key.of("lives"))).containsExactly("idle", "shortened");
      store.read(snapshot -> assertThat(snapshot.contains(Key.of("lives", "ttl"))).isFalse());
      store.export(Key.root(), OutputStream.nullOutputStream());
      assertThat(store.check()).startsWith("ok");
      store.backup(copy());
    }
    assertThat(Embedded.salvage(store(), directory.resolve("salvaged")))
        .singleElement()
        .asString()
        .startsWith("nothing was found missing");
    assertThat(OldStores.filesOf(disk()).equals(before)).isTrue();
    assertThat(log.text()).isEmpty();
  }

  @Test
  void anIdleNodeThatIsOnlyReadIsKept() throws IOException {
    OldStores.unpack("sample", disk());
    for (int i = 0; i < 12; i++) {
      stores.clock.advance(Duration.ofMinutes(20));
      try (Store store = stores.open(disk())) {
        assertThat(store.fetch(Key.of("lives", "idle"))).isEqualTo(Value.of(2));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"sample", "wide"})
  void aMigrationAndABackupKeepEveryDetail(String sample) throws IOException {
    OldStores.unpack(sample, disk());
    List<String> before = stores.describe(disk());
    try (Store reader = stores.open(disk())) {
      reader.backup(copy());
      write();
      assertThat(reader.fetch(NEW)).isEqualTo(ONE);
      reader.put(NEW, Value.of(2));
      reader.compact();
    }
    assertThat(OldStores.formatOf(disk())).isEqualTo(2);
    assertThat(log.text()).containsOnlyOnce("migrating " + store() + " to format 2");
    assertThat(stores.describe(disk())).isEqualTo(before);
    assertThat(stores.describe(LocalDisk.at(copy()))).isEqualTo(before);
    try (Store backup = stores.open(LocalDisk.at(copy()))) {
      assertThat(backup.check()).startsWith("ok");
    }
  }

  @Test
  void anObjectOfSeveralChunksAndRunsIsReadWholeAndByName() throws IOException {
    OldStores.unpack("wide", disk());
    Map<String, Value> expected = wide();
    try (Store store = stores.open(disk())) {
      assertThat(store.fetch(WIDE)).isEqualTo(Value.object(expected));
      for (int i = 0; i <= 17_000; i++) {
        String name = "%05d".formatted(i);
        assertThat(store.get(WIDE.child(name)).orElse(null)).isEqualTo(expected.get(name));
      }
      assertThat(store.check()).startsWith("ok");
    }
  }

  private static Map<String, Value> wide() {
    Map<String, Value> members = new LinkedHashMap<>();
    for (int i = 0; i < 17_000; i++) {
      Value n = i % 5000 == 10 ? Value.of("changed") : ONE;
      if (i % 100 != 5) {
        members.put(
            "%05d".formatted(i),
            Value.object(i % 10 == 0 ? Map.of("m", Value.of("new"), "n", n) : Map.of("n", n)));
      }
    }
    return members;
  }

  @Test
  void compactingAndServingMigrateToo() throws IOException {
    OldStores.unpack("sample", disk());
    try (Store store = stores.open(disk())) {
      store.compact();
    }
    OldStores.unpack("backup", LocalDisk.at(copy()));
    Embedded.openToServe(copy(), Settings.DEFAULTS).close();
    assertThat(OldStores.formatOf(disk())).isEqualTo(2);
    assertThat(OldStores.formatOf(LocalDisk.at(copy()))).isEqualTo(2);
  }

  @Test
  void theRevisionsOfAnUnwrittenBackupStillJump() throws IOException {
    OldStores.unpack("backup", disk());
    try (Store store = stores.open(disk())) {
      assertThat(store.put(NEW, ONE)).isGreaterThanOrEqualTo(1000 * stores.clock.millis());
      assertThat(store.fetch(Key.of("kept"))).isEqualTo(Value.of("1"));
    }
  }

  @Test
  void aPendingErasureIsCarriedOut() throws IOException {
    OldStores.unpack("erasing", disk());
    assertThat(OldStores.filesOf(disk()).values()).anyMatch(file -> file.contains("secret"));
    stores.clock.advance(Duration.ofDays(36_500));
    write();
    assertThat(OldStores.filesOf(disk()).values()).noneMatch(file -> file.contains("secret"));
  }

  @Test
  void theRunThatAnOlderServerSendsBecomesABackup() throws IOException {
    OldStores.unpack("backup", disk());
    Embedded.copy(out -> Files.copy(store().resolve("run-2"), out), LocalDisk.at(copy()));
    assertThat(stores.describe(LocalDisk.at(copy()))).isEqualTo(stores.describe(disk()));
    try (Store backup = stores.open(LocalDisk.at(copy()))) {
      assertThat(backup.put(NEW, ONE)).isGreaterThanOrEqualTo(1000 * stores.clock.millis());
      assertThat(backup.check()).startsWith("ok");
    }
  }

  @Test
  void aDamagedRunIsNotMigratedAndCanBeSalvaged() throws IOException {
    OldStores.unpack("wide", disk());
    byte[] run = Files.readAllBytes(store().resolve("run-4"));
    run[100_000] ^= 1;
    Files.write(store().resolve("run-4"), run);
    assertThatThrownBy(this::write).hasMessageContaining("run-4 fails its checksum");
    assertThat(OldStores.formatOf(disk())).isEqualTo(1);

    assertThat(Embedded.salvage(store(), copy()))
        .anyMatch(line -> line.startsWith("run-4 cannot be read beneath") && line.contains("wide"));
    try (Store salvaged = stores.open(LocalDisk.at(copy()))) {
      Map<String, Value> members = salvaged.fetch(WIDE).asMap();
      assertThat(wide().entrySet())
          .filteredOn(member -> !member.getValue().equals(members.get(member.getKey())))
          .hasSizeBetween(1, 400);
    }
  }

  @Test
  void salvageNeedsNoManifest() throws IOException {
    OldStores.unpack("wide", disk());
    Files.delete(store().resolve("manifest"));
    assertThat(Embedded.salvage(store(), copy()).get(0)).startsWith("manifest is missing");
    try (Store salvaged = stores.open(LocalDisk.at(copy()))) {
      assertThat(salvaged.fetch(WIDE)).isEqualTo(Value.object(wide()));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"older writer", "older reader"})
  @EnabledOnOs(OS.LINUX)
  void anOlderProcessIsNamedAndNothingChanges(String role) throws Exception {
    OldStores.unpack("sample", disk());
    Map<String, String> before = OldStores.filesOf(disk());
    start(role);
    assertThatThrownBy(this::write)
        .hasMessageContaining("process " + other.pid() + " has it open with Loam 0.1.0");
    assertThat(OldStores.filesOf(disk()).equals(before)).isTrue();
    other.destroyForcibly().waitFor();
    write();
  }

  @Test
  void aReaderOfThisReleaseIsNoObstacle() throws Exception {
    OldStores.unpack("sample", disk());
    // With a header that is up to date, opening the store takes no lock.
    try (Disk disk = disk()) {
      disk.sharedHeader().publishPosition(endOfLog());
    }
    start("reader");
    write();
    assertThat(OldStores.formatOf(disk())).isEqualTo(2);
  }

  private long endOfLog() throws IOException {
    Disk disk = disk();
    try (Store unused = stores.open(disk)) {
      return disk.sharedHeader().position();
    }
  }

  private void start(String role) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String classPath = System.getProperty("java.class.path");
    other =
        new ProcessBuilder(java, "-cp", classPath, Other.class.getName(), store().toString(), role)
            .start();
    assertThat(other.getInputStream().read()).isEqualTo('\n');
  }

  /** Keeps the store open, or else those of its files that an idle process of 0.1.0 does. */
  static final class Other {
    private Other() {}

    public static void main(String[] args) throws IOException {
      Path store = Path.of(args[0]);
      Object held =
          switch (args[1]) {
            case "older writer" ->
                FileChannel.open(store.resolve("lock"), CREATE, READ, WRITE).lock(1000, 1, true);
            case "older reader" ->
                List.of(
                    LocalDisk.at(store).sharedHeader(), FileChannel.open(store.resolve("log-3")));
            default -> Embedded.openBriefly(store);
          };
      try {
        System.out.println();
        System.in.read();
      } finally {
        Reference.reachabilityFence(held);
      }
    }
  }
}
