package dev.loam.cluster.replica;

import dev.loam.cluster.ratis.Raft;
import dev.loam.cluster.ratis.RaftSettings;
import dev.loam.internal.backend.PendingReply;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.engine.Threads;
import dev.loam.internal.machine.Command;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Encoder;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * Proposes this node's writes, and a barrier for its reads, as entries of the log. Only one entry
 * is in flight at a time, which keeps the order. So a single write is sent at once, and batches
 * grow with the load.
 */
public final class Proposer implements AutoCloseable {
  private static final long POLL_NANOS = 10_000_000;

  /** A batch of this many callers shows that the node is under load. */
  static final int BUSY_CALLERS = 16;

  /** A linger also never lasts longer than the proposal before it took. */
  private static final long LINGER_NANOS = 20_000_000;

  /** A barrier costs less, so reads gain more from one that overlaps with their replies. */
  private static final long READ_LINGER_NANOS = 5_000_000;

  private static final String CLOSED = "the node is stopping";
  private static final String UPGRADE =
      "the cluster's leader runs an earlier release of Loam than this node, and must be upgraded";

  /** How a proposal ends. */
  private enum Ending {
    APPLIED,
    /** A snapshot has replaced entries, and this one may have been among them. */
    SKIPPED,
    /** The leader runs an earlier release, and cannot log this one's commands. */
    OLDER_LEADER,
    TIMED_OUT
  }

  private final Raft raft;
  private final ReplicaState state;
  private final Duration requestTimeout;
  private final long id = ThreadLocalRandom.current().nextLong();
  private final Thread thread = new Thread(this::run, "loam-propose");
  private final ArrayDeque<ProposalWaiters> queue = new ArrayDeque<>();
  private final AtomicLong skips = new AtomicLong();
  private volatile @Nullable PendingProposal inFlight;
  private volatile long leaderSeenNanos = System.nanoTime();

  private volatile LongConsumer commitTimer = nanos -> {};

  /** The last term whose leader was found to run an earlier release. */
  private volatile long olderLeaderTerm = -1;

  /** The number of waiting callers at which the thread wants to be woken, or 0 for never. */
  private int wanted;

  private boolean isClosed;
  private long sequence;

  /**
   * Whether the last proposal found no majority. Later ones then fail at once if there is no
   * leader.
   */
  private boolean isCutOff;

  Proposer(Raft raft, ReplicaState state, Duration requestTimeout, Consumer<Throwable> onFailure) {
    this.raft = raft;
    this.state = state;
    this.requestTimeout = requestTimeout;
    thread.setDaemon(true);
    // If this thread died, the node would look healthy and leave every caller waiting for ever.
    thread.setUncaughtExceptionHandler((ended, bug) -> onFailure.accept(bug));
  }

  public void start() {
    thread.start();
  }

  /** Has a listener told the nanoseconds that each proposal with writes takes. */
  public void timeCommits(LongConsumer listener) {
    commitTimer = listener;
  }

  /** Starts a write, and never waits. */
  public <R> void write(Command<R> command, Reply<? super R> reply) {
    if (olderLeaderTerm == state.term()) {
      // Reads can go on, as long as they share no proposal with a write.
      reply.complete(null, ProposalWaiters.notWritten(UPGRADE));
      return;
    }
    Encoder out = new Encoder();
    command.encode(out);
    if (!Payload.fitsHeap(out)) {
      reply.complete(
          null,
          Limits.exceeded("the write", "what a node's heap allows at once; send it in parts"));
      return;
    }
    byte[] encoded = out.toByteArray();
    enqueue(encoded.length, callers -> callers.addWrite(encoded, reply));
  }

  /** Runs a write, and returns its result. An interrupt does not cut the wait short. */
  public <R> R write(Command<R> command) {
    PendingReply<R> reply = new PendingReply<>();
    write(command, reply);
    return reply.await();
  }

  /** Passes on a tree that holds every write which was acknowledged before this call. */
  public void read(Consumer<Tree> reader, Reply<?> onFailure) {
    enqueue(0, callers -> callers.addRead(reader, onFailure));
  }

  public Tree read() {
    PendingReply<Tree> reply = new PendingReply<>();
    read(tree -> reply.complete(tree, null), reply);
    return reply.await();
  }

  private void enqueue(int bytes, Consumer<ProposalWaiters> join) {
    synchronized (this) {
      if (!isClosed) {
        if (queue.isEmpty() || !queue.getLast().hasRoomFor(bytes)) {
          queue.add(new ProposalWaiters());
        }
        join.accept(queue.getLast());
        if (wanted > 0 && areWaiting(wanted)) {
          wanted = 0;
          wake();
        }
        return;
      }
    }
    ProposalWaiters late = new ProposalWaiters();
    join.accept(late);
    late.refuse(CLOSED);
  }

  private boolean areWaiting(int count) {
    return queue.size() > 1 || (!queue.isEmpty() && queue.getFirst().count() >= count);
  }

  private void run() {
    while (true) {
      ProposalWaiters next;
      synchronized (this) {
        next = queue.poll();
        wanted = next == null ? 1 : 0;
        if (next == null && isClosed) {
          return;
        }
      }
      if (next == null) {
        LockSupport.park(this);
      } else {
        long startNanos = System.nanoTime();
        propose(next);
        if (next.hasWrites()) {
          commitTimer.accept(System.nanoTime() - startNanos);
        }
        if (next.count() >= BUSY_CALLERS) {
          long mostNanos = next.hasWrites() ? LINGER_NANOS : READ_LINGER_NANOS;
          linger(next.count(), Math.min(mostNanos, System.nanoTime() - startNanos));
        }
      }
    }
  }

  /**
   * Waits briefly for most callers of the last batch to send their next request. An entry costs
   * three nodes as much as about fifty writes in it, so under load it pays to fill each one.
   */
  private void linger(int answered, long nanos) {
    long endNanos = System.nanoTime() + nanos;
    int count;
    synchronized (this) {
      count = (answered + (queue.isEmpty() ? 0 : queue.getFirst().count())) * 9 / 10;
    }
    for (long left = nanos; left > 0; left = endNanos - System.nanoTime()) {
      synchronized (this) {
        if (isClosed || areWaiting(count)) {
          return;
        }
        wanted = count;
      }
      LockSupport.parkNanos(this, left);
    }
  }

  private void propose(ProposalWaiters callers) {
    ByteString payload = callers.payload();
    // A large payload takes longer to apply, too.
    long timeoutNanos = requestTimeout.toNanos() + 1000L * payload.size();
    int from = 0;
    while (true) {
      int to = Math.min(payload.size(), from + RaftSettings.PAYLOAD_BYTES);
      PendingProposal next =
          new PendingProposal(++sequence, Proposal.Part.of(from, to, payload.size()), callers);
      inFlight = next;
      Ending ending = replicate(next, payload.substring(from, to), timeoutNanos);
      inFlight = null;
      if (ending == Ending.APPLIED || !next.settle()) {
        isCutOff = false;
        if (next.part.ends()) {
          return;
        }
        from = to;
      } else if (ending == Ending.SKIPPED && !(callers.hasWrites() && next.part.ends())) {
        from = 0;
      } else if (ending == Ending.OLDER_LEADER) {
        callers.refuse(UPGRADE);
        return;
      } else {
        giveUp(next, ending);
        return;
      }
    }
  }

  private Ending replicate(PendingProposal next, ByteString payload, long timeoutNanos) {
    long startNanos = System.nanoTime();
    long skipsSeen = skips.get();
    while (true) {
      // The term is read first: all entries of earlier terms have been applied or skipped by then.
      long term = state.term();
      long skipsNow = skips.get();
      if (next.isSettled()) {
        return Ending.APPLIED;
      } else if (skipsNow != skipsSeen && next.mayBeInLog()) {
        return Ending.SKIPPED;
      }
      skipsSeen = skipsNow;
      next.reach(term);
      if (next.hasMetOlderLeader()) {
        olderLeaderTerm = term;
        return Ending.OLDER_LEADER;
      }
      RaftPeer leader = raft.leader();
      if (System.nanoTime() - startNanos > timeoutNanos
          || (leader == null && hasWaitedLongEnough())) {
        return Ending.TIMED_OUT;
      }
      if (leader != null
          && next.wantsAttempt()
          && term == raft.division().getInfo().getCurrentTerm()) {
        Proposal proposal =
            Proposal.of(term, id, next.sequence, next.part, raft.self().toString(), payload);
        next.attempted(raft.propose(leader, proposal.encode()));
      }
      if (!next.isSettled()) {
        LockSupport.parkNanos(this, POLL_NANOS);
      }
    }
  }

  /**
   * Is called several times a second, so that even an idle node knows how long it has had no
   * leader.
   */
  public void tick() {
    if (raft.leader() != null) {
      leaderSeenNanos = System.nanoTime();
    }
  }

  private boolean hasWaitedLongEnough() {
    return isCutOff || System.nanoTime() - leaderSeenNanos > requestTimeout.toNanos();
  }

  private void giveUp(PendingProposal failed, Ending ending) {
    isCutOff = ending == Ending.TIMED_OUT;
    String why =
        "the node "
            + raft.self()
            + (isCutOff
                ? " cannot reach a majority of its cluster"
                : " fell far behind its cluster");
    List<ProposalWaiters> behind;
    synchronized (this) {
      behind = List.copyOf(queue);
      queue.clear();
    }
    if (failed.part.ends() && failed.mayBeInLog()) {
      failed.callers.leaveInDoubt(why);
    } else {
      failed.callers.refuse(why);
    }
    behind.forEach(callers -> callers.refuse(why));
  }

  /**
   * Is called with each applied entry and its outcomes, and answers the callers of this node's own.
   */
  void applied(Proposal proposal, @Nullable Payload outcomes) {
    PendingProposal own = inFlight;
    if (own == null
        || proposal.proposer() != id
        || proposal.sequence() != own.sequence
        || !own.settle()) {
      return;
    }
    wake();
    if (outcomes != null) {
      own.callers.answer(outcomes, state.tree());
    } else if (own.part.ends()) {
      own.callers.refuse("the cluster took too long over the parts of a large write");
    }
  }

  /** Notes that entries are about to be skipped for a snapshot. */
  void skipping() {
    skips.incrementAndGet();
  }

  void wake() {
    LockSupport.unpark(thread);
  }

  /** Refuses further callers, and waits until those in the queue have their answers. */
  @Override
  public void close() {
    synchronized (this) {
      isClosed = true;
    }
    wake();
    Threads.join(thread);
  }
}
