package dev.loam.internal.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.LoamException;
import dev.loam.internal.embedded.SimulatedMachine.Fault;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Fails every I/O call in turn, in every way, and proves that each sync is needed to pass. */
@Timeout(3600)
class CrashTest {
  private static final Logger UPKEEP_WARNINGS = Logger.getLogger("dev.loam");

  /** Syncs whose loss cannot cost a commit. */
  private static final Set<String> NOT_FOR_DURABILITY =
      Set.of(
          // Spares the commit that starts the next segment; that one syncs the file again.
          "LogWriter.prepareSpare file",

          // Makes the deletion of erased files durable.
          "Checkpoints.noteErased directory");

  @BeforeAll
  static void silenceInjectedFailures() {
    UPKEEP_WARNINGS.setLevel(Level.OFF);
  }

  @AfterAll
  static void restoreWarnings() {
    UPKEEP_WARNINGS.setLevel(null);
  }

  /** Returns the number of scenarios that were run. */
  private static int failEachCall(Fault fault, long round, Predicate<String> skipsSync) {
    for (int call = 0; ; call++) {
      long seed = round * 1_000_003 + call;
      try {
        if (!new CrashScenario(seed, skipsSync).run(fault, call)) {
          return call;
        }
      } catch (AssertionError | LoamException e) {
        throw new AssertionError(fault + " at call " + call + " with seed " + seed, e);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Fault.class)
  void thePromisesHoldWhicheverCallFails(Fault fault) {
    assertThat(failEachCall(fault, 0, null)).isGreaterThan(200);
  }

  @Test
  @Tag("long")
  void thePromisesHoldThroughAHundredThousandCrashes() {
    int scenarios = 0;
    for (int round = 1; scenarios < 100_000; round++) {
      scenarios += failEachCall(List.of(Fault.values()).get(round % 4), round, null);
      System.out.println(scenarios + " crashes checked");
    }
    assertThat(scenarios).isGreaterThanOrEqualTo(100_000);
  }

  @Test
  void removingAnyNeededSyncIsCaught() {
    Set<String> sites = new TreeSet<>();
    for (int call = 0; call < 400; call += 7) {
      Predicate<String> notesSite =
          site -> {
            sites.add(site);
            return false;
          };
      new CrashScenario(call, notesSite).run(Fault.KILL, call);
    }
    assertThat(sites).hasSizeGreaterThan(9).containsAll(NOT_FOR_DURABILITY);
    sites.removeAll(NOT_FOR_DURABILITY);
    for (String removed : sites) {
      assertThatThrownBy(
              () -> {
                for (int round = 0; round < 20; round++) {
                  failEachCall(
                      round % 2 == 0 ? Fault.KILL : Fault.POWER_CUT, round, removed::equals);
                }
              },
              "without the sync in %s",
              removed)
          .isInstanceOf(AssertionError.class);
    }
  }
}
