package dev.loam.cluster.ratis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Proxy;
import java.util.Collections;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.util.Timestamp;
import org.junit.jupiter.api.Test;

/** Time is counted in looks at the follower, so no clock decides these. */
class SnapshotChunksTest implements FollowerInfo.ErrorState {
  private static final int NEVER = Integer.MAX_VALUE;

  private int looks;
  private int answerAtLook = NEVER;
  private int errorAtLook = NEVER;

  private final FollowerInfo follower =
      (FollowerInfo)
          Proxy.newProxyInstance(
              FollowerInfo.class.getClassLoader(),
              new Class<?>[] {FollowerInfo.class},
              (proxy, method, arguments) ->
                  method.getName().equals("getErrorState")
                      ? this
                      : Timestamp.valueOf(looks < answerAtLook ? 1 : 2));

  private final SnapshotChunks chunks =
      new SnapshotChunks(
          Collections.nCopies(2, InstallSnapshotRequestProto.getDefaultInstance()).iterator(),
          follower,
          count -> {});

  @Override
  public int updateErrorCount(boolean isError) {
    throw new UnsupportedOperationException();
  }

  @Override
  public int getErrorCountToDelay() {
    return ++looks == errorAtLook ? 1 : 0;
  }

  @Test
  void aChunkWaitsForTheAnswerToTheOneBefore() {
    answerAtLook = 3;

    chunks.next();
    assertThat(looks).isZero();
    chunks.next();

    assertThat(looks).isEqualTo(3);
    assertThat(chunks.hasNext()).isFalse();
  }

  @Test
  void aBrokenTransferEndsAtTheFirstLookThatShowsIt() {
    errorAtLook = 3;
    chunks.next();

    assertThatThrownBy(chunks::next).hasMessageContaining("broken off");
    assertThat(looks).isEqualTo(3);
  }
}
