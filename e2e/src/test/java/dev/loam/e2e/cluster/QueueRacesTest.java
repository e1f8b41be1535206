package dev.loam.e2e.cluster;

import static dev.loam.e2e.cluster.ProxiedCluster.await;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Value;
import dev.loam.e2e.Running;
import dev.loam.e2e.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Twenty workers race for items that are delayed, fail and pause, while some of them are killed.
 * Others wait for a key meanwhile.
 */
@Tag("long")
class QueueRacesTest {
  private static final int WORKERS = 20;
  private static final int ITEMS = 120;
  private static final int KILLS = 8;
  private static final long DELAY_MILLIS = 20_000;
  private static final long PAUSE_MILLIS = 500;

  /** Items that end in 1 fail their first attempt, and those that end in 7 fail for good. */
  private static final String WORK =
      """
      echo "$1 $LOAM_RUN_ID $LOAM_ATTEMPT $(date +%s%3N)" >>starts
      sleep 0.3
      case $1/$LOAM_ATTEMPT in
        *1/1) echo "$1 $(date +%s%3N)" >>failures; exit 1 ;;
        *7/*) [ -e mended ] || exit 64 ;;
      esac
      echo "$1" >>successes
      """;

  @RegisterExtension final Sandbox box = new Sandbox();

  @Test
  void onOneMachine() throws IOException {
    race(() -> {});
  }

  @Test
  void onAClusterWhoseLeaderIsKilled() throws IOException {
    try (ProxiedCluster cluster = new ProxiedCluster(box)) {
      box.environment().remove("LOAM_STORE");
      box.environment().put("LOAM_TOKEN", cluster.token);
      // The clients start at the node that is to die.
      int leader = cluster.leader();
      box.environment()
          .put(
              "LOAM_SERVER",
              IntStream.range(leader, leader + ProxiedCluster.SIZE)
                  .mapToObj(node -> cluster.uri(node % ProxiedCluster.SIZE).toString())
                  .collect(joining(",")));
      race(() -> cluster.kill(leader));
    }
  }

  private void race(Runnable halfWay) throws IOException {
    for (String file : List.of("starts", "failures", "successes")) {
      box.write(file, "");
    }
    box.write("work.sh", WORK);
    box.loam("--version").ok(); // A first run may build, which the racers would hold up.
    Running reactor = box.startBash("exec loam phase --on-change -- loam phase");
    List<Running> waiters =
        Stream.generate(() -> box.startLoam("phase", "--await", "over")).limit(WORKERS).toList();
    List<Running> workers =
        new ArrayList<>(Stream.generate(this::startWorker).limit(WORKERS).toList());
    long delayedAt = System.currentTimeMillis();
    box.bash("seq -f late%%g %d | loam --delay %dms --stdin q +".formatted(ITEMS / 2, DELAY_MILLIS))
        .ok();
    box.bash("seq -f now%%g %d | loam --stdin q +".formatted(ITEMS / 2)).ok();

    Random random = new Random(18);
    for (int kill = 1; kill <= KILLS; kill++) {
      int started = kill * ITEMS / (KILLS + 1);
      await().until(() -> lines("starts").size() >= started);
      workers.set(random.nextInt(WORKERS), startWorker()).close();
      waiters.get(kill).close();
      if (kill == KILLS / 4) {
        halfWay.run();
      }
    }
    await().until(() -> box.loam("q", "--failures").ok().lines().count() == ITEMS / 10);
    assertThat(box.loam("q", "--failures").ok().lines().map(Value::parse))
        .allMatch(failure -> failure.fetch("exit").asLong() == 64);
    box.write("mended", "");
    box.loam("q", "--retry-failed").ok();
    await().until(() -> lines("successes").stream().distinct().count() == ITEMS);
    await().until(() -> box.loam("--json").ok().equals("{\"q\":[]}\n"));

    assertThat(workers).allMatch(worker -> worker.process().isAlive());
    // Only a kill between a command's success and its record repeats one.
    assertThat(lines("successes").size()).isLessThanOrEqualTo(ITEMS + KILLS);
    assertStartsKeptTheRules(delayedAt);

    List<Running> alive = waiters.stream().filter(waiter -> waiter.process().isAlive()).toList();
    assertThat(alive).hasSize(WORKERS - KILLS);
    box.loam("phase", "=", "over").ok();
    alive.forEach(waiter -> waiter.await().ok());
    assertThat(reactor.awaitOutput("over\n").out()).isEqualTo("over\n");
  }

  private void assertStartsKeptTheRules(long delayedAt) throws IOException {
    Map<String, List<String[]>> starts =
        lines("starts").stream()
            .map(line -> line.split(" ", -1))
            .collect(groupingBy(words -> words[0]));
    starts.forEach(
        (item, tries) -> {
          assertThat(tries.stream().map(words -> words[1]).distinct()).as(item).hasSize(1);
          if (item.startsWith("late")) {
            assertThat(Long.parseLong(tries.get(0)[3]))
                .isGreaterThanOrEqualTo(delayedAt + DELAY_MILLIS);
          }
        });
    // An item whose worker is killed comes back without a pause.
    assertThat(lines("failures").stream().map(line -> line.split(" ", -1)))
        .hasSizeGreaterThan(KILLS / 2)
        .filteredOn(
            failure ->
                Long.parseLong(starts.get(failure[0]).get(1)[3])
                    < Long.parseLong(failure[1]) + PAUSE_MILLIS * 4 / 5)
        .hasSizeLessThanOrEqualTo(2);
  }

  private Running startWorker() {
    String words =
        "q --claim --loop --attempts 20 --backoff %dms --give-up-on 64 --lease 1m -- sh work.sh";
    return box.startLoam(words.formatted(PAUSE_MILLIS).split(" ", -1));
  }

  private List<String> lines(String file) throws IOException {
    return Files.readAllLines(box.directory().resolve(file));
  }
}
