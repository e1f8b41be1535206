package dev.loam.internal.storage.tree;

import dev.loam.Value;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.fields.Field;
import dev.loam.internal.value.fields.SortKeys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * An index on a branch's members. It has a number and a back link, as if it were a branch beneath
 * that one. So it moves, goes and is erased with the branch, and dropping it changes one link. The
 * branch lists its indexes in its own content, and no walk over the tree comes upon them.
 *
 * <pre>
 * content  (number | ready:1 | definition)...
 * entry    a record named: an abridged {@link SortKeys sort key} for each field | the member's name
 * </pre>
 *
 * Every member has the entry by which it sorts. For a field that holds a list, it has further ones
 * with each scalar item's key instead, whose content is a byte with a bit for each such field.
 */
public final class Index {
  /** Lists in two fields multiply, and each write to a member works out all of its entries. */
  static final int MOST_ENTRIES = 10_000;

  /** The name of the record that tells where a build goes on. It precedes all entries. */
  static final byte[] PROGRESS = Member.NO_BYTES;

  private static final byte[] FIRST_ENTRY = {SortKeys.NUMBERS};

  public final IndexDefinition definition;

  /** False while members that are older than the index may still lack their entries. */
  public final boolean isReady;

  /** Stands for the index as the parent of its entries. */
  final Branch entries = new Branch(Member.NO_BYTES, Value.Type.OBJECT);

  Index(IndexDefinition definition, long number, boolean isReady) {
    this.definition = definition;
    this.isReady = isReady;
    entries.number = number;
  }

  static List<Index> decodeAll(byte[] content) {
    List<Index> indexes = new ArrayList<>();
    for (Decoder in = Decoder.trusted(content, 0, content.length); in.hasMore(); ) {
      long number = in.number();
      boolean isReady = in.flag();
      indexes.add(new Index(IndexDefinition.of(in.value()), number, isReady));
    }
    return List.copyOf(indexes);
  }

  static byte[] encodeAll(List<Index> indexes) {
    Encoder out = new Encoder();
    for (Index index : indexes) {
      out.number(index.entries.number).flag(index.isReady).value(index.definition.toValue());
    }
    return out.toByteArray();
  }

  /** Starts a walk over the entries from one name up to another. */
  public RangeWalk walk(Draft draft, byte[] from, byte[] to, boolean isBackward) {
    return draft.range(entries, from.length == 0 ? FIRST_ENTRY : from, to, isBackward);
  }

  /** Returns where the member's name starts in an entry's. */
  public int nameAt(byte[] entry) {
    int at = 0;
    for (int i = 0; i < definition.fields().size(); i++) {
      at = SortKeys.endOfAbridged(entry, at);
    }
    return at;
  }

  /** Returns whether an entry has an item's key in any field from the given one on. */
  public static boolean hasItemKey(Member entry, int firstField) {
    return entry.length > 0 && entry.array[entry.from] >> firstField != 0;
  }

  /** Returns whether an entry has a scalar in each field, and so could break uniqueness. */
  boolean isComplete(byte[] entry) {
    for (int i = 0, at = 0; i < definition.fields().size(); i++) {
      if (entry[at] == SortKeys.NONE) {
        return false;
      }
      at = SortKeys.endOfAbridged(entry, at);
    }
    return true;
  }

  /**
   * Returns the entries of the member that a reader has turned to, or null if they are too many.
   */
  @Nullable List<Member> entriesOf(FieldReader member, Encoder scratch) {
    boolean hasContainer = false;
    scratch.truncate(0);
    for (Field field : definition.fields()) {
      int start = scratch.size();
      hasContainer |= !member.writeSortKey(field, scratch) && member.read(field);
      SortKeys.abridge(scratch, start);
    }
    byte[] name = member.storedName();
    Member sorting = new Member(scratch.raw(name, 0, name.length).toByteArray());
    return hasContainer ? withItems(sorting, member, scratch) : List.of(sorting);
  }

  /** Returns the entry by which a member sorts, and all others, in the order of their names. */
  private @Nullable List<Member> withItems(Member sorting, FieldReader member, Encoder scratch) {
    List<Member> all = new ArrayList<>(List.of(sorting));
    int combinations = 1;
    for (int i = 0; i < definition.fields().size(); i++) {
      int earlier = all.size();
      Set<byte[]> keys = itemKeys(definition.fields().get(i), member, scratch).keySet();
      combinations *= Math.max(1, keys.size());
      // A list has an entry as a whole too, so two lists take up to twice their combinations.
      if (combinations > MOST_ENTRIES || earlier * (keys.size() + 1) > 2 * (MOST_ENTRIES + 1)) {
        return null;
      }
      for (byte[] key : keys) {
        for (int entry = 0; entry < earlier; entry++) {
          all.add(withKey(all.get(entry), i, key, scratch));
        }
      }
    }
    all.sort((left, right) -> Arrays.compareUnsigned(left.name, right.name));
    return all;
  }

  private static SortedMap<byte[], Value> itemKeys(Field field, FieldReader member, Encoder out) {
    SortedMap<byte[], Value> keys = Packed.newMembers();
    boolean mayHaveItems = member.read(field) && !member.isScalar();
    while (mayHaveItems && keys.size() <= MOST_ENTRIES && member.nextText()) {
      out.truncate(0);
      SortKeys.write(member.text, member.textFrom, member.textTo, out);
      SortKeys.abridge(out, 0);
      keys.put(out.toByteArray(), Value.NULL);
    }
    return keys;
  }

  /** Returns an entry with an item's key in a field that has none. */
  private static Member withKey(Member entry, int field, byte[] key, Encoder out) {
    int at = 0;
    for (int i = 0; i < field; i++) {
      at = SortKeys.endOfAbridged(entry.name, at);
    }
    out.truncate(0);
    out.raw(entry.name, 0, at).raw(key, 0, key.length);
    out.raw(entry.name, at + 1, entry.name.length - at - 1);
    int bits = (entry.length == 0 ? 0 : entry.array[0]) | 1 << field;
    return new Member(out.toByteArray()).holding(new byte[] {(byte) bits}, 0, 1);
  }
}
