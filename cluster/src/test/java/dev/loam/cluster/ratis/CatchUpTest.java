package dev.loam.cluster.ratis;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CatchUpTest {
  private static final long NOTHING = Long.MAX_VALUE;
  private static final long ALMOST_STALLED = CatchUp.STALL_NANOS - 1;

  private final CatchUp catchUp = new CatchUp(0);

  @BeforeEach
  void beginTheSnapshotAtEntry100() {
    catchUp.observe(5, 120, 0);
    catchUp.sending(100, 1, 0);
  }

  private long neededAfter(long followerIndex, long leaderIndex, long nowNanos) {
    catchUp.observe(followerIndex, leaderIndex, nowNanos);
    return catchUp.neededAfterIndex();
  }

  @Test
  void theLogIsKeptThroughTheTransferAndUntilTheFollowerHasAllOfIt() {
    catchUp.sending(100, 2, ALMOST_STALLED);

    assertThat(neededAfter(5, 500, 2 * ALMOST_STALLED)).isEqualTo(100);
    assertThat(neededAfter(100, 500, 3 * ALMOST_STALLED)).isEqualTo(100);
    assertThat(neededAfter(500, 600, 4 * ALMOST_STALLED)).isEqualTo(500);
    assertThat(neededAfter(600, 600, 5 * ALMOST_STALLED)).isEqualTo(NOTHING);
  }

  @Test
  void aFollowerThatIsSlowerThanTheWritersLosesItsClaim() {
    assertThat(neededAfter(100, 500, 1)).isEqualTo(100);
    assertThat(neededAfter(500, 1000, 2)).isEqualTo(NOTHING);
  }

  @Test
  void aTransferThatAlwaysBreaksOffAtTheSamePlaceLosesItsClaim() {
    catchUp.sending(200, 1, ALMOST_STALLED);

    assertThat(neededAfter(5, 500, CatchUp.STALL_NANOS)).isEqualTo(NOTHING);
  }
}
