package dev.loam.internal.machine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Deadline;
import dev.loam.internal.storage.tree.Draft;
import dev.loam.internal.storage.tree.Items;
import dev.loam.internal.storage.tree.Member;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.storage.tree.Prefetch;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The tree as one command sees it: at one time, without what has expired, within its access. */
public final class Context {
  private static final int HEAP_BYTES_PER_NODE = 80;
  private static final int LARGE_SCALAR_BYTES = 256 << 10;
  private static final int SMALL_ITEM_BYTES = 16 << 10;

  /** The author of what the store does by itself. */
  public static final byte[] NOBODY = {};

  final Draft draft;
  private final long nowMillis;
  private final @Nullable Editor editor;
  final @Nullable ReadObserver observer;

  /** Null in a command that only reads. */
  final @Nullable WriteMemory writeMemory;

  /**
   * The machine that {@link #endCommit} hands commits to. It is null inside a command whose changes
   * a refusal may still undo.
   */
  @Nullable Machine machine;

  RulesVersion rules = RulesVersion.CURRENT;

  /**
   * False if the store takes no writes just now, as on a full disk. Reads must go on regardless.
   */
  boolean canSweep = true;

  private boolean entersLists = true;
  private @Nullable PendingReads pendingReads;

  /** In UTF-8. It is null where changes leave no history: in a trial, and by the rules of 0.1.0. */
  byte @Nullable [] author;

  private boolean hasToken;
  private long tokenExpiresMillis = Node.NEVER;

  /** The creation of the caller's token, if that is a limited one. It sees no earlier history. */
  long firstVisibleRevision;

  long firstVisibleMillis = Long.MIN_VALUE;

  private Access access = Access.FULL;
  private long roomBytes = Long.MAX_VALUE;
  private long heldBytes;
  private long walkBytesLeft = Long.MAX_VALUE;
  @Nullable MemoryMeter meter;
  private @Nullable List<Renewal> renewals;
  private long earliestDeadlineRead = Node.NEVER;

  private Context(Draft draft, long nowMillis, boolean mayWrite, @Nullable ReadObserver observer) {
    this.draft = draft;
    this.nowMillis = nowMillis;
    this.observer = observer;
    this.writeMemory = mayWrite ? new WriteMemory(this) : null;
    this.editor = mayWrite ? new Editor(this) : null;
  }

  /** Returns a context in which nothing can be changed. */
  public static Context reading(Tree tree, long nowMillis) {
    return new Context(new Draft(tree), nowMillis, false, null);
  }

  /** Returns a context that reads another draft, with the access and the limits of this one. */
  Context reading(Draft other) {
    Context context = new Context(other, nowMillis, false, null);
    context.access = access;
    context.entersLists = entersLists;
    context.canSweep = false;
    context.roomBytes = roomBytes;
    context.meter = writeMemory == null ? meter : null;
    context.firstVisibleRevision = firstVisibleRevision;
    context.firstVisibleMillis = firstVisibleMillis;
    return context;
  }

  /** Names the commit's author, unless it has begun or a token has named one. */
  public void suggestAuthor(byte[] name) {
    boolean leavesHistory = editor != null && observer == null && rules != RulesVersion.V1;
    if (leavesHistory && !hasToken && edit().changes.isEmpty()) {
      author = name;
      draft.setAuthor(name);
    }
  }

  /** Notes the token that the command runs under. Only the first one names the author. */
  public void presentToken(byte[] name, Access granted, LiveNode record) {
    suggestAuthor(name);
    if (!hasToken && !granted.equals(Access.FULL)) {
      firstVisibleRevision = record.revision();
      firstVisibleMillis = record.modifiedMillis();
    }
    hasToken = true;
    tokenExpiresMillis = Math.min(tokenExpiresMillis, record.expiresMillis());
  }

  /** Returns for how long the caller's token is still valid, or 0 if it never expires. */
  public long tokenTtlMillis() {
    return tokenExpiresMillis == Node.NEVER ? 0 : tokenExpiresMillis - nowMillis;
  }

  public String author() {
    return author == null ? "" : new String(author, UTF_8);
  }

  /** Returns the oldest revision of the history that the caller may see. */
  public long firstVisibleRevision() {
    return firstVisibleRevision;
  }

  /** The reads of idle nodes that this process has answered, and has yet to store. */
  public interface PendingReads {
    /** Returns when the key was last read, or 0 if no read of it is waiting. */
    long lastReadMillis(Key key);
  }

  /** Makes {@link #renewed} count these reads, and returns this context. */
  public Context with(PendingReads reads) {
    pendingReads = reads;
    return this;
  }

  /** Makes {@link #settled} ask for no sweep, because none can be stored. */
  public void forgoSweep() {
    canSweep = false;
  }

  /** Makes a list stop every key, as it does in Apocrypha. */
  public void stopAtLists() {
    entersLists = false;
  }

  /** Returns a context that adds to the draft's current commit. */
  static Context writing(Draft draft, long nowMillis, @Nullable ReadObserver observer) {
    return new Context(draft, nowMillis, true, observer);
  }

  public long nowMillis() {
    return nowMillis;
  }

  /** Returns the store's revision, which is this commit's own once it has changed something. */
  public long revision() {
    return draft.revision();
  }

  /** Returns the rules that the command must follow. They are old ones for an old log entry. */
  public RulesVersion rules() {
    return rules;
  }

  public Access access() {
    return access;
  }

  /**
   * Returns whether this is a transaction's trial run, whose reads become conditions of its commit.
   */
  public boolean isTrialRun() {
    return observer != null;
  }

  /**
   * Returns the keys on which a transaction's results so far depend; none outside its trial run.
   */
  public Set<Key> dependencies() {
    return observer == null ? Set.of() : observer.dependencies();
  }

  /** In a transaction's trial run, returns whether it has left all at and beneath a key alone. */
  public boolean isAsInSnapshot(Key key) {
    return enteredList(key) == null && requireNonNull(observer).isAsInSnapshot(key);
  }

  /** In a transaction's trial run, makes its commit depend on a check of the snapshot's answer. */
  public void dependOnAnswer(Command<Void> check) {
    requireNonNull(observer).require(check);
  }

  /** Returns the way to change the tree. Only a command that says it writes may ask. */
  public Editor edit() {
    if (editor == null) {
      throw new IllegalStateException("a command that only reads has tried to write");
    }
    return editor;
  }

  /**
   * Makes what was changed so far a commit of its own, which becomes durable together with the
   * rest. A command that has done this must refuse nothing afterwards, and the limits on one commit
   * hold for all of its commits together. It is refused inside a transaction or a batch.
   */
  public void endCommit() {
    if (machine == null) {
      throw LoamException.invalid("a series of commits cannot be part of one commit");
    }
    meter = null; // A meter's refusal would have to undo the earlier commits too.
    machine.endCommit(this);
  }

  /**
   * Notes that the commit is made on condition of a key's revision or value. What it then puts at
   * or beneath the key keeps its deadlines, unless the put or a policy gives a lifetime.
   */
  public void dependOn(Key key) {
    if (editor != null && rules != RulesVersion.V1) {
      editor.dependOn(key);
    }
  }

  /** Returns whether the commit {@linkplain #dependOn depends on} the key or an ancestor. */
  public boolean dependsOn(Key key) {
    return editor != null && editor.keptDeadlines != null && editor.keptDeadlines.cover(key);
  }

  /** Runs a command with no more access than both the present and the given one. */
  public <R, E extends Exception> R within(Access limit, Work<R, E> work) throws E {
    Access before = access;
    access = before.and(limit);
    try {
      return work.run();
    } finally {
      access = before;
    }
  }

  /** Some work in a context. */
  public interface Work<R, E extends Exception> {
    R run() throws E;
  }

  /**
   * Prefetches the keys of the next steps. Call it before each of many steps. It changes nothing.
   */
  public <T> void prefetch(List<T> steps, int next, Function<T, @Nullable Key> keyOf) {
    Prefetch.ahead(draft, steps, next, keyOf);
  }

  /** Makes a read throw {@link ReadPostponedException} once it has walked about this many bytes. */
  public void limitWalk(long bytes) {
    if (editor == null) {
      walkBytesLeft = bytes;
    }
  }

  /** Has a meter told of the memory that the command needs. A read tells only large amounts. */
  public void meter(MemoryMeter newMeter) {
    meter = newMeter;
  }

  /**
   * Makes {@link #hold} refuse once the results so far take about this much heap, and limits a
   * write's {@link WriteMemory} in proportion. An entry of 0.1.0 has only the first limit.
   */
  public void limitMemory(long resultBytes) {
    roomBytes = Math.min(roomBytes, resultBytes);
    if (writeMemory != null && rules != RulesVersion.V1) {
      writeMemory.limitTo(WriteMemory.limitFor(resultBytes));
    }
  }

  /** Counts bytes that a command collects as it walks the tree. It may refuse them. */
  public void collect(long bytes) {
    if (writeMemory != null) {
      writeMemory.take(bytes * WriteMemory.COPIES);
    } else if (meter != null) {
      require(0, bytes);
      heldBytes += bytes;
    }
  }

  /** Counts bytes that a write adds to the memtable without loading or logging them. */
  void countCopy(long bytes) {
    requireNonNull(writeMemory).takeForCopy(bytes);
  }

  /** Returns whether a write can store so many more bytes within its limit. */
  public boolean canStore(long bytes) {
    return writeMemory == null
        || bytes <= LARGE_SCALAR_BYTES
        || writeMemory.allows(bytes * WriteMemory.COPIES);
  }

  /** Returns a list's item, and refuses if that takes more memory than the command may have. */
  Value load(Member item) {
    if (isLimited()) {
      require(item.length(), 0);
      if (item.length() > SMALL_ITEM_BYTES) {
        require(item.length(), Items.valueCount(item) * HEAP_BYTES_PER_NODE);
      }
    }
    return Items.value(item);
  }

  boolean isLimited() {
    return roomBytes != Long.MAX_VALUE;
  }

  /** Refuses unless there is memory to load so many stored bytes, and for so much heap besides. */
  void require(long storedBytes, long heapBytes) {
    if (writeMemory != null) {
      writeMemory.require(storedBytes * WriteMemory.COPIES + heapBytes);
    } else if (meter != null && heldBytes + storedBytes + heapBytes > LARGE_SCALAR_BYTES) {
      // What a read gives is held once more as it is sent.
      meter.require(2 * (heldBytes + storedBytes + heapBytes));
    }
  }

  /** Returns the heap that further results may take. */
  public long roomBytes() {
    return roomBytes;
  }

  /** Counts a value that stays in memory until the command is answered, and returns it. */
  public Value hold(Value value) {
    if (isLimited()) {
      holdBytes(heapBytes(value));
    }
    return value;
  }

  /** Returns roughly the heap that a value takes, with some room for sending it. */
  public static long heapBytes(@Nullable Value value) {
    return value == null
        ? 0
        : Packed.size(value) * 3L / 2 + Packed.valueCount(value) * HEAP_BYTES_PER_NODE;
  }

  void holdBytes(long heapBytes) {
    if (!isLimited()) {
      return;
    } else if (heapBytes > roomBytes) {
      throw rules == RulesVersion.V1 ? exceededV1Bound() : Limits.exceededReplyMemory();
    }
    require(0, heapBytes);
    if (writeMemory != null) {
      writeMemory.usedBytes += heapBytes;
    }
    heldBytes += heapBytes;
    roomBytes -= heapBytes;
  }

  /** Returns the refusal in the words of 0.1.0. Receipts store them, so a replay needs the same. */
  private static LoamException exceededV1Bound() {
    return Limits.exceeded(
        "the data",
        "what the server's heap allows at once; export it, or read or write it in parts");
  }

  /** Returns the node, and renews it and its ancestors if they are idle ones. It may fade. */
  public @Nullable LiveNode read(Key key) {
    LiveNode node = inspect(key);
    if (node != null && node.involvesDeadline()) {
      renewOnTheWayTo(key);
      // A command that may write the value back sees it without fading.
      return editor == null && mayFade(key, node) ? node.fading(key, trail(key)) : node;
    }
    return node;
  }

  /** Returns the node without fading, and renews nothing. */
  public @Nullable LiveNode inspect(Key key) {
    if (observer != null) {
      access.checkRead(key);
      observer.read(requireNonNullElse(enteredList(key), key));
    }
    return find(key);
  }

  /** Returns whether there is a node. A transaction does not depend on what it holds. */
  public boolean exists(Key key) {
    access.checkRead(key);
    Key list = observer == null ? null : enteredList(key);
    if (list != null) {
      inspect(list);
    } else if (observer != null) {
      observer.tested(key);
    }
    return find(key) != null;
  }

  /**
   * Returns the node after sweeping what has expired beneath it, since only then does its revision
   * account for those expiries. Where no sweep can be stored, the node has its last revision, which
   * no condition accepts any more.
   */
  public @Nullable LiveNode settled(Key key) {
    LiveNode node = inspect(key);
    if (node == null || !canSweep || !node.hasExpiredBeneath()) {
      return node;
    }
    if (editor == null) {
      throw new ReadPostponedException(ReadPostponedException.Need.SWEEP);
    }
    Sweep.expired(this, key, Long.MAX_VALUE);
    return find(key);
  }

  /** Returns the key's node with a deadline that counts the reads which are yet to be stored. */
  public LiveNode renewed(Key key, LiveNode node) {
    if (pendingReads == null || node.expiresMillis() == Node.NEVER) {
      return node;
    }
    long expiresMillis = Node.NEVER;
    @Nullable Node[] trail = trail(key);
    for (int level = 1; level < trail.length; level++) {
      Deadline deadline = requireNonNull(trail[level]).deadline;
      if (deadline != null) {
        long readMillis = lastReadMillis(key.prefix(level), pendingReads);
        expiresMillis = Math.min(expiresMillis, deadline.visitedAt(readMillis).deadlineMillis());
      }
    }
    return node.expiringAt(expiresMillis);
  }

  private long lastReadMillis(Key key, PendingReads earlier) {
    long millis = earlier.lastReadMillis(key);
    for (int i = 0; renewals != null && i < renewals.size(); i++) {
      if (renewals.get(i).key().equals(key)) {
        return Math.max(millis, nowMillis);
      }
    }
    return millis;
  }

  /** Returns the key of the scalar or list that stands on the way to a key, if one does. */
  public @Nullable Key obstacle(Key key) {
    access.checkRead(key);
    @Nullable Node[] trail = draft.trail(key);
    for (int level = 1; level < key.size(); level++) {
      Node node = trail[level];
      if (node == null || node.deadlineMillis() <= nowMillis) {
        return null;
      } else if (node.type != Value.Type.OBJECT) {
        // To a limited token, what lies above its subtree is not there.
        return level < access.scope().size() && !Packed.isSystem(key) ? null : key.prefix(level);
      }
    }
    return null;
  }

  /**
   * Returns the key of the first list on the way to a key, if the next name is an index into it.
   * See {@link ItemPath}.
   */
  public @Nullable Key enteredList(Key key) {
    @Nullable Node[] trail = draft.trail(key);
    for (int level = 1; level < key.size() && trail[key.size()] == null; level++) {
      Node node = trail[level];
      if (node == null || node.deadlineMillis() <= nowMillis) {
        return null;
      } else if (node.type == Value.Type.LIST) {
        boolean mayEnter =
            entersLists
                && rules != RulesVersion.V1
                && !Packed.isSystem(key)
                && level >= access.scope().size();
        return mayEnter && ItemPath.index(Packed.name(key, level)) != ItemPath.NO_INDEX
            ? key.prefix(level)
            : null;
      }
    }
    return null;
  }

  /** Returns what {@link Draft#trail} does, continued through any lists. */
  @Nullable Node[] trail(Key key) {
    Key list = enteredList(key);
    return list == null ? draft.trail(key) : ItemPath.trail(this, key, list.size());
  }

  /** Renews an idle node that a walk has come upon, as if it had been read by its own key. */
  public void renew(Key key, LiveNode node) {
    Deadline deadline = node.deadline();
    if (deadline != null && deadline.isIdle()) {
      noteRenewal(key, deadline);
    }
  }

  /** Returns the idle nodes that were read since the last call. */
  public List<Renewal> takeRenewals() {
    List<Renewal> taken = renewals;
    renewals = null;
    return taken == null ? List.of() : taken;
  }

  /** Returns the first time at which some user's data that was looked at may have expired. */
  public long earliestDeadlineRead() {
    return earliestDeadlineRead;
  }

  /** Looks a key up without telling the observer. */
  @Nullable LiveNode find(Key key) {
    access.checkRead(key);
    @Nullable Node[] trail = trail(key);
    Node node = trail[key.size()];
    if (node == null) {
      return null;
    }
    long expiresMillis = Node.NEVER;
    long arrivedRevision = 0;
    for (Node step : trail) {
      expiresMillis = Math.min(expiresMillis, requireNonNull(step).deadlineMillis());
      if (step instanceof Branch branch) {
        arrivedRevision = Math.max(arrivedRevision, branch.arrivedRevision);
      }
    }
    if (!Packed.isSystem(key)) {
      long beneath =
          node instanceof Branch branch && branch.expiringBeneath > 0 ? node.dueMillis : Node.NEVER;
      earliestDeadlineRead = Math.min(earliestDeadlineRead, Math.min(expiresMillis, beneath));
    }
    return LiveNode.ifVisible(this, node, expiresMillis, arrivedRevision, null);
  }

  /** Postpones a read that must be brief, since what follows may take any time. */
  void requireTime() {
    if (walkBytesLeft < Long.MAX_VALUE / 2) {
      throw new ReadPostponedException(ReadPostponedException.Need.TIME);
    }
  }

  /** Counts bytes that a walk is about to read. */
  void spend(long bytes) {
    walkBytesLeft -= bytes;
    if (walkBytesLeft < 0) {
      throw new ReadPostponedException(ReadPostponedException.Need.TIME);
    } else if (bytes > LARGE_SCALAR_BYTES) {
      require(bytes, 0);
    }
  }

  private boolean mayFade(Key key, LiveNode node) {
    for (Node step : trail(key)) {
      Deadline deadline = requireNonNull(step).deadline;
      if (deadline != null && deadline.kind() == Deadline.Kind.FADING) {
        return true;
      }
    }
    return node.type() == Value.Type.OBJECT;
  }

  private void renewOnTheWayTo(Key key) {
    @Nullable Node[] trail = trail(key);
    for (int level = 1; level < trail.length; level++) {
      Deadline deadline = requireNonNull(trail[level]).deadline;
      if (deadline != null && deadline.isIdle()) {
        noteRenewal(key.prefix(level), deadline);
      }
    }
  }

  private void noteRenewal(Key key, Deadline deadline) {
    long gainMillis = nowMillis + deadline.spanMillis() - deadline.deadlineMillis();
    if (gainMillis > 0 || (gainMillis < 0 && rules == RulesVersion.V1)) {
      if (renewals == null) {
        renewals = new ArrayList<>(2);
      }
      renewals.add(new Renewal(key, nowMillis, deadline));
    }
  }
}
