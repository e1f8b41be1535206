package dev.loam.internal.storage.tree;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Applies a change that passes an {@link Index}, and keeps the entries true. It compares a member's
 * entries before and after the change, so it needs to know nothing of what the change does. The log
 * holds no entries, since a replay comes to the same.
 */
final class IndexWriter {
  /** Roughly what an entry takes in the memtable, beyond its name. */
  private static final int BYTES_PER_ENTRY = 32;

  private final Draft draft;
  private final Rewriter rewriter;
  private final RecordWriter records;
  private final Change change;
  private final Encoder scratch;
  private long entriesLeft;

  /** A member that the change may alter, with the entries that it had in each index. */
  private static final class Touched {
    final int level;
    final Branch collection;
    final byte[] name;

    /** Empty if the member was not there. */
    List<@Nullable List<Member>> entries = List.of();

    boolean isToBeErased;
    boolean mayBeStored;

    Touched(int level, Branch collection, byte[] name) {
      this.level = level;
      this.collection = collection;
      this.name = name;
    }
  }

  IndexWriter(Draft draft, Rewriter rewriter, Change change) {
    this.draft = draft;
    this.rewriter = rewriter;
    this.records = rewriter.records;
    this.change = change;
    this.scratch = rewriter.entryScratch();
  }

  /** Applies the change. If it is refused, the caller must go back to a savepoint. */
  Change apply() {
    @Nullable Node[] trail = draft.trail(change.key());
    List<Touched> touched = touched(trail);
    Change applied = draft.rewrite(trail, change);
    for (int i = 0; i < touched.size(); i++) {
      refile(touched.get(i), change.kind() == Change.Kind.PUT ? trail : draft.trail(change.key()));
    }
    return applied;
  }

  private List<Touched> touched(@Nullable Node[] trail) {
    Key key = change.key();
    List<Touched> touched = new ArrayList<>(1);
    for (int level = 0; level < trail.length; level++) {
      if (trail[level] instanceof Branch collection && collection.isIndexed()) {
        if (level < key.size()) {
          touched.add(note(trail, level, Packed.name(key, level), trail[level + 1]));
        } else if (change.kind().changesItems()) {
          for (byte[] name : changedItems(collection)) {
            touched.add(note(trail, level, name, draft.find(collection, name)));
          }
        }
      }
    }
    return touched;
  }

  private List<byte[]> changedItems(Branch list) {
    if (change.kind() != Change.Kind.APPEND && change.kind() != Change.Kind.PREPEND) {
      return List.of(Items.name(change.index()));
    }
    int count = Packed.children(change.value()).length;
    long first = change.kind() == Change.Kind.APPEND ? list.tail : list.head - count;
    List<byte[]> names = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      names.add(Items.name(first + i));
    }
    return names;
  }

  private Touched note(@Nullable Node[] trail, int level, byte[] name, @Nullable Member member) {
    Branch collection = (Branch) requireNonNull(trail[level]);
    Touched touched = new Touched(level, collection, name);
    FieldReader reader = readerOf(collection, member);
    if (reader != null) {
      touched.entries = new ArrayList<>(2);
      for (Index index : collection.indexes()) {
        touched.entries.add(index.entriesOf(reader, scratch));
      }
    }
    // What is moved away may be given a lifetime there.
    touched.isToBeErased =
        likelyEnd(trail, level, member) != Node.NEVER || change.kind() == Change.Kind.MOVE_OUT;
    touched.mayBeStored = records.mayBeStored(member instanceof Node node ? node : collection);
    return touched;
  }

  private @Nullable FieldReader readerOf(Branch collection, @Nullable Member member) {
    FieldReader reader = member == null ? null : new FieldReader(draft, collection);
    return reader != null && reader.turnTo(member) ? reader : null;
  }

  /** Returns roughly when a member's entries will have to be erased, if ever. */
  private static long likelyEnd(@Nullable Node[] trail, int level, @Nullable Member member) {
    long end = Node.NEVER;
    for (int above = 0; above <= level && trail[above] != null; above++) {
      end = Records.endBeneath(requireNonNull(trail[above]), end);
    }
    return member instanceof Node node && node.expiringCount() > 0
        ? Math.min(end, Math.max(node.dueMillis, node.deadline == null ? 0 : node.deadlineMillis()))
        : end;
  }

  /** The collection may have gone with its last member, whose entries must be erased even so. */
  private void refile(Touched touched, @Nullable Node[] trail) {
    Member member = null;
    if (trail[touched.level] instanceof Branch now) {
      member =
          touched.level + 1 < trail.length
              ? trail[touched.level + 1]
              : draft.find(now, touched.name);
    }
    long end = likelyEnd(trail, touched.level, member);
    FieldReader reader = readerOf(touched.collection, member);
    List<Index> indexes = touched.collection.indexes();
    for (int i = 0; i < indexes.size(); i++) {
      Index index = indexes.get(i);
      List<Member> before = touched.entries.isEmpty() ? List.of() : touched.entries.get(i);
      List<Member> after = reader == null ? List.of() : index.entriesOf(reader, scratch);
      if (after == null && before != null) {
        throw tooMany(index, change.key().prefix(touched.level));
      }
      // A member that had too many entries has none yet, and will stop the index's build.
      List<Member> added = requireNonNullElse(after, List.of());
      replace(index, requireNonNullElse(before, List.of()), added, touched, end);
      if (change.kind().counts() && !change.kind().isEnding()) {
        claim(index, added, touched.level, touched.collection);
      }
    }
  }

  private void replace(Index index, List<Member> old, List<Member> now, Touched member, long end) {
    long number = index.entries.number;
    for (int i = 0, j = 0; i < old.size() || j < now.size(); ) {
      int order =
          i == old.size()
              ? 1
              : j == now.size() ? -1 : Arrays.compareUnsigned(old.get(i).name, now.get(j).name);
      if (order < 0) {
        remove(number, old.get(i).name, member.isToBeErased, member.mayBeStored);
      } else if (order > 0 || !Arrays.equals(old.get(i).bytes(), now.get(j).bytes())) {
        put(index, now.get(j), end);
      }
      i += order <= 0 ? 1 : 0;
      j += order >= 0 ? 1 : 0;
    }
  }

  private void put(Index index, Member entry, long likelyEnd) {
    draft.entryRoomBytes -= BYTES_PER_ENTRY + entry.name.length;
    if (draft.entryRoomBytes < 0) {
      throw Limits.exceededWriteMemory();
    }
    records.putEntry(index.entries.number, entry, likelyEnd);
  }

  private void remove(long index, byte[] name, boolean isToBeErased, boolean mayBeStored) {
    records.removeEntry(index, name, isToBeErased);
    if (isToBeErased && mayBeStored) {
      records.put(new ErasureOrder(ErasureOrder.Kind.VERSIONS, index, name));
    }
  }

  /** An entry that has not changed is claimed too, since 8 and 8.0 have the same. */
  private void claim(Index index, List<Member> entries, int level, Branch collection) {
    for (int i = 0; index.definition.isUnique() && i < entries.size(); i++) {
      byte[] entry = entries.get(i).name;
      if (index.isComplete(entry)) {
        draft
            .uniqueClaims()
            .add(new UniqueClaim(change.key().prefix(level), collection, index, entry));
      }
    }
  }

  private static LoamException tooMany(Index index, Key collection) {
    return Limits.exceeded(
        "a list in the indexed " + index.definition.fieldNames() + " of a member of " + collection,
        "10,000 different items, or combinations of them");
  }

  /**
   * Carries out an {@link Change.Kind#INDEX}: drops the indexes that it does not list, starts those
   * that are new, and writes about so many more entries in those that are not ready.
   */
  Change define() {
    Key key = change.key();
    Change applied = draft.rewrite(change);
    Branch collection = (Branch) requireNonNull(draft.node(key));
    List<Index> dropped = new ArrayList<>(collection.indexes());
    List<Index> indexes = new ArrayList<>();
    entriesLeft = change.index();
    for (Value stored : Packed.children(change.value())) {
      Index index = takeOrStart(IndexDefinition.of(stored), dropped, collection);
      if (!index.isReady && entriesLeft > 0) {
        index = new Index(index.definition, index.entries.number, build(index, collection));
      }
      indexes.add(index);
    }
    for (Index index : dropped) {
      records.unlink(index.entries);
      records.put(
          new ErasureOrder(ErasureOrder.Kind.MEMBERS, index.entries.number, Member.NO_BYTES));
    }
    rewriter.nextIndexes = indexes;
    draft.rewrite(change);
    return applied;
  }

  private Index takeOrStart(IndexDefinition definition, List<Index> existing, Branch collection) {
    for (Index index : existing) {
      if (index.definition.covers(definition) && definition.covers(index.definition)) {
        existing.remove(index);
        return index;
      }
    }
    Index index = new Index(definition, rewriter.takeNumber(), false);
    records.link(collection, index.entries);
    return index;
  }

  /** Files members while it may write entries, and returns whether it has filed the last. */
  private boolean build(Index index, Branch collection) {
    Key key = change.key();
    @Nullable Node[] trail = draft.trail(key);
    Member progress = draft.find(index.entries, Index.PROGRESS);
    byte[] from = progress == null ? Member.NO_BYTES : progress.bytes();
    FieldReader reader = new FieldReader(draft, collection);
    // The walk has its own snapshot, and the entries are no members of what it walks.
    RangeWalk walk = draft.range(collection, from, RangeWalk.END, false);
    while (walk.next() && reader.turnTo(walk.member())) {
      if (entriesLeft <= 0) {
        byte[] next = reader.storedName();
        records.put(
            index.entries.number,
            new Member(Index.PROGRESS).holding(next, 0, next.length),
            Records.SOON);
        return false;
      }
      List<Member> entries = index.entriesOf(reader, scratch);
      if (entries == null) {
        throw tooMany(index, key);
      }
      for (Member entry : entries) {
        put(index, entry, likelyEnd(trail, key.size(), reader.member()));
      }
      entriesLeft -= entries.size();
      claim(index, entries, key.size(), collection);
    }
    if (progress != null) {
      remove(index.entries.number, Index.PROGRESS, true, true);
    }
    return true;
  }
}
