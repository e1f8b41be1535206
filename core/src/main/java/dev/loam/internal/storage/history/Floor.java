package dev.loam.internal.storage.history;

import dev.loam.Key;
import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.Layers;
import dev.loam.internal.storage.layer.MergeCursor;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Where a key's history starts, by its own {@link FloorRecord} and those above it, with the way to
 * the floors beneath it. Once it is loaded it does not change.
 */
public final class Floor {
  /** The floor of a key whose policy keeps nothing. */
  public static final long ALWAYS = Long.MAX_VALUE;

  /** The tags of the key. */
  public final long[] path;

  private final Map<Long, Floor> children = new TreeMap<>();
  private FloorRecord own = FloorRecord.NONE;
  private boolean isStored;

  /** The record with what it inherits. */
  private FloorRecord effective = FloorRecord.NONE;

  /** The floor of the members that have none of their own. */
  private Floor plain = this;

  private long lowest;
  private long highest;
  private long highestDropped;
  private long highestDroppedMillis;
  private long highestHidden;
  private boolean isProtected;

  private Floor(long[] path) {
    this.path = path;
  }

  /**
   * Returns the root's floor.
   *
   * @param revision the store's, which is the floor if it has no history yet
   */
  public static Floor load(Layers layers, long revision, long timeMillis) {
    Floor root = new Floor(new long[0]);
    root.store(FloorRecord.NONE.droppedThrough(revision, timeMillis));
    MergeCursor records = layers.members(HistoryRecords.FLOORS);
    for (LayerRecord record = records.next(); record != null; record = records.next()) {
      if (!record.isTombstone()) {
        byte[] content = HistoryRecords.content(record);
        root.place(NameTags.split(record.name()))
            .store(FloorRecord.decode(Decoder.trusted(content, 0, content.length)));
      }
    }
    root.settle(FloorRecord.NONE);
    return root;
  }

  private void store(FloorRecord record) {
    own = record;
    isStored = true;
  }

  private Floor place(long[] tags) {
    Floor floor = this;
    for (int level = 0; level < tags.length; level++) {
      Floor child = floor.children.get(tags[level]);
      if (child == null) {
        child = new Floor(Arrays.copyOf(tags, level + 1));
        floor.children.put(tags[level], child);
      }
      floor = child;
    }
    return floor;
  }

  private void settle(FloorRecord above) {
    effective =
        own.keepMillis() != FloorRecord.INHERIT
            ? own
            : above
                .droppedThrough(own.dropped(), own.timeMillis())
                .forgottenThrough(own.forgotten(), own.timeMillis());
    lowest = through();
    highest = Math.max(effective.dropped(), effective.forgotten());
    highestDropped = effective.dropped();
    highestDroppedMillis = effective.dropped() >= effective.forgotten() ? timeMillis() : 0;
    highestHidden = hiddenThrough();
    isProtected = effective.keepMillis() > 0;
    if (!children.isEmpty() || isStored) {
      plain = new Floor(path);
      plain.settle(effective);
    }
    for (Floor child : children.values()) {
      child.settle(effective);
      lowest = Math.min(lowest, child.lowest);
      highest = Math.max(highest, child.highest);
      highestDropped = Math.max(highestDropped, child.highestDropped);
      highestDroppedMillis = Math.max(highestDroppedMillis, child.highestDroppedMillis);
      highestHidden = Math.max(highestHidden, child.highestHidden);
      isProtected |= child.isProtected;
    }
  }

  public Floor member(long tag) {
    Floor child = children.get(tag);
    return child == null ? plain : child;
  }

  public Floor member(byte[] name) {
    return children.isEmpty() ? plain : member(NameTags.of(name));
  }

  public Floor at(long[] tags) {
    Floor floor = this;
    for (long tag : tags) {
      floor = floor.member(tag);
    }
    return floor;
  }

  public Floor at(Key key) {
    Floor floor = this;
    for (int level = 0; level < key.size(); level++) {
      floor = floor.member(Packed.name(key, level));
    }
    return floor;
  }

  public Floor at(HistoryEntry entry) {
    Floor floor = this;
    Decoder names = entry.names();
    for (int level = 0; level < entry.depth; level++) {
      if (floor.children.isEmpty()) {
        return floor.plain;
      }
      floor = floor.member(NameTags.of(entry.array, names.skipBytes(), names.position()));
    }
    return floor;
  }

  /** Returns this floor and all beneath it that have a record. */
  public List<Floor> stored() {
    List<Floor> found = new ArrayList<>();
    collect(found);
    return found;
  }

  private void collect(List<Floor> found) {
    if (isStored) {
      found.add(this);
    }
    for (Floor child : children.values()) {
      child.collect(found);
    }
  }

  /** Returns the key's own record, which is {@link FloorRecord#NONE} if it has none. */
  public FloorRecord own() {
    return own;
  }

  public FloorRecord effective() {
    return effective;
  }

  /** Returns the oldest revision at which the key itself can be read. */
  public long through() {
    return Math.max(effective.dropped(), hiddenThrough());
  }

  public long timeMillis() {
    return effective.timeMillis();
  }

  /** Returns the oldest revision at which the key can be read with what is beneath it. */
  public long oldestReadable() {
    return Math.max(through(), highestDropped);
  }

  public long oldestReadableMillis() {
    return Math.max(timeMillis(), highestDroppedMillis);
  }

  /** Returns the last revision of which some entry at or beneath the key is not kept. */
  public long incompleteThrough() {
    return Math.max(highestDropped, highestHidden);
  }

  /** Returns the highest revision that is stored in any record at or beneath the key. */
  public long highest() {
    return highest;
  }

  /** Returns the last revision whose change of this key is needed by nothing at or beneath it. */
  public long lowest() {
    return lowest;
  }

  /** Returns whether the entry of a change to this very key is kept. */
  public boolean keeps(long revision) {
    return revision > lowest;
  }

  private long hiddenThrough() {
    return effective.keepMillis() == FloorRecord.NOTHING ? ALWAYS : effective.forgotten();
  }

  /** Returns whether the key's own value is left out of the tree as it was at a revision. */
  public boolean isHidden(long revision) {
    return revision < hiddenThrough();
  }

  /** Returns whether the key is left out at a revision, with all beneath it. */
  public boolean isWhollyHidden(long revision) {
    return isHidden(revision) && revision < lowest;
  }

  /** Returns whether anything at or beneath the key is left out at a revision. */
  public boolean hidesSomething(long revision) {
    return revision < highestHidden;
  }

  /** Returns whether a policy keeps history at or beneath the key, whatever its size. */
  public boolean isProtected() {
    return isProtected;
  }

  /** Returns the key, if a policy there keeps nothing at or beneath it. */
  public @Nullable Key exemptKey() {
    return lowest == ALWAYS ? own.key() : null;
  }
}
