package dev.loam.cluster;

import static dev.loam.cluster.LocalCluster.await;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.loam.FakeClock;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.LoamException.Kind;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.Watch;
import dev.loam.cluster.NodeOptions.FirstStart;
import dev.loam.internal.commands.retry.SequencedWrite;
import dev.loam.internal.commands.retry.WriteOutcome;
import dev.loam.internal.commands.steps.Lease;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Machine;
import dev.loam.internal.storage.checkpoint.Checkpoints;
import dev.loam.internal.storage.checkpoint.Manifest;
import dev.loam.internal.storage.disk.LocalDisk;
import dev.loam.internal.value.codec.Encoder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What a cluster promises about its data while nodes come and go. */
@Timeout(180)
class ClusterTest {
  private static final Key A = Key.of("a");
  private static final String MEGABYTE = "x".repeat(1 << 20);

  private LocalCluster cluster;

  @BeforeEach
  void prepare(@TempDir Path directory) {
    cluster = new LocalCluster(directory);
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  @Test
  void aNodeThatWasAwayCatchesUpFromASnapshotAndTheLogStaysBounded() throws IOException {
    cluster.found("n1", "n2", "n3");
    String away = cluster.followers().get(0);
    cluster.stop(away);
    String leader = cluster.leader();
    Store store = cluster.store(leader);
    for (int i = 0; i < 50; i++) {
      store.put(Key.of("k" + i % 4), Value.of(i + MEGABYTE));
    }
    await().ignoreExceptions().until(() -> logBytes(leader) < 32 << 20);

    cluster.restart(away);

    assertThat(cluster.status(away, "snapshot_index")).isPositive();
    assertThat(cluster.store(away).get(Key.root()).equals(store.get(Key.root()))).isTrue();
    assertThat(cluster.node(away).backend().check()).startsWith("ok: ");
    cluster.stop(away);
    cluster.restart(away);
    assertThat(cluster.store(away).get(Key.root()).equals(store.get(Key.root()))).isTrue();
  }

  @Test
  void aTransferThatBreaksOffIsBegunAgain() throws IOException {
    cluster.found("n1");
    for (int i = 0; i < 8; i++) {
      cluster.store("n1").put(Key.of("k" + i), Value.of(i + MEGABYTE));
    }
    cluster.node("n1").backend().compact();
    cluster.name("n2");

    try (BreakingProxy proxy = new BreakingProxy(cluster.peers.get("n2").port(), 3 << 19)) {
      cluster.listens.put("n2", proxy.target);
      cluster.start(FirstStart.JOIN, "n2");

      assertThat(proxy.hasBroken()).isTrue();
      assertThat(cluster.store("n2").get(Key.root()).equals(cluster.store("n1").get(Key.root())))
          .isTrue();
      cluster.stopAll();
    }
  }

  @Test
  void aFollowerCatchesUpThoughItsSnapshotTakesLongerThanErasureMay() throws IOException {
    FakeClock clock = new FakeClock();
    cluster.settings = Settings.DEFAULTS.withClock(clock);
    cluster.found("n1");
    Store store = cluster.store("n1");
    for (int i = 0; i < 8; i++) {
      store.put(Key.of("k" + i), Value.of(i + MEGABYTE));
    }
    cluster.node("n1").backend().compact();
    cluster.name("n2");

    try (BreakingProxy proxy = new BreakingProxy(cluster.peers.get("n2").port(), Long.MAX_VALUE)) {
      proxy.nanosPerByte = 350;
      cluster.listens.put("n2", proxy.target);
      CompletableFuture<Void> joined = cluster.launch(FirstStart.JOIN, "n2");
      await()
          .until(
              () -> {
                store.put(A, Value.of("secret-expired"), Lifetime.ttl(Duration.ofSeconds(1)));
                clock.advance(Settings.DEFAULTS.eraseWithin());
                store.put(A.child("beneath"), Value.of(1));
                return joined.isDone();
              });

      assertThat(cluster.store("n2").get(Key.root()).equals(store.get(Key.root()))).isTrue();
      await().ignoreExceptions().until(() -> !holds("n1", "secret-") && !holds("n2", "secret-"));
      cluster.stopAll();
    }
  }

  @Test
  void aNodeWhoseCommitsDifferFromAMajoritysStopsForGood() throws IOException {
    cluster.found("n1", "n2", "n3");
    String odd = cluster.followers().get(0);
    cluster.store(odd).put(A, Value.of(1));
    cluster.node(odd).backend().compact();
    // If the leader dropped its log later, it would send a snapshot in place of the altered data.
    cluster.node(cluster.leader()).backend().compact();
    assertThat(cluster.store(odd).get(A)).contains(Value.of(1));
    cluster.stop(odd);
    alterCheckpoint(odd, new Writes.Put(A, Value.of(5), null));
    // The node may or may not get as far as entering the cluster.
    var unused = cluster.launch(FirstStart.REFUSE, odd);

    cluster.store(cluster.leader()).increment(A, 1);

    await().until(() -> !cluster.failures.isEmpty());
    assertThat(cluster.failures.remove(odd))
        .hasMessageContaining("differ from those of a majority");
    cluster.stop(odd);
    assertThatThrownBy(() -> cluster.restart(odd)).hasMessageContainingAll("diverged", "--join");
    assertThat(cluster.store(cluster.leader()).get(A)).contains(Value.of(2));
  }

  /** Changes a stopped node's data behind the log's back, as a fault in a command would. */
  private void alterCheckpoint(String id, Command<?> write) throws IOException {
    try (LocalDisk disk = LocalDisk.at(cluster.directory(id).resolve("cluster/tree"))) {
      Checkpoints checkpoints = new Checkpoints(disk);
      Manifest manifest = checkpoints.current().manifest();
      Machine machine = new Machine(checkpoints.current().tree(), new Encoder());
      machine.run(write, 1);
      checkpoints.flush(machine.tree(), manifest.position(), manifest.position(), manifest.mark());
    }
  }

  private long logBytes(String id) throws IOException {
    try (Stream<Path> files = Files.walk(cluster.directory(id))) {
      return files
          .filter(file -> file.getFileName().toString().startsWith("log_"))
          .mapToLong(file -> file.toFile().length())
          .sum();
    }
  }

  @Test
  void theLargestScalarTravelsInPartsAndDeposesNoLeader() {
    cluster.found("n1", "n2");
    String follower = cluster.followers().get(0);
    Value large = Value.of(MEGABYTE.repeat(16));

    cluster.store(follower).put(A, large);

    assertThat(cluster.store(cluster.leader()).get(A).orElseThrow().equals(large)).isTrue();
  }

  @Test
  void aNodeThatWasKilledJustAfterALargeWriteStarts() throws IOException {
    cluster.found("n1");
    Value twoParts = Value.of("x".repeat(600_000));
    cluster.store("n1").put(A, twoParts);
    Map<Path, String> atTheKill = cluster.files("n1");
    cluster.stop("n1");
    // An orderly stop cuts off the zeros that follow the last entry, and a kill does not.
    for (Path file : atTheKill.keySet()) {
      Files.writeString(file, atTheKill.get(file), ISO_8859_1);
    }

    cluster.restart("n1");

    assertThat(cluster.store("n1").get(A).orElseThrow().equals(twoParts)).isTrue();
  }

  @Test
  void expiredDataLeavesEveryLogAndSnapshot() throws IOException {
    FakeClock clock = new FakeClock();
    cluster.settings = Settings.DEFAULTS.withClock(clock);
    cluster.found("n1", "n2", "n3");
    Store store = cluster.store("n1");
    store.put(A, Value.of("kept-for-good"));
    store.put(Key.of("old"), Value.of("secret-in-a-snapshot"), Lifetime.ttl(Duration.ofMinutes(1)));
    cluster.node("n1").backend().compact();
    store.put(Key.of("new"), Value.of("secret-in-the-log"), Lifetime.ttl(Duration.ofMinutes(1)));
    assertThat(holds("n1", "secret-in-a-snapshot") && holds("n1", "secret-in-the-log")).isTrue();

    clock.advance(Duration.ofSeconds(60 + 270));

    for (String id : cluster.peers.keySet()) {
      await().ignoreExceptions().until(() -> !holds(id, "secret-") && holds(id, "kept-for-good"));
    }
  }

  @Test
  void compactingAtOneNodeErasesAtAll() throws IOException {
    cluster.found("n1", "n2");
    cluster.store("n1").put(A, Value.of("secret-deleted"));
    cluster.store("n1").delete(A);
    assertThat(holds("n2", "secret-")).isTrue();

    cluster.node("n1").backend().compact();

    assertThat(holds("n1", "secret-")).isFalse();
    await().ignoreExceptions().until(() -> !holds("n2", "secret-"));
  }

  private boolean holds(String id, String text) throws IOException {
    return cluster.files(id).values().stream().anyMatch(content -> content.contains(text));
  }

  @Test
  void aRetriedWriteAppliesOnceAfterACheckpointAndARestartOfAllNodes() {
    cluster.found("n1", "n2");
    Command<Value> increment =
        new SequencedWrite(7, 1, 1, 0, new Writes.Increment(A, Value.of(1), null));
    cluster.node("n1").backend().execute(increment);
    cluster.node("n1").backend().compact();
    cluster.stopAll();
    cluster.restart("n1", "n2");

    assertThat(WriteOutcome.open(cluster.node("n2").backend().execute(increment)))
        .isEqualTo(Value.of(1));
    assertThat(cluster.store("n1").get(A)).contains(Value.of(1));
  }

  @Test
  void writesWatchesAndLocksOutliveTheLeader() throws Exception {
    cluster.found("n1", "n2", "n3");
    String leader = cluster.leader();
    List<String> followers = cluster.followers();
    Store store = cluster.store(followers.get(0));
    long seen = cluster.store(leader).put(A, Value.of(0));
    List<CompletableFuture<Long>> appends = new ArrayList<>();
    Key list = Key.of("list");

    store.lock(
        Key.of("job"),
        run -> {
          CompletableFuture<Void> stopped = CompletableFuture.runAsync(() -> cluster.stop(leader));
          while (!stopped.isDone()) {
            appends.add(store.appendAsync(list, Value.of(appends.size())));
            LockSupport.parkNanos(200_000);
          }
          store.put(A, Value.of(1));
          assertThat(
                  cluster
                      .node(followers.get(1))
                      .backend()
                      .execute(new LeaseCommands.Survey(Key.of("job"), 9)))
              .satisfies(
                  reply ->
                      assertThat(reply)
                          .singleElement()
                          .extracting(Lease::fence)
                          .isEqualTo(run.fence()));
        });

    appends.forEach(CompletableFuture::join);
    assertThat(store.get(list).orElseThrow().asList())
        .isEqualTo(IntStream.range(0, appends.size()).mapToObj(Value::of).toList());
    try (Watch watch = cluster.store(followers.get(1)).watch(A, seen)) {
      assertThat(watch.poll(Duration.ofSeconds(30)).orElseThrow().changes())
          .singleElement()
          .asString()
          .contains("1");
    }
  }

  @Test
  void withoutAMajorityRefusalsAreToldFromDoubtAndStaleReadsGoOn() {
    cluster.electionTimeout = Duration.ofMillis(750);
    cluster.found("n1", "n2");
    String leader = cluster.leader();
    String other = leader.equals("n1") ? "n2" : "n1";
    Store store = cluster.store(leader);
    await().ignoreExceptions().until(() -> store.put(A, Value.of(1)) > 0);
    cluster.stop(other);

    // The first write may still find a leader that takes it into its log.
    LoamException first =
        catchThrowableOfType(LoamException.class, () -> store.put(Key.of("b"), Value.of(2)));
    await()
        .until(() -> cluster.node(leader).membership().status().fetch("leader").equals(Value.NULL));
    LoamException second =
        catchThrowableOfType(LoamException.class, () -> store.put(Key.of("c"), Value.of(3)));

    assertThat(second.kind()).isEqualTo(Kind.UNAVAILABLE);
    assertThat(second).hasMessageContainingAll("majority", "nothing was written");
    assertThatThrownBy(() -> store.get(A)).hasMessageContaining("majority");
    assertThat(new Reads.Get(A).run(cluster.node(leader).staleSnapshot())).hasValue(Value.of(1));
    cluster.restart(other);
    await().ignoreExceptions().until(() -> store.get(Key.of("c")).isEmpty());
    if (first.kind() != Kind.OUTCOME_UNKNOWN) {
      assertThat(first.kind()).isEqualTo(Kind.UNAVAILABLE);
      await().ignoreExceptions().until(() -> store.get(Key.of("b")).isEmpty());
    }
  }
}
