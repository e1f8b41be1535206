package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loam.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Twenty callers race for slots, a rate, a hold and a schedule. One run loses its {@code loam} and
 * works on, and one dies with its {@code loam}. The kernel's own file locks tell of any overlap.
 */
@Tag("long")
public abstract class JobRaces {
  private static final int RACERS = 20;

  /** It takes any of so many guards, and its turn is the first number that no run has taken. */
  private static final String WORK =
      """
      for slot in $(seq "$1") none; do
        exec 9>>"guard$slot"
        flock -n 9 && break
      done
      [ "$slot" != none ] || echo "$LOAM_FENCE" >>overlaps
      turn=0
      until mkdir "turn$turn" 2>/dev/null; do turn=$((turn + 1)); done
      case $turn in
        0) kill -9 $PPID; sleep 0.5; exit ;;
        1) kill -9 $PPID $$ ;;
        2) until [ -e disturbed ]; do sleep 0.1; done ;;
      esac
      sleep 0.1
      echo "$turn" >>successes
      """;

  @RegisterExtension protected final Sandbox box = new Sandbox();

  /** Does to the store whatever it must outlast, while a run is under way. */
  protected void disturb() {}

  @BeforeEach
  void prepare() {
    Extras.assume("flock");
    box.write("work.sh", WORK);
  }

  @ParameterizedTest
  @CsvSource({"--lock --slots 3, 3", "--hold value, 1"})
  void thereAreNeverMoreHoldersThanSlots(String verb, int slots) throws IOException {
    assertThat(race(verb + " --lease 1m -- sh work.sh " + slots))
        .allMatch(status -> status == 0 || status == 137);
    assertThat(lines("successes")).hasSize(RACERS - 2);
    assertThat(box.directory().resolve("overlaps")).doesNotExist();
  }

  @Test
  void thereAreNeverMoreStartsThanTheRate() throws IOException {
    assertThat(race("--rate 3/2s --lease 1m -- sh work.sh " + RACERS))
        .allMatch(status -> status == 0 || status == 137);
    List<Instant> starts =
        box.loam("k", "--runs")
            .ok()
            .lines()
            .map(line -> Instant.parse(Value.parse(line).fetch("started").asString()))
            .toList();
    assertThat(starts).hasSize(RACERS);
    assertThat(lines("successes")).hasSize(RACERS - 2);
    for (int i = 3; i < starts.size(); i++) {
      assertThat(starts.get(i).plusSeconds(2)).isBeforeOrEqualTo(starts.get(i - 3));
    }
  }

  @Test
  void aScheduledTimeRunsUntilItHasSucceededOnce() throws IOException {
    box.loam("k", "--schedule", "@yearly", "--", "false").ok();
    box.loam("k", "since", "=", "2020-01-01T00:00:00.000Z").ok();
    List<Integer> statuses = race("--schedule @yearly --wait 5m --lease 1m -- sh work.sh 1");
    assertThat(statuses).allMatch(status -> status == 0 || status == 137);
    assertThat(lines("successes")).containsExactly("2");
    assertThat(box.directory().resolve("turn3")).doesNotExist();
    assertThat(box.directory().resolve("overlaps")).doesNotExist();
  }

  @Test
  void ofManyLoopsOneRunsEachTime() throws IOException {
    List<Running> loops = start("--every 1h --loop --lease 1m -- sh work.sh 1");
    disturbDuringTheThirdRun();
    await().atMost(Running.PATIENCE).until(() -> box.loam("k", "state").ok().equals("done\n"));
    assertThat(loops).filteredOn(loop -> loop.process().isAlive()).hasSize(RACERS - 2);
    assertThat(lines("successes")).containsExactly("2");
    assertThat(box.directory().resolve("turn3")).doesNotExist();
    assertThat(box.directory().resolve("overlaps")).doesNotExist();
  }

  private List<Integer> race(String words) {
    List<Running> racers = start(words);
    disturbDuringTheThirdRun();
    return racers.stream().map(racer -> racer.await().status()).toList();
  }

  private List<Running> start(String words) {
    return Stream.generate(() -> box.startLoam(("k " + words).split(" ", -1)))
        .limit(RACERS)
        .toList();
  }

  private void disturbDuringTheThirdRun() {
    await().atMost(Running.PATIENCE).until(() -> Files.exists(box.directory().resolve("turn2")));
    disturb();
    box.write("disturbed", "");
  }

  private List<String> lines(String file) throws IOException {
    return Files.readAllLines(box.directory().resolve(file));
  }
}
