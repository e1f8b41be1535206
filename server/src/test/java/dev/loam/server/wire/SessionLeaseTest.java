package dev.loam.server.wire;

import static dev.loam.internal.client.BackedStore.backendOf;
import static dev.loam.server.wire.Served.IMPATIENT;
import static dev.loam.server.wire.Served.PATIENT;
import static dev.loam.server.wire.Served.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loam.Key;
import dev.loam.LoamException.Kind;
import dev.loam.Store;
import dev.loam.Transaction;
import dev.loam.Value;
import dev.loam.internal.backend.Session;
import dev.loam.server.wire.FaultyProxy.Fault;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(120)
class SessionLeaseTest {
  private static final Key COUNT = Key.of("count");
  private static final Key OWNER = Key.of("owner");
  private static final String MANY_CONNECTIONS =
      "(?s).*loam_connections\\{listener=\"http\"\\} 27[2-9].*";

  @RegisterExtension final Served served = new Served();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @AfterEach
  void stopThreads() {
    threads.shutdownNow();
  }

  private static Transaction.Body<Long, RuntimeException> claiming(String owner) {
    return tx -> tx.put(OWNER, Value.of(owner));
  }

  @Test
  void aFrozenClientLosesItsTurnAndItsLateCommitIsFencedOff() throws IOException {
    FaultyProxy proxy = served.proxy();
    Store frozen = FailoverTest.warm(served.connect(IMPATIENT, proxy.uri()));
    Store other = served.connect();

    assertRefused(
        Kind.LOCK_LOST,
        () ->
            frozen.transaction(
                tx -> {
                  tx.put(OWNER, Value.of("frozen"));
                  proxy.freeze();
                  other.transaction(claiming("other"));
                  proxy.thaw();
                }));
    assertThat(other.fetch(OWNER).asString()).isEqualTo("other");
  }

  @Test
  void heartbeatsKeepTheTurnBeyondTheLease() throws Exception {
    Duration lease = Duration.ofSeconds(3);
    Store slow = FailoverTest.warm(served.connect(lease, served.server().uri()));
    Store other = served.connect();

    Future<Long> rival =
        slow.transaction(
            tx -> {
              Future<Long> waiting = threads.submit(() -> other.transaction(claiming("second")));
              await().during(lease.plusSeconds(1)).atMost(PATIENT).until(() -> !waiting.isDone());
              tx.put(OWNER, Value.of("first"));
              return waiting;
            });
    rival.get();
    assertThat(other.fetch(OWNER).asString()).isEqualTo("second");
  }

  @Test
  void aCommitInDoubtIsSettledAndNeverSentAgain() throws IOException {
    FaultyProxy proxy = served.proxy();
    Store store = served.connect(PATIENT, proxy.uri());

    assertRefused(Kind.LOCK_LOST, () -> store.transaction(counting(proxy, Fault.LOSE_REQUEST)));
    assertThat(store.contains(COUNT)).isFalse();

    store.update(counting(proxy, Fault.LOSE_REQUEST));
    store.update(counting(proxy, Fault.LOSE_REPLY));
    assertThat(store.fetch(COUNT).asLong()).isEqualTo(2);
    assertThat(proxy.faultCount()).isEqualTo(3);
  }

  @Test
  void anUpdateThatLosesItsConnectionInTheBodyRunsAgainButNotForEver() throws IOException {
    FaultyProxy proxy = served.proxy();
    Store store = served.connect(PATIENT, proxy.uri());

    store.update(cutOff(proxy, 2));
    assertThat(proxy.faultCount()).isEqualTo(2);
    assertRefused(Kind.UNAVAILABLE, () -> store.update(cutOff(proxy, Integer.MAX_VALUE)));
    assertThat(store.fetch(COUNT).asLong()).isEqualTo(1);
  }

  /** Returns a body that counts, and whose first runs then lose the reply to a read. */
  private static Transaction.Action<RuntimeException> cutOff(FaultyProxy proxy, int runCount) {
    AtomicInteger runs = new AtomicInteger();
    return tx -> {
      tx.increment(COUNT, 1);
      if (runs.incrementAndGet() <= runCount) {
        proxy.onRequestWith("owner", Fault.LOSE_REPLY);
      }
      assertThat(tx.contains(OWNER)).isFalse();
    };
  }

  /** Returns a body that counts, and whose first commit meets a fault. */
  private static Transaction.Action<RuntimeException> counting(FaultyProxy proxy, Fault fault) {
    AtomicInteger runs = new AtomicInteger();
    return tx -> {
      tx.increment(COUNT, 1);
      if (runs.incrementAndGet() == 1) {
        proxy.onRequestWith("count", fault);
      }
    };
  }

  @Test
  void moreWaitersThanWorkersHoldNobodyUp() throws Exception {
    Store store = served.connect();
    List<Future<?>> waiters = new ArrayList<>();
    try (Session unused = backendOf(store).begin(Session.Mode.EXCLUSIVE)) {
      for (int i = 0; i < 270; i++) {
        waiters.add(threads.submit(() -> backendOf(store).begin(Session.Mode.EXCLUSIVE).close()));
      }
      await()
          .atMost(PATIENT)
          .until(() -> served.server().get("/metrics").body().matches(MANY_CONNECTIONS));
      store.put(COUNT, Value.of(1));
      assertThat(store.check()).isNotEmpty();
      assertThat(waiters).noneMatch(Future::isDone);
    }
    for (Future<?> waiter : waiters) {
      waiter.get();
    }
  }
}
