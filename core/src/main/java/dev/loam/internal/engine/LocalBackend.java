package dev.loam.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.backend.Bugs;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.backend.Session;
import dev.loam.internal.commands.history.RetentionCommands;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.IndexBuilds;
import dev.loam.internal.machine.Policies;
import dev.loam.internal.machine.ReadPostponedException;
import dev.loam.internal.machine.Renewal;
import dev.loam.internal.machine.TransactionDraft;
import dev.loam.internal.storage.checkpoint.Checkpoints;
import dev.loam.internal.storage.history.Floor;
import dev.loam.internal.storage.layer.Memtable;
import dev.loam.internal.storage.tree.Draft;
import dev.loam.internal.storage.tree.Past;
import dev.loam.internal.storage.tree.Prefetch;
import dev.loam.internal.storage.tree.StickyScalars;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.Packed;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Runs reads on the current tree and hands writes to the source of commits. */
public final class LocalBackend implements Backend {
  private static final long NOT_SWEPT = Long.MIN_VALUE;

  private final CommitSource source;
  private final InstantSource clock;
  private final RenewalBuffer renewals;
  private volatile @Nullable MaintenanceThread maintenance;
  private @Nullable ThrottledCompaction throttledCompaction;

  /** Makes a backend that runs no thread until it is {@linkplain #kept kept} or followed. */
  public LocalBackend(CommitSource source, InstantSource clock) {
    this.source = source;
    this.clock = clock;
    this.renewals = new RenewalBuffer(source, clock);
  }

  /** Starts the thread that stores renewals, sweeps and wakes feeds, and returns this backend. */
  public synchronized LocalBackend kept() {
    if (maintenance == null) {
      maintenance = new MaintenanceThread(this, source, clock, renewals);
    }
    return this;
  }

  @Override
  public <R> R execute(Command<R> command) {
    Tree known =
        command instanceof Reads.Get && !renewals.areWaiting() ? source.currentNow() : null;
    Value scalar = known == null ? null : StickyScalars.find(known, ((Reads.Get) command).key());
    if (scalar == null) {
      return run(command);
    }
    @SuppressWarnings("unchecked") // That is the type of a get's result.
    R result = (R) Optional.of(scalar);
    return result;
  }

  private <R> R run(Command<R> command) {
    long now = storeDueRenewals();
    if (command.writes()) {
      queueRenewalsForEviction();
      return command.indexedKeys().isEmpty()
          ? source.commit(command)
          : new IndexBuilder(source).commit(command);
    }
    Context context = reading(source.current(), now);
    while (true) {
      try {
        R result = command.run(context);
        renew(context.takeRenewals());
        return result;
      } catch (ReadPostponedException postponed) {
        if (postponed.need() != ReadPostponedException.Need.SWEEP) {
          throw postponed;
        }
        context = readingAfterSweep();
      }
    }
  }

  private Context reading(Tree tree, long nowMillis) {
    return Context.reading(tree, nowMillis).with(renewals);
  }

  private Context readingAfterSweep() {
    long sweptAt = sweepAllIfWritable();
    return readingAfterSweep(source.current(), sweptAt);
  }

  private Context readingAfterSweep(Tree tree, long sweptAt) {
    if (sweptAt != NOT_SWEPT) {
      return reading(tree, sweptAt);
    }
    Context context = reading(tree, clock.millis());
    context.forgoSweep();
    return context;
  }

  @Override
  public void print(Command<Value> command, OutputStream out) throws IOException {
    if (command.writes()) {
      out.write(Packed.bytes(execute(command)));
      return;
    }
    long now = storeDueRenewals();
    Context context = reading(source.current(), now);
    while (true) {
      InitialBuffer held = new InitialBuffer(this, context, out);
      try {
        command.print(context, held);
        held.release();
        return;
      } catch (ReadPostponedException postponed) {
        if (postponed.need() != ReadPostponedException.Need.SWEEP) {
          throw postponed;
        } else if (held.hasReleased) {
          throw new LoamException(
              LoamException.Kind.UNAVAILABLE,
              "data expired while the reply was printed; ask again");
        }
        context = readingAfterSweep();
      }
    }
  }

  @Override
  public <R> void submit(Command<R> command, Reply<? super R> reply) {
    submitFrom(null, command, reply);
  }

  @Override
  public <R> void submit(Command<R> command, Reply<? super R> reply, Executor loop) {
    submitFrom(loop, command, reply);
  }

  private <R> void submitFrom(@Nullable Executor loop, Command<R> command, Reply<? super R> reply) {
    Tree tree;
    try {
      if (command.writes()) {
        queueRenewalsForEviction();
        if (command.indexedKeys().isEmpty()) {
          source.commit(command, reply, loop);
        } else {
          new IndexBuilder(source).commit(command, reply);
        }
        return;
      }
      tree = source.currentNow();
    } catch (LoamException e) {
      reply.complete(null, e);
      return;
    }
    if (tree == null) {
      source.whenCurrent(current -> read(command, current, clock.millis(), reply), reply);
    } else {
      read(command, tree, clock.millis(), reply);
    }
  }

  @Override
  public void prefetch(List<Command<?>> reads) {
    try {
      if (reads.size() >= Prefetch.FEWEST_KEYS) {
        Prefetch.keys(new Draft(source.known()), reads, Command::likelyKey);
      }
    } catch (LoamException unusable) {
      // The reads themselves will meet this, and report it.
    }
  }

  @Override
  public @Nullable Value[] stickyScalars(Key[] keys, int count) {
    try {
      Tree tree = source.currentNow();
      return tree == null ? new Value[0] : StickyScalars.findAll(tree, keys, count);
    } catch (LoamException unusable) {
      return new Value[0]; // The commands will meet this, and report it.
    }
  }

  /** Runs a read on a tree, and never waits. It also serves reads that are allowed to be stale. */
  public <R> void read(Command<R> command, Tree tree, long nowMillis, Reply<? super R> reply) {
    read(command, reading(tree, nowMillis), reply);
  }

  private <R> void read(Command<R> command, Context context, Reply<? super R> reply) {
    R result;
    try {
      result = command.run(context);
    } catch (RuntimeException | Error e) {
      if (e instanceof ReadPostponedException postponed
          && postponed.need() == ReadPostponedException.Need.SWEEP) {
        sweepAndRead(command, reply);
      } else {
        reply.complete(null, Bugs.asException(e));
      }
      return;
    }
    List<Renewal> read = context.takeRenewals();
    Lifetimes.Renew urgent = addRenewals(read);
    if (urgent == null) {
      reply.complete(result, null);
    } else {
      source.commit(
          urgent,
          (ignored, failure) -> {
            if (failure != null) {
              renewals.putBack(urgent);
            }
            reply.complete(result, null);
          });
    }
  }

  private <R> void sweepAndRead(Command<R> command, Reply<? super R> reply) {
    source.commit(
        new Lifetimes.SweepExpired(),
        (sweptAt, failure) -> {
          if (failure == null && requireNonNull(sweptAt).isEmpty()) {
            sweepAndRead(command, reply);
          } else {
            long at = failure == null ? requireNonNull(sweptAt).orElseThrow() : NOT_SWEPT;
            source.whenCurrent(tree -> read(command, readingAfterSweep(tree, at), reply), reply);
          }
        });
  }

  @Override
  public Session begin(Session.Mode mode) {
    Closeable transactionLock = null;
    try {
      transactionLock = mode == Session.Mode.EXCLUSIVE ? source.takeTurn() : null;
      long now = storeDueRenewals();
      Tree tree = source.current();
      while (tree.dueMillis() <= now) {
        long sweptAt = sweepAllIfWritable();
        tree = source.current();
        if (sweptAt == NOT_SWEPT) {
          break;
        }
        now = sweptAt;
      }
      return new LocalSession(this, new TransactionDraft(tree, now), transactionLock);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new LoamException(
          LoamException.Kind.BUSY, "interrupted while waiting for another transaction to end", e);
    } catch (RuntimeException e) {
      LocalSession.endTurn(transactionLock);
      throw e;
    }
  }

  @Override
  public Feed follow(Interest interest, long afterRevision) {
    Feed feed = kept().feed(interest, afterRevision);
    requireNonNull(maintenance).wake();
    return feed;
  }

  /** Like {@link #follow}, but it starts no thread, so only polling finds others' commits. */
  public Feed feed(Interest interest, long afterRevision) {
    return new LocalFeed(source, interest, afterRevision, clock);
  }

  /** Returns the oldest revision at which the whole tree can be read. */
  public long oldestRevision() {
    Floor floor = new Past(source.known(), 0).floors;
    return Math.min(floor.oldestReadable(), source.known().revision());
  }

  /** See {@link CommitSource#timeCommits}. The store must exist. */
  public void timeCommits(LongConsumer listener) {
    source.timeCommits(listener);
  }

  @Override
  public void compact() {
    source.migrate();
    // The sweep runs even with nothing due. In a backup it is the first write, which makes the
    // revisions jump, and after compaction the store could no longer be recognized as a backup.
    sweepAll();
    source.commit(new RetentionCommands.CutAllHistory());
    for (Command<?> command : RetentionReview.emptyTrash(source.current())) {
      source.commit(command);
    }
    source.compact();
  }

  @Override
  public void forget(Command<Boolean> forgetting) {
    boolean hasLimitedToken = execute(forgetting);
    // Even a key with no history is rewritten, since an earlier call may have ended half-way.
    source.migrate();
    if (hasLimitedToken) {
      throttledCompaction().await();
    } else {
      source.compact();
    }
  }

  private synchronized ThrottledCompaction throttledCompaction() {
    if (throttledCompaction == null) {
      throttledCompaction = new ThrottledCompaction(source::compact);
    }
    return throttledCompaction;
  }

  @Override
  public String check() {
    return source.check();
  }

  @Override
  public void backup(OutputStream out) throws IOException {
    storeRenewals();
    if (source.current().dueMillis() <= clock.millis()) {
      sweepAllIfWritable();
    }
    Checkpoints.backUp(source.current(), out);
  }

  @Override
  public List<Memtable> memtables() {
    return source.known().memtables();
  }

  @Override
  public void close() {
    MaintenanceThread running = maintenance;
    if (running != null) {
      running.stop();
    }
    source.history().closeFeeds();
    try {
      storeRenewals();
    } finally {
      source.close();
    }
  }

  /**
   * Does one round of maintenance (renewals, a sweep and the source's tick), and returns whether
   * there is more to do at once.
   */
  public boolean runMaintenance() {
    long now = storeDueRenewals();
    boolean isDue = source.known().dueMillis() <= now && source.shouldSweep();
    boolean hasMoreToSweep = isDue && source.commit(new Lifetimes.SweepExpired()).isEmpty();
    source.tick();
    return resumeIndexBuild() || hasMoreToSweep;
  }

  /** Takes a step of a build, whose own caller may have died. Returns whether there was one. */
  private boolean resumeIndexBuild() {
    Key key = IndexBuilds.anyUnfinished(source.known(), clock.millis());
    if (key == null || !source.shouldSweep()) {
      return false;
    }
    source.commit(new IndexBuilds.Step(key));
    return true;
  }

  /** Takes the renewals of one read, and returns those that must be stored before it answers. */
  private Lifetimes.@Nullable Renew addRenewals(List<Renewal> read) {
    if (read.isEmpty()) {
      return null;
    }
    Lifetimes.Renew urgent = renewals.add(read);
    MaintenanceThread running = maintenance;
    if (running != null) {
      running.noteRenewals();
    }
    return urgent;
  }

  void renew(List<Renewal> read) {
    Lifetimes.Renew urgent = addRenewals(read);
    if (urgent != null) {
      migrateIfWritable();
      renewals.store(urgent);
    }
  }

  /**
   * Reads leave a store of format 1 as it is, until that would let a node expire that is in use.
   */
  private void migrateIfWritable() {
    try {
      source.migrate();
    } catch (LoamException unwritable) {
      // The renewal then fails too, and waits for a later try.
    }
  }

  /**
   * A write may evict by deadline, so the renewals of recent reads are committed before it, and
   * share its sync.
   */
  private void queueRenewalsForEviction() {
    if (renewals.areWaiting() && Policies.exist(source.known())) {
      renewals.startStoring();
    }
  }

  /** Stores the renewals if they have waited long enough, and returns the time. */
  private long storeDueRenewals() {
    long now = clock.millis();
    renewals.storeIfDue(now);
    return now;
  }

  /** Stores the reads of idle nodes that are waiting. */
  public void storeRenewals() {
    renewals.storeAll();
  }

  /** Like {@link #sweepAll}, but gives {@link #NOT_SWEPT} if the store takes no writes just now. */
  private long sweepAllIfWritable() {
    try {
      return sweepAll();
    } catch (LoamException unwritable) {
      return NOT_SWEPT;
    }
  }

  /** Sweeps until nothing has expired, and returns the time at which that was so. */
  private long sweepAll() {
    storeRenewals();
    Optional<Long> sweptAt = Optional.empty();
    while (sweptAt.isEmpty()) {
      sweptAt = source.commit(new Lifetimes.SweepExpired());
    }
    return sweptAt.get();
  }
}
