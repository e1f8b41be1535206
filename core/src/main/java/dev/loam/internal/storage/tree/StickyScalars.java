package dev.loam.internal.storage.tree;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.Lookups;
import dev.loam.internal.storage.layer.Names;
import dev.loam.internal.value.Packed;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads small scalars that have no deadline, and none above them. Most reads are of those, and no
 * rule of the model bears on them, so they need neither a clock nor a decoded node. For any other
 * key the result is null, and the caller runs the command.
 */
public final class StickyScalars {
  private StickyScalars() {}

  public static @Nullable Value find(Tree tree, Key key) {
    Branch parent = ancestorOf(tree, key, 1);
    if (parent == null) {
      return null;
    }
    byte[] name = Packed.name(key, key.size() - 1);
    long hash = Names.hash(tree.lower.seed, parent.number, name);
    int address = tree.locate(hash, parent.number, name);
    return scalarIn(
        address == 0 ? tree.lower.find(0, hash, parent.number, name) : tree.recordAt(address));
  }

  /**
   * Looks several keys up together, so that their fetches from memory overlap. The result may end
   * early, before a key that is certain to have no such scalar.
   */
  public static @Nullable Value[] findAll(Tree tree, Key[] keys, int count) {
    Lookups lookups = new Lookups(count);
    if (count >= Prefetch.FEWEST_KEYS) {
      touchParents(tree, keys, count);
    }
    for (int i = 0; i < count; i++) {
      Branch parent = ancestorOf(tree, keys[i], 1);
      if (parent == null) {
        break;
      }
      byte[] name = Packed.name(keys[i], keys[i].size() - 1);
      lookups.add(Names.hash(tree.lower.seed, parent.number, name), parent.number, name);
    }
    @Nullable Value[] scalars = new Value[lookups.openCount];
    tree.prefetch(lookups);
    LayerRecord spare = new ReusedRecord();
    for (int i = 0; i < scalars.length; i++) {
      int address = tree.locate(lookups.hashes[i], lookups.parents[i], lookups.names[i]);
      scalars[i] =
          scalarIn(address == 0 ? tree.lower.find(lookups, i, spare) : tree.recordAt(address));
    }
    return scalars;
  }

  /** Grandparents are few, and so in the processor's cache. Parents are fetched together. */
  private static void touchParents(Tree tree, Key[] keys, int count) {
    long[] hashes = new long[count];
    for (int i = 0; i < count; i++) {
      Branch above = ancestorOf(tree, keys[i], 2);
      if (above != null) {
        byte[] name = Packed.name(keys[i], keys[i].size() - 2);
        hashes[i] = Names.hash(tree.lower.seed, above.number, name);
      }
    }
    int sum = 0;
    for (long hash : hashes) {
      sum += tree.top.branchCache.touch(hash);
    }
    Lookups.use(sum);
  }

  /**
   * Returns the node so many levels above a key, if it and all above it are sticky objects whose
   * members have records of their own.
   */
  private static @Nullable Branch ancestorOf(Tree tree, Key key, int distance) {
    if (key.size() < distance || Packed.isSystem(key)) {
      return null;
    }
    Member node = tree.space(false);
    for (int level = 0; node instanceof Branch branch; level++) {
      if (branch.type != Value.Type.OBJECT || branch.deadline != null || branch.isPacked()) {
        return null;
      } else if (level == key.size() - distance) {
        return branch;
      }
      node = tree.find(level + 1, branch.number, Packed.name(key, level));
    }
    return null;
  }

  private static final class ReusedRecord extends LayerRecord {
    private byte[] room = Member.NO_BYTES;

    @Override
    public byte[] roomFor(int bytes) {
      room = bytes <= room.length ? room : new byte[2 * bytes];
      return room;
    }
  }

  private static @Nullable Value scalarIn(@Nullable LayerRecord record) {
    Value.Type type = record == null || record.isTombstone() ? null : Records.typeOf(record);
    return record != null && type != null && type.isScalar() && Records.isPlain(record)
        ? Packed.scalar(type, Arrays.copyOfRange(record.array, record.contentAt, record.end))
        : null;
  }
}
