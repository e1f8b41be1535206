package dev.loam.internal.storage.tree;

import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.Layers;
import dev.loam.internal.storage.layer.MergeCursor;
import dev.loam.internal.storage.layer.Names;
import dev.loam.internal.storage.layer.RecordBuilder;
import dev.loam.internal.value.codec.Encoder;
import java.util.Arrays;
import java.util.function.LongConsumer;

/**
 * A note that older layers may hold data which must be erased. It is itself a record, named {@code
 * kind:1 | number:8 | name}, so it moves through flushes and merges with the change that made it.
 * Erasure then rewrites only the files that hold what the orders name.
 *
 * @param number the parent of the name, or the branch that was removed
 */
public record ErasureOrder(Kind kind, long number, byte[] name) {
  /** The parent of all orders. It sorts last, so that a merge drops what an order names first. */
  public static final long PARENT = Long.MAX_VALUE;

  private static final Kind[] KINDS = Kind.values();

  /** The order is part of the stored format. */
  public enum Kind {
    /** All earlier versions of a key. */
    VERSIONS,
    /** The earlier versions of a key that have members packed in them. */
    PACKED_VERSIONS,
    /** The members of a branch, none of which has a number. */
    MEMBERS,
    /** The members of a branch, and of all branches beneath it. */
    SUBTREE
  }

  public static ErasureOrder of(LayerRecord record) {
    return new ErasureOrder(
        KINDS[record.array[record.nameAt]],
        Names.number(record.array, record.nameAt + 1),
        Arrays.copyOfRange(record.array, record.nameAt + 1 + Long.BYTES, record.nameEnd));
  }

  RecordBuilder build(RecordBuilder record) {
    Encoder out = new Encoder(1 + Long.BYTES + name.length).choice(kind);
    out.raw(Names.ofNumber(number), 0, Long.BYTES).raw(name, 0, name.length);
    record.begin(PARENT, out.toByteArray(), 0, Records.SOON);
    return record.end();
  }

  /** Returns whether the order is about the versions of one key. */
  public boolean namesKey() {
    return kind == Kind.VERSIONS || kind == Kind.PACKED_VERSIONS;
  }

  /** Returns whether it covers a version of its key that no longer counts. */
  public boolean covers(LayerRecord version) {
    return kind == Kind.VERSIONS
        || (Records.read(version, name) instanceof Branch branch && branch.isPacked());
  }

  /** Returns false if these older layers hold nothing that the order names. */
  public boolean mayConcern(Layers older) {
    return namesKey() ? older.find(number, name) != null : !older.isEmpty();
  }

  /**
   * Passes on the number of each branch that lay beneath the branch of some {@link Kind#SUBTREE}
   * order. A branch whose chain of back links is broken is gone, and is passed on too.
   */
  public static void forEachBranchBeneath(Layers all, LongConsumer action) {
    long lastParent = Records.ROOT;
    boolean isBeneath = false;
    MergeCursor links = all.members(Orphans.BACK_LINKS);
    for (LayerRecord link = links.next(); link != null; link = links.next()) {
      if (!link.isTombstone()) {
        long parent = link.metadata().number();
        isBeneath = parent == lastParent ? isBeneath : isInOrderedSubtree(all, parent);
        lastParent = parent;
        if (isBeneath) {
          action.accept(Names.number(link.array, link.nameAt));
        }
      }
    }
  }

  private static boolean isInOrderedSubtree(Layers all, long number) {
    if (number == Records.ROOT) {
      return false;
    }
    long parent = Orphans.parentOf(all, number);
    if (parent != Orphans.REMOVED) {
      return parent == Orphans.UNKNOWN || isInOrderedSubtree(all, parent);
    }
    ErasureOrder order = new ErasureOrder(Kind.SUBTREE, number, Member.NO_BYTES);
    return all.find(PARENT, order.build(new RecordBuilder()).showIn(new LayerRecord()).name())
        != null;
  }
}
