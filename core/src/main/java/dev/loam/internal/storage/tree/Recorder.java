package dev.loam.internal.storage.tree;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.internal.storage.history.EntryHead;
import dev.loam.internal.storage.history.Floor;
import dev.loam.internal.storage.history.HistoryEdit;
import dev.loam.internal.storage.history.HistoryTombstone;
import dev.loam.internal.storage.history.Moment;
import dev.loam.internal.storage.history.NameTags;
import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes the history's entries for the changes that a {@link Rewriter} carries out. It is shown each
 * node just before that is changed, when the look-up has fetched it anyway.
 */
final class Recorder {
  final HistoryWriter writer;
  private final EntryHead head = new EntryHead();

  /** Null in a commit that leaves no history: a trial, or one that Loam 0.1.0 made. */
  byte @Nullable [] author;

  /** The step of the present change's own entry, by which its nodes name that. */
  int changeStep;

  private int nextStep;

  /** The key of the present change, if that is being recorded. */
  private @Nullable Key recorded;

  /** When the node at that key expires, by its own deadline or an ancestor's. */
  private long endMillis;

  private long liveWeight;

  /** The subtree that the present change has cut off, and that must go into the {@link Trash}. */
  private @Nullable Cutting cutting;

  record Cutting(Branch branch, Moment removal, long endMillis) {}

  record Mark(HistoryWriter.Mark history, int nextStep, long undoneTo, int undoneDepth) {}

  Recorder(RecordWriter records) {
    this.writer = new HistoryWriter(records);
  }

  void begin(long revision, long timeMillis) {
    head.revision = revision;
    head.timeMillis = timeMillis;
    head.undoneTo = -1;
    author = null;
    nextStep = 0;
  }

  Mark mark() {
    return new Mark(writer.mark(), nextStep, head.undoneTo, head.undoneDepth);
  }

  void restore(Mark mark) {
    writer.restore(mark.history);
    nextStep = mark.nextStep;
    head.undoneTo = mark.undoneTo;
    head.undoneDepth = mark.undoneDepth;
    cutting = null;
  }

  void apply(HistoryEdit edit, long revision) {
    if (edit instanceof HistoryEdit.MarkUndo undo) {
      head.undoneTo = undo.revision();
      head.undoneDepth = undo.depth();
    } else {
      writer.apply(edit, revision, head.timeMillis);
    }
  }

  /** Starts the history anew in a restored copy, whose original has used the revisions between. */
  void jump(long revision) {
    head.revision = revision;
    if (author != null) {
      writer.apply(new HistoryEdit.StartAfresh(), revision, head.timeMillis);
    }
  }

  boolean isRecording() {
    return recorded != null;
  }

  /** Starts a change. It may walk, and so comes ahead of the change's descent. */
  void prepare(Change change) {
    changeStep = nextStep;
    if (author != null) {
      // A store's history starts with its first commit, whatever that changes.
      writer.ledger(head.revision - 1, head.timeMillis);
    }
    boolean isUsers = change.kind().counts() && !Packed.isSystem(change.key());
    recorded = isUsers && keeps(change.key()) ? change.key() : null;
  }

  private boolean keeps(Key key) {
    return author != null && (!hasExemptions() || writer.floors().at(key).lowest() != Floor.ALWAYS);
  }

  private boolean hasExemptions() {
    return writer.ledger(head.revision - 1, head.timeMillis).hasExemptions;
  }

  /** Returns the keys at or beneath one of which nothing may be kept. */
  List<Key> exemptKeys(Key key) {
    List<Key> found = new ArrayList<>(0);
    if (hasExemptions()) {
      for (Floor floor : writer.floors().at(key).stored()) {
        Key exempt = floor.exemptKey();
        if (exempt != null && exempt.startsWith(key)) {
          found.add(exempt);
        }
      }
    }
    return found;
  }

  void message(Change publish) {
    prepare(publish);
    if (recorded != null) {
      start(0, publish.kind(), Node.NEVER);
      write(publish.key(), null, Items.member(0, publish.value()));
    }
  }

  /** Records a change whose ancestors have been opened, and whose node is still as it was. */
  void change(@Nullable Node[] trail, Change change) {
    int last = trail.length - 1;
    Node old = trail[last];
    Change.Kind kind = change.kind();
    if (recorded == null) {
      if (kind.isEnding() && Trash.holds(change.key())) {
        endInTrash(trail, last, change.key());
      }
      return;
    }
    liveWeight = weightOf(trail);
    endMillis = old == null ? Node.NEVER : endOf(trail, last);
    if (kind.isRemoval()) {
      startRemoval(0, kind, trail, last, recorded);
    } else if (kind.replaces()) {
      start(0, kind, endMillis);
    } else {
      start(EntryHead.SAME_CONTENT, kind, Node.NEVER);
      head.position = change.place() == null ? -1 : change.place().position();
    }
    if (old instanceof Branch branch && !branch.isPacked() && !head.has(EntryHead.SAME_CONTENT)) {
      keepMembers(branch, change);
    }
    write(recorded, trail, old);
  }

  /** The descent has taken each node out of its parent's totals. */
  private static long weightOf(@Nullable Node[] trail) {
    long weight = 0;
    for (Node node : trail) {
      weight += node == null ? 0 : node.weight();
    }
    return weight;
  }

  private void keepMembers(Branch old, Change change) {
    if (change.kind() == Change.Kind.MOVE_OUT) {
      head.destination = NameTags.of(requireNonNull(change.other()));
    } else if (!change.kind().isEnding() && endMillis > head.timeMillis) {
      // An emptied branch is kept too, or it would seem to have ended with the members that it had.
      cutting = new Cutting(old, head.moment(), endMillis);
      head.heldBytes += old.weight();
    }
  }

  /** Returns what the last change has cut off for the trash, if anything, and only once. */
  @Nullable Cutting takeCutting() {
    Cutting taken = cutting;
    cutting = null;
    return taken;
  }

  /** Links a new node to the entry that holds the one which it replaces. */
  void replaced(Node node, Node old) {
    node.hasEarlier = recorded != null;
    node.pastEndMillis =
        recorded == null ? 0 : Math.max(node.pastEndMillis, lastEndOf(old, endMillis));
  }

  /** Records that an implicit ancestor goes with its last member. */
  void emptied(@Nullable Node[] trail, int level, Change change) {
    Key key = change.key().prefix(level);
    if (!Packed.isSystem(key) && keeps(key)) {
      startRemoval(EntryHead.SILENT, Change.Kind.DELETE, trail, level, key);
      write(key, trail, trail[level]);
    } else if (change.kind().isEnding() && Trash.holds(key)) {
      endInTrash(trail, level, key);
    }
  }

  /** What expires in the trash leaves an entry too, by which erasure finds its name elsewhere. */
  private void endInTrash(@Nullable Node[] trail, int level, Key trashKey) {
    Key key = Trash.userKeyOf(trashKey);
    if (key != null && author != null) {
      startRemoval(EntryHead.SILENT, Change.Kind.EXPIRE, trail, level, key);
      head.position = Trash.removalOf(trashKey).revision();
      write(key, null, trail[level]);
    }
  }

  /**
   * Records that a list's item is taken or replaced or, for null, that an end has passed a hole.
   */
  void item(Branch list, long index, @Nullable Member old) {
    if (recorded != null) {
      start(EntryHead.SILENT, Change.Kind.REMOVE, endMillis);
      head.position = index;
      // The tombstone outlasts the item, or a later item at this index would seem to have been
      // there.
      bury(list, Items.name(index), recorded, Node.NEVER);
      write(recorded, null, old);
    }
  }

  private void start(int flags, Change.Kind kind, long oldEndMillis) {
    head.flags = flags | (oldEndMillis <= head.timeMillis ? EntryHead.ENDED : 0);
    head.kind = kind.code();
    head.step = nextStep++;
    head.author = requireNonNull(author);
    head.endMillis = oldEndMillis;
    head.heldBytes = 0;
    head.earlierRemoval = null;
    head.destination = null;
    head.position = -1;
  }

  private void startRemoval(
      int flags, Change.Kind kind, @Nullable Node[] trail, int level, Key key) {
    Node old = requireNonNull(trail[level]);
    long end = endOf(trail, level);
    if (isImplicit(old)
        && ((kind.isEnding() && old.deadline == null) || ((Branch) old).size == 0)) {
      // It lasts for the sake of the members that it once had.
      end = Math.min(end, Math.max(old.pastEndMillis, head.timeMillis));
    } else if (kind.isEnding() && !isHousekeeping(old.deadline)) {
      end = Math.min(end, head.timeMillis);
    }
    start(flags, kind, end);
    long lastEnd = lastEndOf(old, end);
    Branch parent = (Branch) requireNonNull(trail[level - 1]);
    bury(parent, old.name, key, lastEnd);
    if (parent.implicit) {
      parent.pastEndMillis = Math.max(parent.pastEndMillis, lastEnd);
    }
  }

  /** Returns when a node and all earlier versions of it will have expired, given its own end. */
  private static long lastEndOf(Node node, long endMillis) {
    return node.hasEarlier ? Math.max(endMillis, node.pastEndMillis) : endMillis;
  }

  private static boolean isImplicit(Node node) {
    return node instanceof Branch branch && branch.implicit;
  }

  private void bury(Branch parent, byte[] name, Key key, long lastEndMillis) {
    HistoryTombstone earlier = writer.findTombstone(parent.number, name);
    head.earlierRemoval = earlier == null ? null : earlier.removal();
    long end = Math.max(lastEndMillis, earlier == null ? 0 : earlier.endMillis());
    head.heldBytes +=
        writer.put(new HistoryTombstone(head.moment(), end), parent.number, name, key);
  }

  /** Returns the earliest deadline on the way to a node. That of a lease is no reason to erase. */
  private static long endOf(@Nullable Node[] trail, int level) {
    long end = Node.NEVER;
    for (int i = 1; i <= level; i++) {
      Deadline deadline = requireNonNull(trail[i]).deadline;
      if (deadline != null && !isHousekeeping(deadline)) {
        end = Math.min(end, deadline.deadlineMillis());
      }
    }
    return end;
  }

  private static boolean isHousekeeping(@Nullable Deadline deadline) {
    return deadline != null && deadline.kind() == Deadline.Kind.HOUSEKEEPING;
  }

  /** Writes the entry that was started. Without a trail it tells nothing of the ancestors. */
  private void write(Key key, @Nullable Node @Nullable [] trail, @Nullable Member old) {
    // The content of a numbered branch only lists its indexes.
    boolean hasContent =
        !head.has(EntryHead.SAME_CONTENT | EntryHead.ENDED)
            && !(old instanceof Branch branch && !branch.isPacked());
    if (old != null && hasContent && old.length > LayerRecord.INLINE_CONTENT_BYTES) {
      head.flags |= EntryHead.CONTENT_APART;
      head.heldBytes += writer.putContent(head, old);
      hasContent = false;
    }
    Encoder out = writer.entries();
    int start = head.write(out);
    out.key(key);
    for (int level = 1; level < key.size(); level++) {
      out.number(trail == null ? 0 : head.revision - requireNonNull(trail[level]).revision);
    }
    if (old != null) {
      ReplacedMember.writeFields(old, out);
      out.raw(old.array, old.from, hasContent ? old.length : 0);
    }
    EntryHead.seal(out, start);
    writer.added(head, liveWeight);
  }
}
