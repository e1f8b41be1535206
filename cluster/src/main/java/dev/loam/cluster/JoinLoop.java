package dev.loam.cluster;

import static java.util.Objects.requireNonNull;

import dev.loam.LoamException;
import dev.loam.cluster.ratis.PeerCalls;
import dev.loam.cluster.records.Roster;
import dev.loam.cluster.replica.Replica;
import dev.loam.cluster.storage.NodeDirectory;
import dev.loam.internal.engine.Threads;
import dev.loam.internal.process.Daemons;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that gets a node into its cluster, and then checks that it is still a healthy member.
 */
final class JoinLoop implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(JoinLoop.class);
  private static final long ENROLLING_NANOS = 20_000_000;
  private static final long FOUNDING_NANOS = 100_000_000;
  private static final long JOINING_NANOS = 250_000_000;
  private static final long WATCHING_NANOS = 500_000_000;

  private final NodeOptions options;
  private final NodeDirectory directory;
  private final Replica replica;
  private final Membership membership;
  private final PeerCalls calls;
  private final Consumer<Throwable> onFailure;
  private final Thread thread = Daemons.create(this::run, "loam-join");
  private final CompletableFuture<Void> enrolled = new CompletableFuture<>();

  /** The other founders that have yet to accept this one. */
  private final List<Peer> pendingFounders;

  private volatile Roster.@Nullable Enrol enrolment;
  private volatile boolean isStopping;
  private final Set<String> reported = new HashSet<>();

  JoinLoop(
      NodeOptions options,
      NodeDirectory directory,
      Replica replica,
      Membership membership,
      PeerCalls calls,
      Consumer<Throwable> onFailure) {
    this.options = options;
    this.directory = directory;
    this.replica = replica;
    this.pendingFounders = new ArrayList<>(Peer.foundersOf(directory.identity()));
    pendingFounders.removeIf(founder -> founder.id().equals(options.node()));
    this.membership = membership;
    this.calls = calls;
    this.onFailure = onFailure;
  }

  /** Starts the thread, and returns a future that completes once the node is in the roster. */
  CompletableFuture<Void> start(Roster.Enrol record) {
    enrolment = record;
    thread.start();
    return enrolled;
  }

  private void run() {
    try {
      while (!isStopping) {
        LockSupport.parkNanos(step());
      }
    } catch (RuntimeException e) {
      if (!isStopping) {
        onFailure.accept(e);
        enrolled.completeExceptionally(e);
      }
    }
  }

  /** Takes the next step, and returns how many nanoseconds to wait after it. */
  private long step() {
    if (!replica.raft().isAlive()) {
      throw new LoamException(
          LoamException.Kind.UNAVAILABLE,
          "the node has been removed from its cluster, or has failed as its log above says");
    } else if (enrolled.isDone()) {
      membership.watchMembers();
      checkDivergence();
      return WATCHING_NANOS;
    } else if (!directory.knownFounders().isAccepted()
        && !directory.identity().founders().isEmpty()) {
      found();
      return FOUNDING_NANOS;
    } else if (replica.raft().isMember(options.node())) {
      enrol();
      return ENROLLING_NANOS;
    } else if (options.firstStart() == NodeOptions.FirstStart.JOIN) {
      join();
    }
    return JOINING_NANOS;
  }

  private void checkDivergence() {
    try {
      replica.divergenceCheck().step();
    } catch (IOException e) {
      throw ReplicatedSource.unusable(options.store(), e);
    }
  }

  private void enrol() {
    try {
      if (replica.raft().leader() != null) {
        replica.proposer().write(requireNonNull(enrolment));
        enrolled.complete(null);
      }
    } catch (LoamException e) {
      if (e.kind() == LoamException.Kind.INVALID) {
        throw e;
      }
      report(e);
    }
  }

  /**
   * Registers this directory with every other founder. If an earlier directory had ever voted under
   * this name, each of them would know it and refuse.
   */
  private void found() {
    for (Peer founder : List.copyOf(pendingFounders)) {
      try {
        JoinRequest.send(JoinRequest.Purpose.FOUND, directory.identity(), founder, calls);
        pendingFounders.remove(founder);
      } catch (IOException e) {
        LOG.debug("{} has not accepted this node: {}", founder, e.getMessage());
      }
    }
    if (pendingFounders.isEmpty()) {
      markAccepted();
    } else {
      String silent = Peer.formatAll(pendingFounders);
      reportOnce(silent, "every founder must answer once, and these have not: " + silent);
    }
  }

  private void join() {
    for (Peer contact : options.others()) {
      try {
        // Each attempt repeats the request, since its refusal tells a node that it was removed.
        JoinRequest.send(JoinRequest.Purpose.JOIN, directory.identity(), contact, calls);
        markAccepted();
        membership.askToJoin(options.self(), contact);
        return;
      } catch (IOException e) {
        report(e);
      }
    }
  }

  private void markAccepted() {
    try {
      directory.knownFounders().markAccepted();
    } catch (IOException e) {
      throw ReplicatedSource.unusable(options.store(), e);
    }
  }

  private void report(Exception obstacle) {
    reportOnce(obstacle.getClass().getName(), String.valueOf(obstacle.getMessage()));
  }

  private void reportOnce(String kind, String obstacle) {
    if (reported.add(kind)) {
      LOG.info("not part of the cluster yet: {}", obstacle);
    }
  }

  @Override
  public void close() {
    isStopping = true;
    LockSupport.unpark(thread);
    Threads.join(thread);
  }
}
