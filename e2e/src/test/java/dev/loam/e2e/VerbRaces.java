package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Twenty callers race for each verb. One run fails, one loses its {@code loam} and works on, and
 * one dies with its {@code loam}. The kernel's own file lock tells of any overlap.
 */
abstract class VerbRaces {
  private static final int RACERS = 20;
  private static final String GUARD =
      """
      exec 9>>"guard$1"
      flock -n 9 || echo "$1" >>overlaps
      """;

  @RegisterExtension final Sandbox box = new Sandbox();

  @BeforeEach
  void needTheKernelsLock() {
    Extras.assume("flock");
  }

  @ParameterizedTest
  @CsvSource({"--once, 1", "--every 1h --wait 2m, 1", "--cache 1h, 1", "--lock, 17"})
  void callersOfAStepNeverOverlap(String verb, int successes) throws IOException {
    box.write("starts", "");
    box.write(
        "work.sh",
        GUARD
            + """
            turn=$(wc -l <starts)
            echo "$LOAM_FENCE" >>starts
            case $turn in
              0) exit 1 ;;
              1) kill -9 $PPID; sleep 0.5; exit ;;
              2) kill -9 $PPID $$ ;;
            esac
            echo "$LOAM_ATTEMPT" >>successes
            echo hi
            """);
    List<Result> results = race("k " + verb + " -- sh work.sh");

    assertThat(results)
        .filteredOn(result -> result.status() != 0)
        .extracting(Result::status)
        .as("%s", results)
        .containsExactlyInAnyOrder(1, 137, 137);
    assertThat(results)
        .filteredOn(result -> result.out().equals("hi\n"))
        .hasSize(verb.startsWith("--cache") ? RACERS - 3 : successes);
    assertThat(lines("successes")).hasSize(successes).startsWith("4");
    assertThat(lines("starts").stream().map(Long::valueOf).toList())
        .isSorted()
        .doesNotHaveDuplicates();
    assertThat(box.directory().resolve("overlaps")).doesNotExist();
  }

  @Test
  void workersLoseNoItem() throws IOException {
    List<String> items = new ArrayList<>(List.of("orphan", "crash", "flaky"));
    IntStream.range(0, 60).forEach(number -> items.add("item" + number));
    box.pipe("bad\n" + String.join("\n", items), "--stdin", "q", "+").ok();
    box.write(
        "work.sh",
        GUARD
            + """
            case $1$LOAM_ATTEMPT in
              bad* | flaky1) exit 1 ;;
              orphan1) kill -9 $PPID; sleep 0.5; exit ;;
              crash1) kill -9 $PPID $$ ;;
            esac
            echo "$1" >>successes
            """);
    race("q --claim --drain --backoff 50ms -- sh work.sh");
    await()
        .atMost(Running.PATIENCE)
        .until(
            () -> {
              box.loam("q", "--claim", "--drain", "--", "sh", "work.sh");
              return lines("successes").size() >= items.size();
            });

    assertThat(lines("successes")).containsExactlyInAnyOrderElementsOf(items);
    assertThat(box.loam("--json").ok()).isEqualTo("{\"q\":[],\"q.failed\":[\"bad\"]}\n");
    assertThat(box.directory().resolve("overlaps")).doesNotExist();
  }

  private List<Result> race(String words) {
    List<Running> racers =
        Stream.generate(() -> box.startLoam(words.split(" ", -1))).limit(RACERS).toList();
    return racers.stream().map(Running::await).toList();
  }

  private List<String> lines(String file) throws IOException {
    return Files.readAllLines(box.directory().resolve(file));
  }
}
