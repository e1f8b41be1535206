package dev.loam.cluster;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.cluster.ratis.PeerCalls;
import dev.loam.cluster.ratis.Raft;
import dev.loam.cluster.records.Roster;
import dev.loam.cluster.replica.Replica;
import dev.loam.internal.engine.StoreView;
import dev.loam.internal.machine.Context;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.exceptions.LeaderNotReadyException;
import org.apache.ratis.protocol.exceptions.NotLeaderException;
import org.apache.ratis.protocol.exceptions.ReconfigurationInProgressException;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.leader.FollowerInfo;

/** Reports the cluster's members and its leader, and changes them. It works on any node. */
public final class Membership {
  private static final long POLL_NANOS = 20_000_000;

  private interface Call {
    void to(RaftPeer leader) throws IOException;
  }

  private final Replica replica;
  private final Raft raft;
  private final PeerCalls calls;
  private final MemberHealth health;
  private final Duration requestTimeout;

  Membership(Replica replica, PeerCalls calls, MemberHealth health, Duration requestTimeout) {
    this.replica = replica;
    this.raft = replica.raft();
    this.calls = calls;
    this.health = health;
    this.requestTimeout = requestTimeout;
  }

  /** Describes the cluster as this node sees it. It needs no majority. */
  public Value status() {
    List<RaftPeer> members = raft.members();
    Set<String> up = health.answering(members);
    DivisionInfo info = raft.division().getInfo();
    StoreView view = replica.state().view();
    RaftPeer leader = raft.leader();
    Map<String, Roster.Enrol> roster = roster();
    return Value.object(
        Map.of(
            "node", Value.of(raft.self().toString()),
            "role", Value.of(role(info)),
            "leader", leader == null ? Value.NULL : Value.of(leader.getId().toString()),
            "term", Value.of(info.getCurrentTerm()),
            "revision", Value.of(view.tree().revision()),
            "applied_index", Value.of(view.position()),
            "snapshot_index", Value.of(view.checkpoint().manifest().position()),
            "members",
                Value.list(members.stream().map(member -> describe(member, roster, up)).toList())));
  }

  private String role(DivisionInfo info) {
    if (!raft.isMember(raft.self().toString())) {
      return "outside";
    }
    return info.isLeader() ? "leader" : info.isCandidate() ? "candidate" : "follower";
  }

  private Value describe(RaftPeer member, Map<String, Roster.Enrol> roster, Set<String> up) {
    Map<String, Value> fields = new HashMap<>();
    fields.put("id", Value.of(member.getId().toString()));
    fields.put("up", Value.of(up.contains(member.getId().toString())));
    fields.put("address", Value.of(member.getAddress()));
    Roster.Enrol enrolled = roster.get(member.getId().toString());
    fields.put(
        "url", enrolled == null || !enrolled.isServing() ? Value.NULL : Value.of(enrolled.url()));
    for (FollowerInfo follower : replica.followers().all()) {
      if (follower.getId().equals(member.getId())) {
        fields.put("matched_index", Value.of(follower.getMatchIndex()));
        fields.put("silent_millis", Value.of(follower.getLastRpcResponseTime().elapsedTimeMs()));
      }
    }
    return Value.object(fields);
  }

  private Map<String, Roster.Enrol> roster() {
    return Roster.read(Context.reading(replica.state().tree(), 0));
  }

  private RaftPeer member(String id) {
    return raft.members().stream()
        .filter(member -> member.getId().toString().equals(id))
        .findFirst()
        .orElseThrow(
            () ->
                new LoamException(
                    LoamException.Kind.MISSING, "the cluster has no member " + Value.of(id)));
  }

  /** Makes a member the leader. */
  public void transferLeadership(String id) {
    replica.proposer().read();
    RaftPeer successor = member(id);
    if (!answers(successor)) {
      // Writes wait while the leader tries to hand over.
      throw new LoamException(
          LoamException.Kind.CONFLICT, id + " does not answer, so it cannot lead");
    }
    askLeader(
        "make " + id + " the leader",
        leader ->
            calls.transfer(leader, raft.group(), successor.getId(), requestTimeout.dividedBy(2)));
    replica.proposer().read();
  }

  /** Removes a member for good, unless the others would then lack a majority that answers. */
  public void remove(String id) {
    replica.proposer().read();
    RaftPeer leaving = member(id);
    List<RaftPeer> before = raft.members();
    List<RaftPeer> after = before.stream().filter(member -> !member.equals(leaving)).toList();
    List<RaftPeer> answering = after.stream().filter(this::answers).toList();
    if (2 * answering.size() <= after.size()) {
      throw new LoamException(
          LoamException.Kind.CONFLICT,
          "without "
              + id
              + " no majority of the members would be running; first bring back or remove those that are down");
    } else if (leaving.equals(raft.leader())) {
      transferLeadership(answering.get(0).getId().toString());
    }
    SetConfigurationRequest.Arguments change =
        SetConfigurationRequest.Arguments.newBuilder()
            .setMode(SetConfigurationRequest.Mode.COMPARE_AND_SET)
            .setServersInCurrentConf(before)
            .setServersInNewConf(after)
            .build();
    askLeader("remove " + id, leader -> calls.configure(leader, raft.group(), change));
  }

  private boolean answers(RaftPeer member) {
    return member.getId().equals(raft.self()) || calls.groupOf(member).isPresent();
  }

  private void askLeader(String action, Call call) {
    long startNanos = System.nanoTime();
    while (true) {
      try {
        RaftPeer leader = raft.leader();
        if (leader == null) {
          throw new LeaderNotReadyException(raft.division().getMemberId());
        }
        call.to(leader);
        return;
      } catch (IOException e) {
        boolean isTransient =
            e instanceof NotLeaderException
                || e instanceof LeaderNotReadyException
                || e instanceof ReconfigurationInProgressException;
        if (!isTransient || System.nanoTime() - startNanos > requestTimeout.toNanos()) {
          throw new LoamException(
              LoamException.Kind.OUTCOME_UNKNOWN,
              "the leader did not confirm that it could "
                  + action
                  + " ("
                  + e.getMessage()
                  + "); look at the status",
              e);
        }
        LockSupport.parkNanos(POLL_NANOS);
      }
    }
  }

  /** Asks a member to add this node to the cluster. The leader first brings the node up to date. */
  void askToJoin(Peer self, Peer contact) throws IOException {
    SetConfigurationRequest.Arguments change =
        SetConfigurationRequest.Arguments.newBuilder()
            .setMode(SetConfigurationRequest.Mode.ADD)
            .setServersInNewConf(List.of(self.toRatis()))
            .build();
    try {
      calls.configure(contact.toRatis(), raft.group(), change);
    } catch (NotLeaderException e) {
      if (e.getSuggestedLeader() == null) {
        throw e;
      }
      calls.configure(e.getSuggestedLeader(), raft.group(), change);
    }
  }

  /** On the leader, logs the followers that come and go, and retires those that were removed. */
  void watchMembers() {
    health.logChanges();
    retireThoseRemoved();
  }

  /** Revokes the tokens of removed nodes. The next call retries what has failed. */
  private void retireThoseRemoved() {
    if (raft.division().getInfo().isLeaderReady()) {
      roster().values().stream()
          .filter(node -> node.isServing() && !raft.isMember(node.node()))
          .forEach(
              node ->
                  replica
                      .proposer()
                      .write(new Roster.Retire(node.node()), (result, failure) -> {}));
    }
  }
}
