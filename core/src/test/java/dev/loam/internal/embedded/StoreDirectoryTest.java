package dev.loam.internal.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Event;
import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Policy;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.Watch;
import dev.loam.internal.storage.checkpoint.Checkpoints;
import dev.loam.internal.storage.checkpoint.Manifest;
import dev.loam.internal.storage.disk.LocalDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The store as a directory on a real file system. */
class StoreDirectoryTest {
  private static final Key A = Key.of("a");

  @TempDir Path home;

  private static List<Path> files(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.toList();
    }
  }

  private static long bytes(Path directory) throws IOException {
    return files(directory).stream().mapToLong(file -> file.toFile().length()).sum();
  }

  @Test
  void onlyAWriteThatChangesSomethingCreatesAStoreAndItIsPrivate() throws IOException {
    Path directory = home.resolve("new/store");
    try (Store store = Loam.open(directory)) {
      assertThat(store.get(A)).isEmpty();
      assertThat(store.delete(A)).isFalse();
      assertThat(directory).doesNotExist();
      store.put(A, Value.of(1));
      store.compact();
    }
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(directory)))
        .isEqualTo("rwx------");
    for (Path file : files(directory)) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
          .isEqualTo("rw-------");
    }
  }

  @Test
  void aDirectoryWithOtherFilesIsRefused() throws IOException {
    Files.writeString(home.resolve("notes.txt"), "mine");
    assertThatThrownBy(() -> Loam.open(home)).hasMessageContaining("notes.txt");
    assertThat(files(home)).hasSize(1);
  }

  @Test
  void dotFilesAndLostAndFoundAreNoOtherFiles() throws IOException {
    Files.writeString(home.resolve(".gitkeep"), "mine");
    Files.createDirectories(home.resolve(".cache/loam"));
    Files.createDirectory(home.resolve("lost+found"));
    assertThatThrownBy(() -> Embedded.salvage(home, home.resolve(".salvaged")))
        .hasMessageContaining("there is no store");
    try (Store store = Loam.open(home)) {
      store.put(A, Value.of(1));
      store.compact();
      assertThat(store.check()).startsWith("ok");
    }
    assertThat(home.resolve(".gitkeep")).hasContent("mine");
  }

  /** Makes a store, and returns a copy of it with a link in place of the files of a pattern. */
  private Path linkedCopy(String pattern, boolean isSymbolic) throws IOException {
    try (Store store = Loam.open(home.resolve("first"))) {
      store.put(A, Value.of(1));
      store.compact();
    }
    Path second = Files.createDirectory(home.resolve("second"));
    for (Path file : files(home.resolve("first"))) {
      Path twin = second.resolve(file.getFileName());
      if (!file.getFileName().toString().matches(pattern)) {
        Files.copy(file, twin);
      } else if (isSymbolic) {
        Files.createSymbolicLink(twin, file);
      } else {
        Files.createLink(twin, file);
      }
    }
    return second;
  }

  @ParameterizedTest
  @ValueSource(strings = {".*", "manifest", "run-.*", "log-.*", "hints", "lock"})
  void aStoreWithSymbolicLinksToAnothersFilesIsRefused(String pattern) throws IOException {
    Path second = linkedCopy(pattern, /* isSymbolic= */ true);
    assertThatThrownBy(() -> Loam.open(second)).hasMessageContaining("is a symbolic link");

    try (Store store =
        Loam.open(Files.createSymbolicLink(home.resolve("whole"), Path.of("first")))) {
      assertThat(store.increment(A, 1).asLong()).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {".*", "log-.*", "hints", "lock"})
  void storesThatShareAChangingFileAreRefusedUntilOneIsDeleted(String pattern) throws IOException {
    Path second = linkedCopy(pattern, /* isSymbolic= */ false);
    assertThatThrownBy(() -> Loam.open(second)).hasMessageContaining("hard-linked");
    assertThatThrownBy(() -> Loam.open(home.resolve("first"))).hasMessageContaining("hard-linked");

    for (Path file : files(home.resolve("first"))) {
      Files.delete(file);
    }
    try (Store store = Loam.open(second)) {
      assertThat(store.increment(A, 1).asLong()).isEqualTo(2);
    }
  }

  @Test
  void storesMayShareFilesThatNeverChange() throws IOException {
    try (Store second = Loam.open(linkedCopy("manifest|run-.*", /* isSymbolic= */ false));
        Store first = Loam.open(home.resolve("first"))) {
      second.increment(A, 1);
      second.compact();
      assertThat(first.fetch(A).asLong()).isEqualTo(1);
      assertThat(first.check()).startsWith("ok");
    }
  }

  @Test
  void aNewerFormatIsRefused() throws IOException {
    Embedded.create(home);
    ByteBuffer manifest =
        ByteBuffer.wrap(Files.readAllBytes(home.resolve("manifest")))
            .order(ByteOrder.LITTLE_ENDIAN);
    manifest.putInt(4, Manifest.FORMAT + 1);
    CRC32C crc = new CRC32C();
    crc.update(manifest.array(), 0, manifest.limit() - 4);
    Files.write(
        home.resolve("manifest"),
        manifest.putInt(manifest.limit() - 4, (int) crc.getValue()).array());
    assertThatThrownBy(() -> Loam.open(home)).hasMessageContaining("upgrade Loam");
  }

  @Test
  void aBackupOfAStoreInUseIsOneSnapshot() throws Exception {
    AtomicBoolean isDone = new AtomicBoolean();
    try (Store store = Loam.open(home.resolve("live"))) {
      store.policy(A, Policy.NONE.withCapacity(9));
      Runnable step =
          () ->
              store.update(
                  tx -> {
                    tx.increment(A.child("up"), 1);
                    tx.increment(A.child("down"), -1);
                  });
      step.run();
      CompletableFuture<Void> writer =
          CompletableFuture.runAsync(
              () -> {
                while (!isDone.get()) {
                  step.run();
                }
              });
      store.backup(home.resolve("copy"));
      assertThatThrownBy(() -> store.backup(home.resolve("copy")))
          .hasMessageContaining("already holds");
      isDone.set(true);
      writer.get();
    }
    try (Store copy = Loam.open(home.resolve("copy"))) {
      assertThat(copy.fetch(A.child("up")).asLong())
          .isPositive()
          .isEqualTo(-copy.fetch(A.child("down")).asLong());
      assertThat(copy.policy(A).capacity()).isEqualTo(9);
      assertThat(copy.increment(A.child("up"), 1).asLong()).isGreaterThan(1);
      assertThat(copy.check()).startsWith("ok");
    }
  }

  @Test
  void anUnfinishedBackupIsNeverTakenForAnEmptyStore() {
    Checkpoints.Source failing =
        out -> {
          throw new IOException("the connection broke");
        };
    assertThatThrownBy(() -> Embedded.copy(failing, LocalDisk.at(home)))
        .hasMessageContaining("the connection broke");
    assertThatThrownBy(() -> Loam.open(home)).hasMessageContaining("not finished");
  }

  @Test
  void wideObjectsAndLongListsSpanChunksAndTheirSpaceComesBack() throws IOException {
    Map<String, Value> members = new HashMap<>();
    for (int i = 0; i < 40_000; i++) {
      members.put("member " + (100_000 + i), Value.of("x".repeat(50) + i));
    }
    Value wide = Value.object(members);
    try (Store store = Loam.open(home)) {
      store.put(
          A, Value.object(Map.of("wide", wide, "long", Value.list(List.copyOf(members.values())))));
    }
    try (Store store = Loam.open(home)) {
      members.forEach(
          (name, value) -> assertThat(store.fetch(A.child("wide").child(name))).isEqualTo(value));
      assertThat(store.keys(A.child("wide"), "member 116382", 3))
          .containsExactly("member 116383", "member 116384", "member 116385");
      assertThat(store.pop(A.child("long"))).contains(List.copyOf(members.values()).get(39_999));
      assertThat(store.check()).startsWith("ok: 40003 nodes");
      store.delete(A);
    }
    // The history keeps what was deleted for a week, and the next write after that frees it.
    Settings later =
        Settings.DEFAULTS.withClock(Clock.offset(Clock.systemUTC(), Duration.ofDays(8)));
    try (Store store = Loam.open(home, later)) {
      store.put(A, Value.NULL);
    }
    assertThat(
            files(home).stream()
                .filter(file -> file.getFileName().toString().startsWith("run-"))
                .mapToLong(file -> file.toFile().length())
                .sum())
        .isLessThan(10_000);
    try (Store store = Loam.open(home)) {
      store.compact();
    }
    assertThat(bytes(home)).isLessThan(300_000);
  }

  @Test
  void aWatchThatResumesBeyondTheHistoryIsToldOfTheGap() throws InterruptedException {
    try (Store store = Loam.open(home)) {
      long seen = store.put(A, Value.of(0));
      store.put(A, Value.of(1));
      store.delete(A);
      store.compact();
      long last = store.put(A, Value.of(2));
      try (Watch watch = store.watch(A, seen)) {
        Event gap = watch.next().orElseThrow();
        assertThat(gap.isGap()).isTrue();
        assertThat(gap.revision()).isEqualTo(last - 1);
        assertThat(watch.next().orElseThrow().revision()).isEqualTo(last);
      }
    }
  }
}
