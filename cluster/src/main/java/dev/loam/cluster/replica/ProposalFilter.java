package dev.loam.cluster.replica;

import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides on the leader which proposals enter the log, and which time they get. */
final class ProposalFilter {
  private static final Logger LOG = LoggerFactory.getLogger(ProposalFilter.class);

  /**
   * If the clock steps back by less than this, as under a new leader, the log's time stands still.
   */
  private static final long SKEW_MILLIS = 1000;

  /** A leader of Loam 0.1.0 refuses a later release's proposals in these words, so all do. */
  static final String UNKNOWN_RULES = "the proposal is a repeat, or for another term";

  static final String TOO_LATE = "the proposal is in the log already, or its term is over";

  private final InstantSource clock;
  private final Map<Long, Long> sequences = new HashMap<>();
  private long term;
  private long latestMillis;

  ProposalFilter(InstantSource clock) {
    this.clock = clock;
  }

  /** Returns the time for a new entry. */
  synchronized long now() {
    long now = clock.millis();
    if (latestMillis - now > SKEW_MILLIS) {
      LOG.warn("the log's time steps back by {}ms; check the nodes' clocks", latestMillis - now);
      latestMillis = now;
    }
    latestMillis = Math.max(latestMillis, now);
    return latestMillis;
  }

  /** Records the time of an applied entry, which an earlier leader may have stamped. */
  synchronized void observe(long timeMillis) {
    latestMillis = Math.max(latestMillis, timeMillis);
  }

  /**
   * Returns whether a proposal is for this term, and newer than all that its proposer has had
   * admitted. That need not be stored, since a leader that restarts can only lead in a later term.
   */
  synchronized boolean admits(Proposal proposal, long currentTerm) {
    if (term != currentTerm) {
      term = currentTerm;
      sequences.clear();
    }
    if (proposal.term() != term
        || proposal.sequence() <= sequences.getOrDefault(proposal.proposer(), 0L)) {
      return false;
    }
    sequences.put(proposal.proposer(), proposal.sequence());
    return true;
  }
}
