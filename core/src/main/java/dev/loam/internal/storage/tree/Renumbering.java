package dev.loam.internal.storage.tree;

import dev.loam.Value;
import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.RecordBuilder;
import dev.loam.internal.value.codec.Encoder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Copies a tree as the sorted records of one layer, with new numbers, and packs what can be packed.
 * Commands cannot tell the copy from the tree.
 *
 * <p>Each branch is numbered before those beneath it, so a walk from the root meets the parents in
 * the order of their numbers. A first walk finds the tree's shape, from which all numbers follow.
 */
public final class Renumbering {
  /** Takes the records. Each is good only until the next. */
  public interface Sink {
    void add(LayerRecord record) throws IOException;
  }

  private final Tree tree;
  private final DoubleConsumer progress;
  private final double totalWeight;
  private final Branch top = new Branch(Member.NO_BYTES, Value.Type.OBJECT);
  private final RecordBuilder builder = new RecordBuilder();
  private final LayerRecord record = new LayerRecord();
  private final Encoder packed = new Encoder(2 * PackedMembers.MOST_BYTES);

  /** The numbered branches as nested brackets: a 1 where each begins, and a 0 where it ends. */
  private final BitSet shape = new BitSet();

  private int shapeBits;

  /** The height of each numbered branch, by its new number. */
  private short[] heights = new short[16];

  private int surveyed;
  private long walkedWeight;

  /**
   * Makes the first walk.
   *
   * @param progress is often told what fraction of both walks is done
   */
  public Renumbering(Tree tree, DoubleConsumer progress) {
    this.tree = tree;
    this.progress = progress;
    this.totalWeight = 2.0 * tree.weight();
    top.number = Records.ROOT;
    survey(top);
  }

  /** See {@link Tree#nextNumber}. */
  public long nextNumber() {
    return shapeBits / 2;
  }

  public void writeTo(Sink sink) throws IOException {
    write(top, Records.ROOT, 0, Node.NEVER, sink);
    writeBackLinks(Records.ROOT, 0, sink);
  }

  /** Returns the height of the branch, which Loam 0.1.0 did not store. */
  private int survey(Branch branch) {
    shape.set(shapeBits++);
    int number = surveyed++;
    // Each index takes a number, as an empty branch ahead of the members would.
    for (int i = 0; i < branch.indexes().size(); i++) {
      shape.set(shapeBits);
      shapeBits += 2;
      surveyed++;
    }
    int height = 0;
    Member.Cursor members = tree.members(branch, Member.NO_BYTES);
    for (Member member = members.next(); member != null; member = members.next()) {
      Member stored = member instanceof Branch small ? asPacked(small) : member;
      if (stored == null) {
        Branch child = (Branch) member;
        height = Math.max(height, 1 + survey(child));
        advance(child.weight() - child.weightBeneath);
      } else {

        height = Math.max(height, 1 + Heights.of(stored));
        advance(DueIndex.isMark(member) ? 0 : member.weight());
      }
    }
    shapeBits++;
    if (number >= heights.length) {
      heights = Arrays.copyOf(heights, 2 * number);
    }
    heights[number] = (short) height;
    return height;
  }

  /** Returns how many numbers a branch takes with all beneath it, given its place in the shape. */
  private int numbersAt(int place) {
    int end = place + 1;
    for (int depth = 1; depth > 0; end++) {
      depth += shape.get(end) ? 1 : -1;
    }
    return (end - place) / 2;
  }

  /** Writes a branch's members, and then those of each numbered branch among them. */
  private void write(Branch branch, long number, int place, long endMillis, Sink sink)
      throws IOException {
    BitSet isNumbered = writeMembers(branch, number, place, endMillis, sink);
    int taken = 0;
    for (Index index : branch.indexes()) {
      writeEntries(index, number + 1 + taken++, Math.min(endMillis, branch.dueMillis), sink);
    }
    Member.Cursor members = tree.members(branch, Member.NO_BYTES);
    for (int i = 0; i < isNumbered.length(); ) {
      if (members.next() instanceof Branch child && isNumbered.get(i++)) {
        int childPlace = place + 1 + 2 * taken;
        long childEnd = Records.endBeneath(child, inheritedEnd(number, child, endMillis));
        write(child, number + 1 + taken, childPlace, childEnd, sink);
        taken += numbersAt(childPlace);
      }
    }
  }

  /** Returns which of the branches among the members have got a number. */
  private BitSet writeMembers(Branch branch, long number, int place, long endMillis, Sink sink)
      throws IOException {
    BitSet isNumbered = new BitSet();
    int branches = 0;
    int taken = branch.indexes().size();
    Member.Cursor members = tree.members(branch, Member.NO_BYTES);
    for (Member member = members.next(); member != null; member = members.next()) {
      long weight = DueIndex.isMark(member) ? 0 : member.weight();
      if (member instanceof Branch child) {
        Branch copy = asPacked(child);
        if (copy == null) {
          int numbers = numbersAt(place + 1 + 2 * taken);
          copy = child.copy();
          copy.number = number + 1 + taken;
          copy.hasNumberedMembers = numbers > 1;
          renumberIndexes(copy);
          copy.height = heights[(int) copy.number];
          copy.packedRevision = 0;
          taken += numbers;
          weight -= child.weightBeneath;
          isNumbered.set(branches);
        }
        branches++;
        member = copy;
      }
      long end = inheritedEnd(number, member, endMillis);
      sink.add(Records.build(builder, number, member, end).showIn(record));
      advance(weight);
    }
    return isNumbered;
  }

  private static void renumberIndexes(Branch copy) {
    List<Index> indexes = new ArrayList<>();
    for (Index index : copy.indexes()) {
      indexes.add(new Index(index.definition, copy.number + 1 + indexes.size(), index.isReady));
    }
    copy.setIndexes(indexes);
  }

  private void writeEntries(Index index, long number, long endMillis, Sink sink)
      throws IOException {
    Member.Cursor entries = tree.members(index.entries, Member.NO_BYTES);
    for (Member entry = entries.next(); entry != null; entry = entries.next()) {
      sink.add(Records.build(builder, number, entry, endMillis).showIn(record));
    }
  }

  private static long inheritedEnd(long parent, Member member, long endMillis) {
    return parent == Records.ROOT
        ? Records.endOfSpace(Arrays.equals(member.name, Tree.SYSTEM_SPACE))
        : endMillis;
  }

  private void writeBackLinks(long parent, int place, Sink sink) throws IOException {
    for (int at = place + 1; shape.get(at); at += 2 * numbersAt(at)) {
      long number = parent + 1 + (at - place - 1) / 2;
      sink.add(Orphans.backLink(builder, number, parent).showIn(record));
      writeBackLinks(number, at, sink);
    }
  }

  private void advance(long weight) {
    walkedWeight += weight;
    progress.accept(walkedWeight / totalWeight);
  }

  /** Returns a branch with its members packed, or null if they would not come back the same. */
  private @Nullable Branch asPacked(Branch branch) {
    if (branch.isPacked()) {
      return branch;
    }
    packed.truncate(0);
    if (branch.size > PackedMembers.MOST_MEMBERS || !packMembers(branch)) {
      return null;
    }
    Branch copy = branch.copy();
    copy.number = Branch.PACKED;
    copy.hasNumberedMembers = false;
    return PackedMembers.fill(copy, packed.toByteArray(), 0, packed.size(), (int) branch.size);
  }

  private boolean packMembers(Branch branch) {
    boolean isList = branch.type == Value.Type.LIST;
    if (branch.implicit
        || branch.isIndexed()
        || (isList
            && (branch.head != Items.FIRST_INDEX || branch.tail - branch.head != branch.size))) {
      return false;
    }
    Member.Cursor members = tree.members(branch, Member.NO_BYTES);
    for (Member member = members.next(); member != null; member = members.next()) {
      if (packed.size() + member.length() > PackedMembers.MOST_BYTES) {
        return false;
      } else if (isList) {
        packed.raw(member.bytes(), 0, member.length());
      } else if (!(member instanceof Node node && cameWith(branch, node) && pack(node))) {
        return false;
      }
    }
    return packed.size() <= PackedMembers.MOST_BYTES;
  }

  private static boolean cameWith(Branch parent, Node node) {
    return node.version == 0
        && node.revision == parent.revision
        && node.bornRevision == parent.revision
        && node.modifiedMillis == parent.modifiedMillis
        && node.deadline == null
        && node.dueMillis == Node.NEVER;
  }

  private boolean pack(Node node) {
    packed.bytes(node.name).choice(node.type);
    if (node instanceof Branch branch) {
      packed.number(branch.size);
      return packMembers(branch);
    }
    packed.bytes(node.bytes());
    return true;
  }
}
