package dev.loam.internal.commands.steps;

import static dev.loam.internal.commands.steps.Decision.Outcome.BUSY;
import static dev.loam.internal.commands.steps.Decision.Outcome.OPEN;
import static dev.loam.internal.commands.steps.Decision.Outcome.RUN;
import static dev.loam.internal.commands.steps.Decision.Outcome.SKIP;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class WaitQueueTest extends LeaseFixture {
  private static final StepRequest LOCK = request(Verb.LOCK, 1);
  private static final Duration HALF_THE_GRACE = Duration.ofMillis(WaitQueue.GRACE_MILLIS / 2);

  @Test
  void aPlaceIsKeptWithoutWritesForAsLongAsTheKeyIsHeld() {
    line("holder", "first", "second");
    clock.advance(HOUR);
    assertThat(peek(LOCK, "first")).isEqualTo(BUSY);
    finish("holder", RunEnding.DONE);

    assertThat(ask(LOCK, "second")).isEqualTo(BUSY);
    assertThat(begin(LOCK, "passer-by").lease().busy()).hasMessageContaining("next in line");
    assertThat(ask(LOCK, "first")).isEqualTo(RUN);
  }

  @Test
  void allWaitersThatHaveGoneCostOneDelayTogether() {
    line("holder", "gone1", "gone2", "first", "gone3", "second");
    finish("holder", RunEnding.DONE);
    clock.advance(HALF_THE_GRACE);
    assertThat(ask(LOCK, "second")).isEqualTo(BUSY);
    assertThat(ask(LOCK, "first")).isEqualTo(BUSY);
    clock.advance(HALF_THE_GRACE);

    assertThat(ask(LOCK, "second")).isEqualTo(BUSY);
    assertThat(ask(LOCK, "first")).isEqualTo(RUN);
    finish("first", RunEnding.DONE);
    assertThat(ask(LOCK, "second")).isEqualTo(RUN);
  }

  @Test
  void waitersThatAreKnownToBeDeadCostNoDelay() {
    line("holder", "dead");
    assertThat(begin(LOCK, "next", "holder").lease().holder().id()).isEqualTo("dead");
    assertThat(begin(LOCK, "next", "dead").outcome()).isEqualTo(RUN);
  }

  @Test
  void aLineThatWasAbandonedWithItsHolderHoldsNobodyUp() {
    line("holder", "gone");
    clock.advance(Duration.ofDays(2));
    assertThat(begin(LOCK, "next").outcome()).isEqualTo(RUN);
  }

  @Test
  void aClockThatIsSetBackKeepsNoPlaceForLonger() {
    line("holder", "gone");
    finish("holder", RunEnding.DONE);
    clock.advance(HOUR.negated());
    assertThat(begin(LOCK, "next").outcome()).isEqualTo(RUN);
  }

  @Test
  void aWaiterThatFindsTheStepDoneLeavesTheLine() {
    StepRequest once = request(Verb.ONCE, 1);
    ask(once, "holder");
    ask(once, "waiter");
    finish("holder", RunEnding.DONE);

    assertThat(ask(once, "waiter")).isEqualTo(SKIP);
    assertThat(begin(LOCK, "next").outcome()).isEqualTo(RUN);
  }

  private void line(String... ids) {
    for (String id : ids) {
      ask(LOCK, id);
    }
  }

  private Decision.Outcome peek(StepRequest request, String id) {
    return run(new LeaseCommands.Peek(request, "", id)).outcome();
  }

  /** Asks as a waiter does, which writes only when a read tells it to. */
  private Decision.Outcome ask(StepRequest request, String id) {
    Decision.Outcome seen = peek(request, id);
    return seen != OPEN ? seen : run(new LeaseCommands.Join(beginning(request, id))).outcome();
  }
}
