package dev.loam.internal.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.FakeClock;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Loam;
import dev.loam.LoamException;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.Watch;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.storage.disk.LocalDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A store after {@code chmod -R a-w}. {@link CrashScenario} reads one after every kind of crash.
 */
class ReadOnlyTest {
  private static final Key COUNT = Key.of("count");
  private static final Key IDLE = Key.of("idle");
  private static final Key BRIEF = Key.of("brief");
  private static final Duration HOUR = Duration.ofHours(1);

  /** More commits than a process that closes a writable store would leave in the log. */
  private static final int COMMITS = 80;

  @TempDir Path home;
  private final FakeClock clock = new FakeClock();
  private final Settings settings = Settings.DEFAULTS.withClock(clock);

  /** What a writer that did not close the store has left beside its log. */
  enum Remnant {
    TRUE_HINTS,
    OLD_HINTS,
    NO_HINTS_OR_LOCK
  }

  private static List<Path> files(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.toList();
    }
  }

  private static Map<Path, ByteBuffer> contents(Path directory) throws IOException {
    Map<Path, ByteBuffer> contents = new TreeMap<>();
    for (Path file : files(directory)) {
      contents.put(file, ByteBuffer.wrap(Files.readAllBytes(file)));
    }
    return contents;
  }

  private static void setWritable(Path directory, boolean isWritable) throws IOException {
    for (Path file : files(directory)) {
      assertThat(file.toFile().setWritable(isWritable)).isTrue();
    }
    assertThat(directory.toFile().setWritable(isWritable)).isTrue();
  }

  /** Returns a copy of a store as it was while its writer had it open. */
  private Path storeWithLogTail(Remnant remnant) throws IOException {
    Path live = home.resolve("live");
    Path copy = Files.createDirectory(home.resolve("copy"));
    try (Store store =
        new BackedStore(Embedded.open(LocalDisk.at(live), settings, OpenMode.SHORT_LIVED))) {
      store.put(IDLE, Value.of("idle"), Lifetime.idle(HOUR));
      store.put(BRIEF, Value.of("brief"), Lifetime.ttl(Duration.ofMinutes(1)));
      byte[] oldHints = Files.readAllBytes(live.resolve("hints"));
      for (int i = 0; i < COMMITS; i++) {
        store.increment(COUNT, 1);
      }
      for (Path file : files(live)) {
        Files.copy(file, copy.resolve(file.getFileName()));
      }
      if (remnant == Remnant.OLD_HINTS) {
        Files.write(copy.resolve("hints"), oldHints);
      } else if (remnant == Remnant.NO_HINTS_OR_LOCK) {
        Files.delete(copy.resolve("hints"));
        Files.delete(copy.resolve("lock"));
      }
    }
    return copy;
  }

  @ParameterizedTest
  @EnumSource(Remnant.class)
  void everyReadWorksAndNoByteChanges(Remnant remnant) throws IOException {
    Path directory = storeWithLogTail(remnant);
    setWritable(directory, false);
    Map<Path, ByteBuffer> before = contents(directory);
    clock.advance(HOUR.minusMillis(1));

    try (Store store = Loam.open(directory, settings)) {
      assertThat(store.fetch(COUNT).asLong()).isEqualTo(COMMITS);
      assertThat(store.get(IDLE)).contains(Value.of("idle"));
      assertThat(store.keys(Key.root())).containsExactly("count", "idle");
      store.read(tx -> assertThat(tx.get(BRIEF)).isEmpty());
      assertThat(store.check()).startsWith("ok");
      store.backup(home.resolve("backup"));

      assertRefused(() -> store.increment(COUNT, 1));
      assertRefused(() -> store.transaction(tx -> tx.put(COUNT, Value.of(0))));
      assertRefused(store::compact);
    }
    assertThat(Embedded.salvage(directory, home.resolve("salvaged")))
        .singleElement()
        .asString()
        .startsWith("nothing was found missing");

    assertThat(contents(directory)).isEqualTo(before);
    setWritable(directory, true);
    for (String name : List.of("backup", "salvaged", "copy")) {
      try (Store store = Loam.open(home.resolve(name), settings)) {
        assertThat(store.increment(COUNT, 1).asLong()).as(name).isEqualTo(COMMITS + 1);
        assertThat(store.get(BRIEF)).as(name).isEmpty();
      }
    }
  }

  private static void assertRefused(ThrowingCallable write) {
    assertThatThrownBy(write)
        .isInstanceOfSatisfying(
            LoamException.class,
            refusal -> assertThat(refusal.kind()).isEqualTo(LoamException.Kind.UNAVAILABLE))
        .hasMessageContainingAll("read-only", "chmod");
  }

  @Test
  void aWatcherSeesEachCommitOnceWhenAWriterRecoversTheLogBeneathIt() throws Exception {
    Path directory = storeWithLogTail(Remnant.OLD_HINTS);
    setWritable(directory, false);
    try (Store reader = Loam.open(directory, settings);
        Watch watch = reader.watch(COUNT)) {
      long seen = reader.entry(COUNT).orElseThrow().stat().revision();
      setWritable(directory, true);
      try (Store writer = Loam.open(directory, settings)) {
        writer.increment(COUNT, 1);
        assertThat(watch.next().orElseThrow().revision()).isEqualTo(seen + 1);
        writer.compact();
        writer.increment(COUNT, 1);
        assertThat(reader.fetch(COUNT).asLong()).isEqualTo(COMMITS + 2);
        assertThat(reader.check()).startsWith("ok");
      }
    }
  }
}
