package dev.loam.cluster.replica;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.FakeClock;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.Test;

class ProposalFilterTest {
  private final FakeClock clock = new FakeClock();
  private final ProposalFilter filter = new ProposalFilter(clock);

  private static Proposal proposal(long term, long proposer, long sequence) {
    Proposal sent =
        Proposal.of(term, proposer, sequence, Proposal.Part.WHOLE, "n1", ByteString.EMPTY);
    return Proposal.decode(sent.encode());
  }

  @Test
  void aProposalEntersOnceInOrderAndOnlyInItsTerm() {
    assertThat(filter.admits(proposal(3, 7, 2), 3)).isTrue();
    assertThat(filter.admits(proposal(3, 7, 2), 3)).isFalse();
    assertThat(filter.admits(proposal(3, 7, 1), 3)).isFalse();
    assertThat(filter.admits(proposal(3, 8, 1), 3)).isTrue();
    assertThat(filter.admits(proposal(3, 7, 3), 5)).isFalse();
    assertThat(filter.admits(proposal(5, 7, 2), 5)).isTrue();
  }

  @Test
  void timeHoldsStillOverASmallStepBackAndFollowsALargeOne() {
    filter.observe(clock.millis() + 300);
    assertThat(filter.now()).isEqualTo(clock.millis() + 300);

    filter.observe(clock.millis() + 3_600_000);
    assertThat(filter.now()).isEqualTo(clock.millis());
  }
}
