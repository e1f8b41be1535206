package dev.loam.internal.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loam.FakeClock;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LogCapture;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.storage.disk.LocalDisk;
import dev.loam.internal.storage.disk.LockName;
import dev.loam.internal.storage.disk.Locking;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A process is stopped, as by Ctrl-Z, while it holds one of the store's locks. */
@EnabledOnOs(OS.LINUX)
@Timeout(value = 50, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class StoppedProcessTest {
  private static final Key A = Key.of("a");

  @TempDir Path directory;
  private final FakeClock clock = new FakeClock();
  private final LogCapture log = new LogCapture();
  private Process holder;

  /** Takes a lock and keeps it. */
  static final class Holder {
    public static void main(String[] arguments) throws IOException {
      Locking.acquire(LocalDisk.at(Path.of(arguments[0])), LockName.valueOf(arguments[1]));
      System.out.println();
      System.in.read();
    }
  }

  private void stopAProcessThatHolds(LockName lock) throws Exception {
    holder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                Holder.class.getName(),
                directory.toString(),
                lock.name())
            .start();
    assertThat(holder.getInputStream().read()).isEqualTo('\n');
    assertThat(new ProcessBuilder("sh", "-c", "kill -STOP " + holder.pid()).start().waitFor())
        .isZero();
  }

  @AfterEach
  void endHolder() {
    holder.destroyForcibly();
    log.close();
  }

  private Store open(OpenMode mode) {
    return new BackedStore(
        Embedded.open(LocalDisk.at(directory), Settings.DEFAULTS.withClock(clock), mode));
  }

  @ParameterizedTest
  @EnumSource(names = {"LOG", "MANIFEST", "MERGE"})
  void theUpkeepAfterACommitIsLeftForLater(LockName lock) throws Exception {
    try (Store store = open(OpenMode.SHORT_LIVED)) {
      store.put(Key.of("old"), Value.of(1), Lifetime.ttl(Duration.ofMinutes(1)));
      store.put(A, Value.of(1));
      clock.advance(Duration.ofHours(1));
      stopAProcessThatHolds(lock);
    }
    assertThat(log.text()).contains("process " + holder.pid() + ", which was stopped");
  }

  @Test
  void writesGoOnWhileNobodyCanMerge() throws Exception {
    try (Store store = open(new OpenMode(false, 1 << 20, 1))) {
      store.put(A, Value.of(0));
      stopAProcessThatHolds(LockName.MERGE);
      for (int i = 0; i < 2 * EmbeddedMaintenance.MAX_RUNS + 10; i++) {
        store.increment(A, 1);
      }
      assertThat(store.fetch(A)).isEqualTo(Value.of(2 * EmbeddedMaintenance.MAX_RUNS + 10));
      assertThat(log.text()).contains("process " + holder.pid());
    }
  }

  @Test
  void aWriterThatMustWaitSaysForWhichProcess() throws Exception {
    try (Store store = open(OpenMode.SHORT_LIVED)) {
      store.put(A, Value.of(1));
      stopAProcessThatHolds(LockName.LOG);
      CompletableFuture<Long> write = store.putAsync(A, Value.of(2));
      await()
          .atMost(Duration.ofSeconds(40))
          .until(() -> log.text().contains("waiting for process " + holder.pid()));
      assertThat(write).isNotDone();
      holder.destroyForcibly();
      assertThat(write.get()).isEqualTo(2);
    }
  }
}
