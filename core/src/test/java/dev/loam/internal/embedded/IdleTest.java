package dev.loam.internal.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.Watch;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.LocalDisk;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an open store costs while nothing happens. */
@EnabledOnOs(OS.LINUX)
class IdleTest {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final Key A = Key.of("a");

  @TempDir Path directory;

  /** The number of times that the keeper has slept, as it stood when it last asked the time. */
  private final AtomicLong sleeps = new AtomicLong();

  private Instant now() {
    Thread thread = Thread.currentThread();
    if (thread.getName().equals("loam-maintenance")) {
      sleeps.set(
          ManagementFactory.getThreadMXBean().getThreadInfo(thread.getId()).getWaitedCount());
    }
    return Instant.now();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theKeeperWakesAFewTimesASecond(boolean isWatched) throws InterruptedException {
    Settings settings = Settings.DEFAULTS.withClock(this::now);
    try (Store store = new BackedStore(Embedded.open(directory, settings));
        Watch watch = store.watch(A)) {
      store.put(Key.of("other"), Value.of(1));
      if (!isWatched) {
        watch.close();
      }

      AtomicLong before = new AtomicLong(-100);
      await()
          .atMost(PATIENCE)
          .pollInterval(Duration.ofMillis(500))
          .until(
              () -> sleeps.get() - before.getAndSet(sleeps.get()),
              count -> count > 0 && count <= 3);

      try (Store other = Loam.open(directory)) {
        other.put(A, Value.of(1));
        assertThat(watch.poll(PATIENCE).isPresent()).isEqualTo(isWatched);
      }
    }
  }

  @Test
  void theDiskTellsOfAnotherWritersCommitEachTimeThatItIsAsked()
      throws IOException, InterruptedException {
    Semaphore notices = new Semaphore(0);
    try (Store writer = Loam.open(directory.resolve("store"));
        Disk disk = LocalDisk.at(directory.resolve("store"))) {
      assertThat(disk.notifyOfNextWrite(notices::release)).as("without a directory").isFalse();
      writer.put(A, Value.of(0));

      for (int i = 1; i <= 3; i++) {
        assertThat(disk.notifyOfNextWrite(notices::release)).isTrue();
        writer.put(A, Value.of(i));
        assertThat(notices.tryAcquire(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
      }
    }
  }
}
