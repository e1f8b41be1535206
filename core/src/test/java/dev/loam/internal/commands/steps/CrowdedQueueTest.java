package dev.loam.internal.commands.steps;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Value;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** With many holders a claim looks at only a few of them, and yet none stays unnoticed. */
class CrowdedQueueTest extends LeaseFixture {
  private static final StepRequest CLAIM = request(Verb.CLAIM, 1);
  private static final int HOLDERS = 40;

  @BeforeEach
  void crowd() {
    add(HOLDERS + 1);
    for (int i = 0; i < HOLDERS; i++) {
      begin(CLAIM, "h" + i);
    }
    Holder brief = new Holder("brief", "brief", 1_000, "", "", false);
    run(new LeaseCommands.Begin(CLAIM, brief, List.of()));
    clock.advance(Duration.ofSeconds(1));
  }

  private void add(int items) {
    store.append(KEY, IntStream.range(0, items).mapToObj(Value::of).toArray(Value[]::new));
  }

  @Test
  void aLapsedLeaseHasItsTurnWithinOneRound() {
    add(HOLDERS);
    assertThat(run(new LeaseCommands.Peek(CLAIM, "")).leases()).hasSizeLessThanOrEqualTo(4);
    long buried = 0;
    for (int claim = 0; claim < HOLDERS / 4 + 2; claim++) {
      buried += begin(CLAIM, "worker").buried();
      finish("worker", RunEnding.DONE);
    }
    assertThat(buried).isEqualTo(1);
  }

  @Test
  void aClaimThatFindsNoItemLooksAtAllHolders() {
    assertThat(run(new LeaseCommands.Peek(CLAIM, "")).leases()).hasSize(HOLDERS + 1);
    assertThat(begin(CLAIM, "worker").buried()).isEqualTo(1);
  }

  @Test
  void aHolderThatIsKnownToBeDeadNeedNotWaitForItsTurn() {
    add(1);
    begin(CLAIM, "worker", "h7", "h23", "h39");
    assertThat(store.fetch(JOBS.child("q.failed")).asList())
        .contains(Value.of(7), Value.of(23), Value.of(39));
  }
}
