package dev.loam.e2e.cluster;

import static dev.loam.e2e.cluster.ProxiedCluster.SIZE;
import static dev.loam.e2e.cluster.ProxiedCluster.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Loam;
import dev.loam.LoamException;
import dev.loam.MinuteJob;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.e2e.Sandbox;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Real servers under concurrent clients, while nodes are killed, frozen and cut off. */
class FaultTest {
  private enum Fault {
    KILL,
    FREEZE,
    ISOLATE,
    /** The node reaches nobody, while the others still reach it. */
    SILENCE,
    /** Two nodes cannot reach each other, and both reach the third. */
    BRIDGE,
    RESTART,
    KILL_ALL
  }

  @RegisterExtension final Sandbox box = new Sandbox();
  private ProxiedCluster cluster;
  private FaultWorkload workload;

  @BeforeEach
  void start() throws IOException {
    cluster = new ProxiedCluster(box);
    workload = new FaultWorkload(cluster);
  }

  @AfterEach
  void stop() throws IOException {
    workload.close();
    cluster.close();
  }

  @Test
  void theHistoryIsLinearizableAndAPlantedStaleReadIsCaught() throws Exception {
    Random random = new Random(Long.getLong("loam.seed", 1));
    List<Fault> faults = new ArrayList<>(List.of(Fault.KILL, Fault.FREEZE, Fault.ISOLATE));
    Collections.shuffle(faults, random);
    workload.start(random);
    for (Fault fault : faults) {
      inflict(fault, cluster.leader());
    }
    verify(Duration.ZERO);

    int cutOff = cluster.leader();
    cluster.isolate(cutOff);
    await().until(() -> workload.write((cutOff + 1) % SIZE, 0));
    assertThat(workload.read(cutOff, 0, "")).isFalse();
    assertThat(workload.read(cutOff, 0, "?stale")).isTrue();

    assertThat(Linearizability.violation(workload.histories.get(0)))
        .get()
        .asString()
        .contains("a stale read");
  }

  @Test
  @Tag("long")
  void twentyMinutesOfRandomFaults() throws Exception {
    long seed = Long.getLong("loam.seed", System.nanoTime());
    System.out.println("-Dloam.seed=" + seed);
    Random random = new Random(seed);
    workload.start(random);
    Duration length = Duration.ofSeconds(Long.getLong("loam.seconds", 20 * 60));
    Instant end = Instant.now().plus(length);
    while (Instant.now().isBefore(end)) {
      Fault fault = Fault.values()[random.nextInt(Fault.values().length)];
      inflict(fault, random.nextBoolean() ? cluster.leader() : random.nextInt(SIZE));
      workload.requireNoFailure();
    }
    verify(length);
  }

  /** Lets a fault last until the others have gone on without its victim, and then repairs it. */
  private void inflict(Fault fault, int victim) {
    awaitAppends();
    int other = (victim + 1) % SIZE;
    int third = (victim + 2) % SIZE;
    switch (fault) {
      case KILL -> cluster.kill(victim);
      case FREEZE -> cluster.signal(victim, "STOP");
      case ISOLATE -> cluster.isolate(victim);
      case SILENCE -> List.of(other, third).forEach(to -> cluster.cut(victim, to));
      case BRIDGE -> {
        cluster.cut(victim, other);
        cluster.cut(other, victim);
      }
      case RESTART -> cluster.stop(victim);
      case KILL_ALL -> {
        List.of(victim, other, third).forEach(cluster::kill);
        List.of(other, third).forEach(cluster::launch);
      }
    }
    await().until(() -> workload.write(third, 0));
    awaitAppends();
    switch (fault) {
      case KILL, RESTART, KILL_ALL -> cluster.launch(victim);
      case FREEZE -> cluster.signal(victim, "CONT");
      case ISOLATE, SILENCE, BRIDGE -> cluster.mend();
    }
    cluster.awaitAll();
  }

  private void awaitAppends() {
    int before = workload.appended.size();
    await().until(() -> workload.appended.size() >= before + 30);
  }

  private void verify(Duration length) throws Exception {
    await().until(() -> !workload.ledgers.isEmpty());
    workload.finish();
    for (int i = 0; i < SIZE * FaultWorkload.REGISTERS; i++) {
      int pair = i;
      await().until(() -> workload.read(pair % SIZE, pair / SIZE, ""));
    }
    for (Queue<Linearizability.Operation> history : workload.histories) {
      assertThat(Linearizability.violation(history)).isEmpty();
    }
    for (int node = 0; node < SIZE; node++) {
      try (Store store = Loam.connect(cluster.uri(node), cluster.token)) {
        List<Value> list =
            await()
                .ignoreExceptions()
                .until(() -> store.get(FaultWorkload.LIST), Optional::isPresent)
                .orElseThrow()
                .asList();
        Set<Long> items =
            list.stream().map(Value::asLong).collect(Collectors.toCollection(HashSet::new));
        assertThat(items.size()).as("items without repeats").isEqualTo(list.size());
        assertThat(workload.appended.stream().filter(item -> !items.remove(item)))
            .as("lost")
            .isEmpty();
        assertThat(items).as("refused and yet applied").isSubsetOf(workload.perhapsAppended);
        await()
            .ignoreExceptionsMatching(
                e ->
                    e instanceof LoamException failure
                        && failure.kind() == LoamException.Kind.UNAVAILABLE)
            .until(
                () -> {
                  workload.ledgers.forEach(ledger -> ledger.verify(store));
                  MinuteJob.verify(store, length);
                  return true;
                });
      }
    }
    System.out.printf(
        "%d operations on registers, %d appends and %d ledgers checked%n",
        workload.histories.stream().mapToInt(Queue::size).sum(),
        workload.appended.size(),
        workload.ledgers.size());
  }
}
