package dev.loam.internal.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.storage.checkpoint.Manifest;
import dev.loam.internal.storage.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A process that opens a store beside a long tail asks its writer for a flush. */
class FlushRequestTest {
  private static final Value LARGE = Value.of("x".repeat(3 << 20));

  private final SimulatedMachine machine = new SimulatedMachine(1);

  private Store open(OpenMode mode) {
    return new BackedStore(Embedded.open(machine.process(), Settings.DEFAULTS, mode));
  }

  @Test
  void theReadThatOpensAStoreBesideABusyWriterSeesAllThatWasAcknowledged(@TempDir Path directory)
      throws InterruptedException {
    AtomicLong acknowledged = new AtomicLong();
    AtomicBoolean isDone = new AtomicBoolean();
    Value filler = Value.of("x".repeat(100_000));
    try (Store writer = Loam.open(directory)) {
      Thread writing =
          new Thread(
              () -> {
                for (long count = 1; !isDone.get(); count++) {
                  writer.put(Key.of("filler"), filler);
                  writer.put(Key.of("count"), Value.of(count));
                  acknowledged.set(count);
                }
              });
      writing.start();
      try {
        for (int round = 0; round < 5; round++) {
          long longTail = acknowledged.get() + 30;
          await().pollDelay(Duration.ZERO).until(() -> acknowledged.get() >= longTail);
          try (Store reader = new BackedStore(Embedded.openBriefly(directory))) {
            for (int read = 0; read < 2; read++) {
              long before = acknowledged.get();
              assertThat(reader.fetch(Key.of("count")).asLong()).isGreaterThanOrEqualTo(before);
            }
          }
        }
      } finally {
        isDone.set(true);
        writing.join();
      }
    }
  }

  @Test
  void aQuietWriterHoldsNobodyUpAndFlushesAtItsNextCommit() throws IOException {
    Disk disk = machine.process();
    try (Store writer = open(OpenMode.LONG_LIVED)) {
      writer.put(Key.of("large"), LARGE);
      long revision = writer.put(Key.of("small"), Value.of(1));
      try (Store reader = open(OpenMode.SHORT_LIVED)) {
        assertThat(reader.fetch(Key.of("large"))).isEqualTo(LARGE);
        assertThat(Manifest.read(disk).revision()).isZero();

        writer.put(Key.of("small"), Value.of(2));
        await().until(() -> Manifest.read(disk).revision() >= revision);
        assertThat(reader.fetch(Key.of("small"))).isEqualTo(Value.of(2));
      }
    }
  }
}
