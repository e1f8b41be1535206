package dev.loam.internal.commands.steps;

import static dev.loam.internal.client.BackedStore.backendOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.LogCapture;
import dev.loam.Settings;
import dev.loam.StepOptions;
import dev.loam.Store;
import dev.loam.internal.steps.HeldLease;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A failure while leases are kept is logged, and stops no renewal. */
class RenewalFailuresTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final Key KEY = Key.of("job");
  private static final StepOptions BRIEF = StepOptions.DEFAULTS.withLease(Duration.ofSeconds(4));

  @TempDir Path directory;
  private final AtomicInteger failuresLeft = new AtomicInteger();

  private Instant now() {
    if (Thread.currentThread().getName().equals("loam-leases")
        && failuresLeft.getAndDecrement() > 0) {
      throw new LinkageError("a broken clock");
    }
    return Instant.now();
  }

  @Test
  void aRenewalThatThrowsIsLoggedOnceAndSentAgain() {
    failuresLeft.set(2);
    try (LogCapture log = new LogCapture();
        Store store = Loam.open(directory, Settings.DEFAULTS.withClock(this::now))) {
      store.lock(KEY, BRIEF, run -> awaitRenewal(store));

      assertThat(log.text()).containsOnlyOnce("a broken clock").contains("lease on job", "\tat ");
    }
  }

  @Test
  void aWorkerThatCannotBeInterruptedCostsNoOtherItsLease() throws InterruptedException {
    try (LogCapture log = new LogCapture();
        Store store = Loam.open(directory, Settings.DEFAULTS.withClock(this::now))) {
      StepRequest request = new StepRequest(Key.of("lost"), Verb.LOCK, 0, "", false, 1, null);
      Holder holder = new Holder("a", "", 100, "", "", false);
      Lease lease =
          backendOf(store).execute(new LeaseCommands.Begin(request, holder, List.of())).lease();
      // Renewals that fail leave it to the keeper's own thread to give the lease up.
      failuresLeft.set(Integer.MAX_VALUE);
      Thread worker =
          new Thread() {
            @Override
            public void run() {
              HeldLease tenure = new HeldLease(backendOf(store), lease, System.nanoTime());
              tenure.startForThread();
              await().atMost(PATIENCE).until(tenure::isLost);
              tenure.abandon();
            }

            @Override
            public void interrupt() {
              throw new UnsupportedOperationException("no interrupts");
            }
          };
      worker.start();
      worker.join();
      failuresLeft.set(0);
      store.lock(KEY, BRIEF, run -> awaitRenewal(store));

      assertThat(log.text()).contains("no interrupts", "lease on lost");
    }
  }

  private static void awaitRenewal(Store store) {
    Key notice = KEY.child("running");
    Instant first = store.stat(notice).orElseThrow().expires().orElseThrow();
    await()
        .atMost(PATIENCE)
        .until(() -> store.stat(notice).orElseThrow().expires().orElseThrow().isAfter(first));
  }
}
