package dev.loam.internal.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.internal.embedded.InterleavedScenario.Trace;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs {@link InterleavedScenario}. To repeat a failure, pass its seed as {@code -Dseed}. */
@Timeout(3600)
class InterleavingTest {
  private static final long FIRST_SEED = Long.getLong("seed", 0);

  private static Trace run(long seed, Predicate<String> skipsSync) throws InterruptedException {
    try {
      return new InterleavedScenario(seed, skipsSync).run();
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError("with seed " + seed, e);
    }
  }

  private static void runSeeds(int count, Predicate<String> skipsSync) throws InterruptedException {
    Set<String> threads = new HashSet<>();
    int overlapping = 0;
    for (long seed = FIRST_SEED; seed < FIRST_SEED + count; seed++) {
      Trace trace = run(seed, skipsSync);
      threads.addAll(trace.turns());
      overlapping += trace.writesAppliedDuringSyncs() > 0 ? 1 : 0;
      if ((seed - FIRST_SEED + 1) % 500 == 0) {
        System.out.println(seed - FIRST_SEED + 1 + " orders checked");
      }
    }
    assertThat(threads).contains("loam-commit", "loam-flush", "loam-merge", "loam-spare");
    assertThat(overlapping).as("scenarios that apply during a sync").isGreaterThan(count / 4);
  }

  @Test
  void thePromisesHoldInAnyOrder() throws InterruptedException {
    runSeeds(40, null);
  }

  @Test
  @Tag("long")
  void thePromisesHoldInTenThousandOrders() throws InterruptedException {
    runSeeds(10_000, null);
  }

  @Test
  void aSeedRepeatsItsScenario() throws InterruptedException {
    for (int seed = 0; seed < 3; seed++) {
      assertThat(run(seed, null).equals(run(seed, null))).as("seed %s", seed).isTrue();
    }
  }

  @Test
  void aFrameThatIsNotSyncedIsCaught() {
    assertThatThrownBy(() -> runSeeds(40, "LogWriter.append file"::equals))
        .hasMessageContaining("with seed");
  }
}
