package dev.loam.cluster;

import dev.loam.cluster.ratis.PeerCalls;
import dev.loam.cluster.replica.Replica;
import dev.loam.internal.process.Daemons;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.leader.FollowerInfo;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells which members are up. The leader has its heartbeats to go by, and any node can ask. */
public final class MemberHealth {
  private static final Logger LOG = LoggerFactory.getLogger(MemberHealth.class);
  private static final long PROBE_MILLIS = 2000;

  /** A follower as its leader sees it. */
  public record Follower(String id, boolean isUp, long lagEntries) {}

  /** A call to a member, and its answer, which turns false if the call takes too long. */
  private record Probe(Thread call, CompletableFuture<Boolean> isUp) {}

  private final Replica replica;
  private final PeerCalls calls;
  private final Duration longestSilence;
  private final Map<RaftPeerId, Probe> probes = new HashMap<>();
  private final Set<String> lost = new HashSet<>();

  MemberHealth(Replica replica, PeerCalls calls, Duration longestSilence) {
    this.replica = replica;
    this.calls = calls;
    this.longestSilence = longestSilence;
  }

  /** Returns the followers, or none unless this node leads. */
  public List<Follower> followers() {
    long nextIndex = replica.raft().division().getRaftLog().getNextIndex();
    Map<String, Follower> byId = new TreeMap<>();
    for (FollowerInfo info : replica.followers().all()) {
      String id = info.getId().toString();
      boolean isUp = info.getLastRpcResponseTime().elapsedTimeMs() < longestSilence.toMillis();
      byId.put(id, new Follower(id, isUp, Math.max(0, nextIndex - 1 - info.getMatchIndex())));
    }
    return List.copyOf(byId.values());
  }

  /** Returns the ids of the members that answer this node. It waits for two seconds at most. */
  Set<String> answering(List<RaftPeer> members) {
    Map<String, CompletableFuture<Boolean>> answers = new HashMap<>();
    answers.put(replica.raft().self().toString(), CompletableFuture.completedFuture(true));
    // A follower that has only just died, or was dead before the election, is not yet known to be.
    followers().stream()
        .filter(follower -> !follower.isUp())
        .forEach(follower -> answers.put(follower.id(), CompletableFuture.completedFuture(false)));
    members.forEach(
        member -> answers.computeIfAbsent(member.getId().toString(), id -> probe(member)));
    answers.values().removeIf(isUp -> !isUp.join());
    return answers.keySet();
  }

  /** Callers share a call that is under way, so a frozen member holds up only one thread. */
  private synchronized CompletableFuture<Boolean> probe(RaftPeer member) {
    Probe probe = probes.get(member.getId());
    if (probe == null || !probe.call.isAlive()) {
      CompletableFuture<Boolean> isUp = new CompletableFuture<>();
      Thread call =
          Daemons.create(() -> isUp.complete(calls.groupOf(member).isPresent()), "loam-probe");
      probe = new Probe(call, isUp.completeOnTimeout(false, PROBE_MILLIS, TimeUnit.MILLISECONDS));
      probes.put(member.getId(), probe);
      call.start();
    }
    return probe.isUp;
  }

  /** Logs each follower that has been lost or has returned since the last call, by one thread. */
  void logChanges() {
    List<Follower> followers = followers();
    lost.retainAll(followers.stream().map(Follower::id).toList());
    for (Follower follower : followers) {
      if (!follower.isUp() && lost.add(follower.id())) {
        LOG.warn(
            "lost the follower {}: it has not answered for {} s",
            follower.id(),
            longestSilence.toSeconds());
      } else if (follower.isUp() && lost.remove(follower.id())) {
        LOG.info(
            "the follower {} has returned, {} entries behind",
            follower.id(),
            follower.lagEntries());
      }
    }
  }
}
