package dev.loam.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A node starts after a crash in the middle of an entry, and not after damage to its log. */
@Timeout(120)
class TornLogTest {
  private static final Key KEPT = Key.of("kept");
  private static final Key LAST = Key.of("last");
  private static final String FILLER = "z".repeat(3000);

  private LocalCluster cluster;
  private Map<Path, String> atTheCrash;

  @BeforeEach
  void writeTwice(@TempDir Path directory) throws IOException {
    cluster = new LocalCluster(directory).found("n1");
    cluster.store("n1").put(KEPT, Value.of("y".repeat(3000)));
    cluster.store("n1").put(LAST, Value.of(FILLER));
    atTheCrash = cluster.files("n1");
    cluster.stop("n1");
  }

  @AfterEach
  void close() {
    cluster.close();
  }

  private void restartWith(UnaryOperator<String> changeOfLog) throws IOException {
    for (Map.Entry<Path, String> file : atTheCrash.entrySet()) {
      boolean isLog = file.getKey().getFileName().toString().startsWith("log_inprogress");
      String bytes = isLog ? changeOfLog.apply(file.getValue()) : file.getValue();
      Files.writeString(file.getKey(), bytes, ISO_8859_1);
    }
    cluster.restart("n1");
  }

  private static String zeroed(String bytes, int from, int to) {
    return bytes.substring(0, from) + "\0".repeat(to - from) + bytes.substring(to);
  }

  @Test
  void anEntryThatWasWrittenInPartIsDropped() throws IOException {
    restartWith(log -> zeroed(log, log.indexOf(FILLER) + 1000, log.length()));

    assertThat(cluster.store("n1").keys()).containsExactly("kept");
    cluster.store("n1").put(LAST, Value.of(1));
  }

  @Test
  void aFlippedBitInTheLastEntriesIsDamage() {
    assertThatThrownBy(() -> restartWith(log -> log.replace(FILLER, "{" + FILLER.substring(1))))
        .hasStackTraceContaining("hecksum");
  }

  @Test
  void zerosBeforeAWholeEntryAreDamage() {
    assertThatThrownBy(
            () -> restartWith(log -> zeroed(log, log.indexOf("yyyy"), log.indexOf("yyyy") + 2000)))
        .hasStackTraceContaining("hecksum");
  }
}
