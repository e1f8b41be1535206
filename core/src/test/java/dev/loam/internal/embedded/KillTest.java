package dev.loam.internal.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Loam;
import dev.loam.MinuteJob;
import dev.loam.MovingRecords;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.storage.disk.LocalDisk;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Eight real processes write to one store, and are killed and replaced at random. */
@Timeout(3600)
class KillTest {
  private static final int WRITERS = 8;

  @TempDir Path directory;

  /**
   * Appends numbers to its own list, and prints each once it is acknowledged. In between it keeps a
   * ledger and offers to run a scheduled job.
   */
  static final class Writer {
    private Writer() {}

    public static void main(String[] args) {
      Settings settings = Settings.DEFAULTS.withEraseWithin(Duration.ofMillis(400));
      Store store =
          new BackedStore(
              Embedded.open(
                      LocalDisk.at(Path.of(args[0])), settings, new OpenMode(true, 64 << 10, 40))
                  .kept());
      Key list = Key.of("lists", args[1]);
      MovingRecords ledger = ledgerOf(args[1]);
      ledger.create(store);
      MinuteJob.offer(store);
      for (long i = 0; !System.out.checkError(); i++) {
        Value number = Value.of(i);
        if (i % 5 == 0) {
          store.update(
              tx -> {
                tx.append(list, number);
                tx.put(
                    Key.of("brief", args[1]),
                    Value.of("x".repeat(9000)),
                    Lifetime.ttl(Duration.ofMillis(20)));
              });
        } else {
          store.append(list, number);
        }
        System.out.println(i);
        if (i % 10 == 0) {
          ledger.work(store, i % 20 == 0);
        }
      }
    }
  }

  private static MovingRecords ledgerOf(String writer) {
    return new MovingRecords(Key.of("ledgers", writer));
  }

  private long writeUntilKilled(String name, int writes) throws IOException, InterruptedException {
    String java = ProcessHandle.current().info().command().orElseThrow();
    Process writer =
        new ProcessBuilder(
                java,
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.util.logging.SimpleFormatter.format=%5$s%6$s%n",
                "-cp",
                System.getProperty("java.class.path"),
                Writer.class.getName(),
                directory.toString(),
                name)
            .redirectErrorStream(true)
            .start();
    try (BufferedReader lines = writer.inputReader(UTF_8)) {
      long acknowledged = 0;
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        if (line.startsWith("waiting for ")) {
          continue; // On a busy machine, another writer may hold a lock for seconds.
        }
        assertThat(line).isEqualTo("" + acknowledged);
        if (++acknowledged == writes) {
          writer.toHandle().destroyForcibly();
        }
      }
      assertThat(writer.waitFor()).as("the exit status of a killed process").isEqualTo(137);
      return acknowledged;
    } finally {
      writer.destroyForcibly();
    }
  }

  private void killWriters(int kills) throws Exception {
    long start = System.nanoTime();
    Random random = new Random(kills);
    ExecutorService slots = Executors.newFixedThreadPool(WRITERS);
    Map<String, Future<Long>> acknowledged = new LinkedHashMap<>();
    for (int i = 0; i < kills; i++) {
      String name = "writer " + i;
      int writes = 1 + random.nextInt(200);
      acknowledged.put(name, slots.submit(() -> writeUntilKilled(name, writes)));
    }
    try (Store store = Loam.open(directory)) {
      for (Map.Entry<String, Future<Long>> writer : acknowledged.entrySet()) {
        long count = writer.getValue().get();
        List<Value> numbers = store.fetch(Key.of("lists", writer.getKey())).asList();
        assertThat((long) numbers.size()).isBetween(count, count + 1);
        for (int i = 0; i < numbers.size(); i++) {
          assertThat(numbers.get(i).asLong()).isEqualTo(i);
        }
        ledgerOf(writer.getKey()).verify(store);
      }
      MinuteJob.verify(store, Duration.ofNanos(System.nanoTime() - start));
      assertThat(store.check()).startsWith("ok");
    } finally {
      slots.shutdownNow();
    }
  }

  @Test
  void noAcknowledgedWriteIsLost() throws Exception {
    killWriters(20);
  }

  @Test
  @Tag("long")
  void noAcknowledgedWriteIsLostInAThousandKills() throws Exception {
    killWriters(Integer.getInteger("loam.kills", 1000));
  }
}
