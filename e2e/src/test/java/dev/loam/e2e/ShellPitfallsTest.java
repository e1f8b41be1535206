package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loam.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Faults that users of similar stores have met, tried through {@code bin/loam}. */
class ShellPitfallsTest {
  @RegisterExtension final Sandbox box = new Sandbox();

  @Test
  void twoWritersLoseNothingAndAReaderAlwaysGetsJson() {
    String script =
        """
        write() { for i in $(seq 100); do loam list + "$1$i" || return; done; }
        write a & a=$!
        write b & b=$!
        for i in $(seq 20); do loam --json list || exit; done
        wait $a && wait $b
        """;
    assertThat(box.bash(script).ok().lines())
        .allSatisfy(line -> assertThat(Value.parse(line).asList()).doesNotHaveDuplicates());
    assertThat(Value.parse(box.loam("--json", "list").ok()).asList())
        .hasSize(200)
        .doesNotHaveDuplicates();
  }

  @Test
  void readersThatStartTogetherAreAllServed() {
    box.loam("a", "=", "1").ok();
    List<Running> readers = IntStream.range(0, 20).mapToObj(i -> box.startLoam("a")).toList();
    assertThat(readers).allSatisfy(reader -> assertThat(reader.await().ok()).isEqualTo("1\n"));
  }

  @Test
  void aStoreFullOfJunkIsRefusedAndLeftAsItIs() throws IOException {
    box.bash("loam a = 1 && loam b = 2").ok();
    Map<Path, byte[]> junk = files();
    junk.values().forEach(new Random(3)::nextBytes);
    restore(junk);
    assertThat(box.loam("a").failure(125)).contains(box.store() + "/");
    assertThat(box.loam("c", "=", "3").failure(125)).contains(box.store() + "/");
    assertThat(files()).usingRecursiveComparison().isEqualTo(junk);
  }

  @Test
  void aWriteCutShortAtAnyByteLeavesTheOldValueOrTheNew() throws IOException {
    box.loam("a", "=", "1").ok();
    Map<Path, byte[]> before = files();
    box.loam("a", "=", "2").ok();
    Map<Path, byte[]> after = files();
    Path log = after.keySet().stream().filter(ShellPitfallsTest::isLog).findFirst().orElseThrow();
    byte[] whole = after.get(log);
    byte[] cut = Arrays.copyOf(before.get(log), whole.length);
    int cuts = 0;
    for (int at = Arrays.mismatch(cut, whole); at >= 0; at = Arrays.mismatch(cut, whole)) {
      cut[at] = whole[at];
      restore(before);
      Files.write(log, cut);
      assertThat(box.loam("a").ok()).as("cut after byte %d", at).isIn("1\n", "2\n");
      cuts++;
    }
    assertThat(cuts).isGreaterThan(10);
  }

  private static boolean isLog(Path file) {
    return file.getFileName().toString().contains("log");
  }

  @Test
  void longNumbersAreNotRounded() {
    String script =
        """
        loam a --set '{"id":9007199254740993,"k":false,"n":123456789012345678901234567890}'
        loam a id; loam a k = x; loam a id; loam a n
        """;
    assertThat(box.bash(script).ok())
        .isEqualTo("9007199254740993\n9007199254740993\n123456789012345678901234567890\n");
  }

  @Test
  void aValueIsNotTakenForAFlag() {
    assertThat(box.bash("loam a = -100 && loam b = -xyz && loam a && loam b").ok())
        .isEqualTo("-100\n-xyz\n");
  }

  @Test
  void whatHasExpiredIsNeverServed() {
    box.loam("--ttl", "1s", "t", "a", "=", "1").ok();
    Instant deadline = Instant.now().plusSeconds(1);
    await().until(() -> Instant.now().isAfter(deadline));
    assertThat(box.loam("t", "a").ok()).isEmpty();
    box.loam("-s", "t", "a").failure(1);
    assertThat(box.loam("--json", "t").ok()).isEmpty();
  }

  @Test
  void aWatcherSeesOtherProcessesThroughAPipeAndCanResume() {
    Running watcher = box.startBash("loam a --watch | cat");
    // Nothing tells when the watch has begun, so writes go on until one is seen.
    await()
        .atMost(Running.PATIENCE)
        .until(() -> box.loam("a", "=", "1").ok().isEmpty() && watcher.out().contains("\n"));
    box.loam("a", "=", "last seen").ok();
    List<String> seen = watcher.awaitOutput("last seen").out().lines().toList();
    watcher.close();
    String revision = Value.parse(seen.get(seen.size() - 1)).fetch("revision").asString();

    box.bash("loam a --del; loam other = 1; loam a b = 2").ok();
    assertThat(box.loam("a", "--watch", "--after", revision, "--count", "2").ok().lines())
        .satisfiesExactly(
            first -> assertThat(first).contains("\"key\":[\"a\"],\"op\":\"delete\""),
            second -> assertThat(second).contains("\"key\":[\"a\",\"b\"],\"op\":\"put\""));
  }

  @Test
  void aWatcherThatResumesTooLateIsToldOfTheGap() {
    box.bash("loam a = 1; loam a --del; loam --compact; loam a = 2").ok();
    assertThat(box.loam("a", "--watch", "--after", "1", "--count", "1").ok().lines())
        .satisfiesExactly(
            first -> assertThat(first).contains("\"op\":\"gap\""),
            second -> assertThat(second).contains("\"value\":\"2\""));
  }

  private Map<Path, byte[]> files() throws IOException {
    Map<Path, byte[]> files = new TreeMap<>();
    try (Stream<Path> paths = Files.walk(box.store())) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        files.put(file, Files.readAllBytes(file));
      }
    }
    return files;
  }

  private static void restore(Map<Path, byte[]> files) throws IOException {
    for (Map.Entry<Path, byte[]> file : files.entrySet()) {
      Files.write(file.getKey(), file.getValue());
    }
  }
}
