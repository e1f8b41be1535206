package dev.loam.internal.commands.steps;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Lifetime;
import dev.loam.PastRun;
import dev.loam.Value;
import dev.loam.Watch;
import dev.loam.internal.commands.steps.Decision.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Slots, rates and holds, command by command on a fake clock. */
class SharedLeasesTest extends LeaseFixture {
  private int callers;

  @Test
  void theFewestSlotsThatAnyHolderGaveCount() {
    assertThat(begin(slots(3), "a").outcome()).isEqualTo(Outcome.RUN);
    assertThat(ask(slots(1))).isEqualTo(Outcome.BUSY);
    assertThat(begin(slots(2), "b").outcome()).isEqualTo(Outcome.RUN);
    assertThat(ask(slots(9))).isEqualTo(Outcome.BUSY);
    assertThat(ask(request(Verb.ONCE, 1))).isEqualTo(Outcome.BUSY);
    finish("b", RunEnding.DONE);
    assertThat(List.of(ask(slots(9)), ask(slots(9)), ask(slots(9))))
        .containsExactly(Outcome.RUN, Outcome.RUN, Outcome.BUSY);
    assertThat(store.status(KEY).get(0).holders()).hasSize(3);
    assertThat(store.runs(KEY)).extracting(PastRun::id).hasSize(4).doesNotHaveDuplicates();
    assertThat(begin(slots(9), "c", "a").outcome()).isEqualTo(Outcome.RUN);
  }

  @Test
  void aRateAdmitsExactlyWhatFitsInAnyWindow() {
    Random random = new Random(7);
    List<Long> starts = new ArrayList<>();
    for (int call = 0; call < 600; call++) {
      clock.advance(Duration.ofMillis(random.nextInt(4) * 100L));
      long inWindow = starts.stream().filter(start -> start > clock.millis() - 1_000).count();
      Decision decision = begin(rate(3, 1_000), "a");
      assertThat(decision.outcome()).isEqualTo(inWindow < 3 ? Outcome.RUN : Outcome.BUSY);
      if (inWindow < 3) {
        starts.add(clock.millis());
        finish("a", random.nextBoolean() ? RunEnding.DONE : RunEnding.FAILED);
      } else {
        assertThat(decision.dueInMillis())
            .isEqualTo(starts.get(starts.size() - 3) + 1_000 - clock.millis());
      }
    }
    assertThat(starts).hasSizeGreaterThan(200);
  }

  @Test
  void aStricterRateBindsOthersUntilItsPeriodIsOver() {
    assertThat(ask(rate(100, 1_000))).isEqualTo(Outcome.RUN);
    clock.advance(Duration.ofSeconds(5));
    assertThat(ask(rate(1, 60_000))).isEqualTo(Outcome.BUSY);
    assertThat(ask(rate(2, 60_000))).isEqualTo(Outcome.RUN);
    assertThat(ask(rate(100, 1_000))).isEqualTo(Outcome.BUSY);
    clock.advance(Duration.ofMinutes(1));
    for (int i = 0; i < 5; i++) {
      assertThat(ask(rate(100, 1_000))).isEqualTo(Outcome.RUN);
    }
  }

  @Test
  void waitersForARateKeepTheirOrderAndDeletingTheKeyResetsIt() {
    StepRequest hourly = rate(1, HOUR.toMillis());
    ask(hourly);
    run(new LeaseCommands.Join(beginning(hourly, "first")));
    run(new LeaseCommands.Join(beginning(hourly, "second")));
    clock.advance(HOUR);
    assertThat(run(new LeaseCommands.Join(beginning(hourly, "second"))).outcome())
        .isEqualTo(Outcome.BUSY);
    assertThat(begin(hourly, "first").outcome()).isEqualTo(Outcome.RUN);
    assertThat(begin(hourly, "second").outcome()).isEqualTo(Outcome.BUSY);
    store.delete(JOBS);
    assertThat(begin(hourly, "second").outcome()).isEqualTo(Outcome.RUN);
  }

  @Test
  void aHeldValueIsRenewedWithoutEventsAndGoesWithItsHolder() throws InterruptedException {
    begin(hold("one"), "a");
    try (Watch watch = store.watch(JOBS)) {
      for (int i = 0; i < 3; i++) {
        clock.advance(Duration.ofHours(20));
        run(new LeaseCommands.Renew(KEY, "a", ""));
      }
      assertThat(watch.poll(Duration.ZERO)).isEmpty();
    }
    assertThat(ask(hold("two"))).isEqualTo(Outcome.BUSY);
    assertThat(store.fetch(KEY)).isEqualTo(Value.of("one"));
    begin(hold("two"), "b", "a");
    assertThat(store.fetch(KEY)).isEqualTo(Value.of("two"));
    clock.advance(Duration.ofDays(1));
    assertThat(tree()).isEqualTo("{}");
    assertThat(store.status(JOBS)).isEmpty();
  }

  @Test
  void aHoldNeitherReplacesNorRemovesOtherData() {
    store.put(KEY, Value.of("mine"), Lifetime.ttl(HOUR));
    assertThatThrownBy(() -> ask(hold("one"))).hasMessageContaining("holds other data");
    store.delete(KEY);
    begin(hold("one"), "a");
    store.delete(KEY);
    run(new LeaseCommands.Renew(KEY, "a", ""));
    assertThat(store.fetch(KEY)).isEqualTo(Value.of("one"));
    store.put(KEY, Value.of("one"));
    run(new LeaseCommands.Renew(KEY, "a", ""));
    finish("a", RunEnding.DONE);
    clock.advance(Duration.ofDays(9));
    assertThat(store.fetch(KEY)).isEqualTo(Value.of("one"));
  }

  private Outcome ask(StepRequest request) {
    return begin(request, "caller" + callers++).outcome();
  }

  private static StepRequest slots(int count) {
    return request(Verb.LOCK, 1).with(StepTerms.NONE.withLimit(count));
  }

  private static StepRequest rate(int starts, long millis) {
    return new StepRequest(
        KEY, Verb.RATE, millis, "", false, 1, null, StepTerms.NONE.withLimit(starts));
  }

  private static StepRequest hold(String value) {
    return new StepRequest(
        KEY, Verb.HOLD, 0, "", false, 1, null, StepTerms.NONE.withHeld(Value.of(value)));
  }
}
