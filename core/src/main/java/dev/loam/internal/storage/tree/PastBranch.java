package dev.loam.internal.storage.tree;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.storage.history.EntryHead;
import dev.loam.internal.storage.history.Floor;
import dev.loam.internal.storage.history.HistoryEntry;
import dev.loam.internal.storage.history.Moment;
import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.MergeCursor;
import dev.loam.internal.storage.layer.Names;
import dev.loam.internal.value.Packed;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The way to the members that a branch had at a moment: its present ones and its tombstones, each
 * taken back to that moment. The branch's totals and stamps may be those of a later time, until
 * they are asked for here.
 */
public final class PastBranch {
  private final PastTree tree;
  private final Past past;
  private final Branch branch;
  private final Key key;
  private final Floor floor;
  private final boolean hasPresentMembers;

  /** The entry that holds the branch, or null if it is still in the tree. */
  final @Nullable Moment source;

  private boolean isCounted;
  private long newestMemberMillis;

  PastBranch(
      PastTree tree,
      Branch branch,
      Key key,
      Floor floor,
      @Nullable Moment source,
      boolean hasPresentMembers) {
    this.tree = tree;
    this.past = tree.past;
    this.branch = branch;
    this.key = key;
    this.floor = floor;
    this.source = source;
    this.hasPresentMembers = hasPresentMembers;
  }

  @Nullable Member find(byte[] name) {
    return asItWas(name, hasPresentMembers ? past.tree.find(branch, name) : null);
  }

  /** The same, but a list is counted at once, since its items are found by its size. */
  @Nullable Member findCounted(byte[] name) {
    Member member = find(name);
    if (member instanceof Branch list && list.past != null && list.type == Value.Type.LIST) {
      list.past.count();
    }
    return member;
  }

  private @Nullable Member asItWas(byte[] name, @Nullable Member present) {
    if (name.length > 0 && name[0] == (byte) 0xFF) {
      return null;
    } else if (branch.type == Value.Type.OBJECT) {
      Past.Link link = past.member(branch, name, present, tree.moment);
      // Only a branch needs its key, and most members are none.
      Key own = link.node() instanceof Branch ? Packed.child(key, name) : key;
      return tree.shown(link, own, floor.member(name));
    }
    long index = Names.number(name, 0);
    if (index < branch.head || index >= branch.tail) {
      return null;
    }
    return branch.isPacked() ? present : past.item(branch, name, present, tree.moment);
  }

  Member.Cursor members(byte[] from) {
    byte[] head = branch.type == Value.Type.LIST ? Items.name(branch.head) : from;
    return new Walk(Arrays.compareUnsigned(head, from) > 0 ? head : from);
  }

  /**
   * The same, but each member is counted, and implicit parents that have nothing left are passed.
   */
  Member.Cursor countedMembers(byte[] from) {
    Member.Cursor all = members(from);
    return new Member.Cursor() {
      @Override
      public @Nullable Member next() {
        Member member = all.next();
        while (member instanceof Branch child && child.past != null) {
          child.past.count();
          if (!child.implicit || child.size > 0) {
            break;
          }
          member = all.next();
        }
        return member;
      }
    };
  }

  /** Makes the branch's size and weight true. It walks all that has changed beneath it, once. */
  public void count() {
    if (isCounted) {
      return;
    }
    boolean isList = branch.type == Value.Type.LIST;
    // A list that lies in the trash just as it was has its totals, since no item expires by itself.
    if (!isList || source == null || Restoration.placeInTrash(tree, key) == null) {
      countMembers();
    }
    // The counts of a list's holes are those of the present.
    branch.hasUncountedHoles = isList;
    isCounted = true;
  }

  private void countMembers() {
    long size = 0;
    long weight = 0;
    Member.Cursor members = countedMembers(Member.NO_BYTES);
    for (Member member = members.next(); member != null; member = members.next()) {
      long millis = member instanceof Node node ? node.modifiedMillis : 0;
      if (member instanceof Branch child
          && child.past != null
          && child.revision > tree.revision()) {
        millis = child.past.newestMemberMillis;
      }
      size++;
      weight += member.weight();
      newestMemberMillis = Math.max(newestMemberMillis, millis);
    }
    branch.size = size;
    branch.weightBeneath = weight;
  }

  /** Returns whether the branch had no members. Unlike a count, it stops at the first. */
  public boolean isEmpty() {
    if (isCounted) {
      return branch.size == 0;
    }
    Member.Cursor members = members(Member.NO_BYTES);
    for (Member member = members.next(); member != null; member = members.next()) {
      if (!isVacant(member)) {
        return false;
      }
    }
    return true;
  }

  private static boolean isVacant(Member member) {
    return member instanceof Branch child
        && child.implicit
        && child.past != null
        && child.past.isEmpty();
  }

  /** Returns the weight that lay beneath the branch, but stops once that is more than enough. */
  public long weighUpTo(long enough) {
    if (isCounted) {
      return branch.weightBeneath;
    }
    long weight = 0;
    Member.Cursor members = members(Member.NO_BYTES);
    for (Member member = members.next(); member != null; member = members.next()) {
      if (member instanceof Branch child && child.past != null) {
        long own = child.weight() - child.weightBeneath;
        weight += isVacant(child) ? 0 : own + child.past.weighUpTo(enough - weight - own);
      } else {
        weight += member.weight();
      }
      if (weight > enough) {
        break;
      }
    }
    return weight;
  }

  /** Returns whether the stored totals are of this moment, with whatever has expired since. */
  boolean hasTotalsOfItsTime() {
    if (branch.revision > tree.revision()) {
      return false;
    } else if (source == null) {
      return true;
    }
    // Such an entry gives only its stamps to a later version.
    HistoryEntry entry = past.entry(source);
    return entry != null && !entry.has(EntryHead.SAME_CONTENT);
  }

  /** Makes the version, the revision and the time true, by counting the commits since. */
  public void stamp() {
    if (branch.revision <= tree.revision()) {
      return;
    }
    long ownRevision = branch.ownRevision();
    KeyHistory history = new KeyHistory(past, key, branch.revision, tree.revision());
    for (KeptCommit commit = history.previous(); commit != null; commit = history.previous()) {
      branch.version -= commit.changesBeneath(key) ? 1 : 0;
    }
    KeptCommit last = history.back(0).previous();
    while (last != null && last.revision > ownRevision && !last.changesBeneath(key)) {
      last = history.previous();
    }
    count();
    branch.version = Math.max(0, branch.version);
    branch.ownRevision = ownRevision;
    branch.revision = last == null ? Math.max(ownRevision, floor.through()) : last.revision;
    branch.modifiedMillis = last == null ? newestMemberMillis : last.timeMillis;
  }

  /** A walk over the present members and the tombstones together. */
  private final class Walk implements Member.Cursor {
    private final Member.@Nullable Cursor members;
    private final @Nullable MergeCursor tombstones;
    private @Nullable Member member;
    private byte @Nullable [] tombstone;

    Walk(byte[] from) {
      members = hasPresentMembers ? past.tree.members(branch, from) : null;
      tombstones = branch.isPacked() ? null : past.tombstones(branch, from);
      passMember();
      passTombstone();
    }

    private void passMember() {
      Member next = members == null ? null : members.next();
      member = PastTree.isReal(next) ? next : null;
    }

    private void passTombstone() {
      LayerRecord next = tombstones == null ? null : tombstones.next();
      tombstone = next == null ? null : next.name();
    }

    @Override
    public @Nullable Member next() {
      while (member != null || tombstone != null) {
        int order =
            member == null
                ? 1
                : tombstone == null ? -1 : Arrays.compareUnsigned(member.name, tombstone);
        Member present = order <= 0 ? member : null;
        byte[] name = present != null ? present.name : requireNonNull(tombstone);
        if (branch.type == Value.Type.LIST && Names.number(name, 0) >= branch.tail) {
          break;
        }
        if (order <= 0) {
          passMember();
        }
        if (order >= 0) {
          passTombstone();
        }
        Member found = asItWas(name, present);
        if (found != null) {
          return found;
        }
      }
      return null;
    }
  }
}
