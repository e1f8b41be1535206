package dev.loam.cluster.ratis;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.util.TimeDuration;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A lone follower whose own timer in Ratis is set to an hour, so only Loam's can make it lead. */
class ElectionTimerTest {
  private static final TimeDuration HOUR = TimeDuration.valueOf(1, TimeUnit.HOURS);
  private static final TimeDuration BRIEF = TimeDuration.valueOf(100, TimeUnit.MILLISECONDS);

  private final RaftPeer self = RaftPeer.newBuilder().setId("n1").setAddress("127.0.0.1:0").build();
  private final RaftGroup group = RaftGroup.valueOf(RaftGroupId.randomId(), self);

  @TempDir Path directory;

  private RaftServer start(TimeDuration timeout) throws IOException {
    RaftProperties properties = new RaftProperties();
    GrpcConfigKeys.Server.setHost(properties, "127.0.0.1");
    RaftServerConfigKeys.setStorageDir(properties, List.of(directory.toFile()));
    RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMin(properties, HOUR);
    RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMax(properties, HOUR);
    RaftServerConfigKeys.Rpc.setTimeoutMin(properties, timeout);
    RaftServerConfigKeys.Rpc.setTimeoutMax(properties, timeout.multiply(1.2));
    RaftServer server =
        RaftServer.newBuilder()
            .setServerId(self.getId())
            .setGroup(group)
            .setStateMachine(new BaseStateMachine())
            .setProperties(properties)
            .build();
    server.start();
    return server;
  }

  private static void assertFollowsForASecond(RaftServer.Division division) {
    Awaitility.await()
        .during(Duration.ofSeconds(1))
        .atMost(Duration.ofMinutes(1))
        .until(() -> division.getInfo().isFollower());
    assertThat(division.getInfo().getCurrentTerm()).isZero();
  }

  @Test
  void aFollowerStandsOnceTheTimeoutHasPassed() throws IOException {
    try (RaftServer server = start(BRIEF);
        ElectionTimer timer = new ElectionTimer(server.getDivision(group.getGroupId()))) {
      RaftServer.Division division = server.getDivision(group.getGroupId());
      assertFollowsForASecond(division);
      timer.start();
      Awaitility.await().atMost(Duration.ofMinutes(1)).until(() -> division.getInfo().isLeader());
    }
  }

  @Test
  void itDoesNotStandBefore() throws IOException {
    try (RaftServer server = start(HOUR);
        ElectionTimer timer = new ElectionTimer(server.getDivision(group.getGroupId()))) {
      timer.start();
      assertFollowsForASecond(server.getDivision(group.getGroupId()));
    }
  }
}
