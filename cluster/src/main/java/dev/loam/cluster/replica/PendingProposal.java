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

/** One proposal in flight, and what is known about the attempts to get it into the log. */
final class PendingProposal {
  private static final long RETRY_NANOS = 20_000_000;

  final long sequence;
  final Proposal.Part part;
  final ProposalWaiters callers;

  /**
   * The thread that sets this answers the callers: either Ratis's, or the proposer's at a timeout.
   */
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

  /**
   * Collects the last attempt's result, given the term that the node has applied so far. A new term
   * proves that no earlier attempt is in the log, so the attempts start afresh.
   */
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
      hasFailedInDoubt |= !isAdmitted && !isDefinitelyRejected(requireNonNull(failure));
    }
  }

  /**
   * Returns whether a failure proves that the entry is not in the log. "Not the leader" does not: a
   * leader that steps down says that also of entries which it has already replicated.
   */
  private static boolean isDefinitelyRejected(Throwable failure) {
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
