package dev.loam.cluster.replica;

import static java.util.Objects.requireNonNull;

import java.net.ConnectException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.exceptions.LeaderNotReadyException;
import org.apache.ratis.protocol.exceptions.LeaderSteppingDownException;
import org.apache.ratis.protocol.exceptions.StateMachineException;
import org.jspecify.annotations.Nullable;

/** One proposal on its way into the log, and what is known of the attempts to get it there. */
final class PendingProposal {
  private static final long RETRY_NANOS = 20_000_000;

  final long sequence;
  final Proposal.Part part;
  final ProposalWaiters callers;

  /** Whoever sets this, the thread that applies or the one that gives up, answers the callers. */
  private final AtomicBoolean isSettled = new AtomicBoolean();

  private @Nullable CompletableFuture<RaftClientReply> attempt;
  private long term = -1;
  private long sentNanos;
  private boolean hasFailedInDoubt;
  private boolean isAdmitted;
  private boolean hasMetOlderLeader;

  PendingProposal(long sequence, Proposal.Part part, ProposalWaiters callers) {
    this.sequence = sequence;
    this.part = part;
    this.callers = callers;
  }

  boolean settle() {
    return isSettled.compareAndSet(false, true);
  }

  boolean isSettled() {
    return isSettled.get();
  }

  /** Notes the term that the node has applied without meeting this proposal. */
  void reach(long appliedTerm) {
    if (appliedTerm != term) {
      term = appliedTerm;
      attempt = null;
      sentNanos = System.nanoTime() - RETRY_NANOS;
      hasFailedInDoubt = false;
      isAdmitted = false;
      hasMetOlderLeader = false;
    } else if (attempt != null && attempt.isDone()) {
      Throwable failure =
          attempt.handle((reply, thrown) -> thrown == null ? reply.getException() : thrown).join();
      attempt = null;
      if (failure != null && causes(failure).anyMatch(PendingProposal::isOfUnknownRules)) {
        // A term has one leader, which has then refused every other attempt too.
        hasMetOlderLeader = true;
        hasFailedInDoubt = false;
        return;
      }
      isAdmitted = failure == null || isCausedBy(failure, StateMachineException.class);
      hasFailedInDoubt |= !isAdmitted && !wasTurnedAway(requireNonNull(failure));
    }
  }

  /** A leader that steps down says "not the leader" also of entries that it has sent out. */
  private static boolean wasTurnedAway(Throwable failure) {
    return isCausedBy(failure, ConnectException.class)
        || isCausedBy(failure, LeaderNotReadyException.class)
        || isCausedBy(failure, LeaderSteppingDownException.class);
  }

  private static boolean isCausedBy(Throwable failure, Class<?> kind) {
    return causes(failure).anyMatch(kind::isInstance);
  }

  private static Stream<Throwable> causes(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause);
  }

  private static boolean isOfUnknownRules(Throwable failure) {
    return String.valueOf(failure.getMessage()).contains(ProposalFilter.UNKNOWN_RULES);
  }

  /** Returns whether this term's leader has refused the proposal as that of a later release. */
  boolean hasMetOlderLeader() {
    return hasMetOlderLeader;
  }

  boolean wantsAttempt() {
    return attempt == null && !isAdmitted && System.nanoTime() - sentNanos >= RETRY_NANOS;
  }

  void attempted(CompletableFuture<RaftClientReply> reply) {
    attempt = reply;
    sentNanos = System.nanoTime();
  }

  boolean mayBeInLog() {
    return attempt != null || isAdmitted || hasFailedInDoubt;
  }
}
