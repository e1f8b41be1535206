package dev.loam.internal.storage.checkpoint;

import dev.loam.internal.storage.layer.Layer;
import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.Lookups;
import dev.loam.internal.storage.layer.RecordCursor;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The parts of one {@link ExpiryClass} in one run, whose keys follow one another. */
final class RunLayer implements Layer {
  private final Table[] tables;

  /** The parent of each table's first record, or 0 until it has been read. Threads race freely. */
  private final long[] firstParents;

  private final int expiryClass;

  /** Takes at least one table. */
  RunLayer(List<Table> tables, int expiryClass) {
    this.expiryClass = expiryClass;
    this.tables = tables.toArray(new Table[0]);
    this.firstParents = new long[this.tables.length];
  }

  /** Returns the index of the last table that does not start after a key, or else 0. */
  private int indexFor(long parent, byte[] name) {
    int low = 0;
    for (int high = tables.length - 1; low < high; ) {
      int middle = (low + high + 1) >>> 1;
      if (startsByThen(middle, parent, name)) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  private boolean startsByThen(int table, long parent, byte[] name) {
    long firstParent = firstParents[table];
    if (firstParent != 0 && firstParent != parent) {
      return firstParent < parent;
    }
    LayerRecord first = tables[table].first();
    if (firstParent == 0) {
      firstParents[table] = first.parent;
    }
    return first.compareTo(parent, name, 0, name.length) <= 0;
  }

  /** Returns the part that holds a key, if any does. */
  PartFile partFor(long parent, byte[] name) {
    return tables[indexFor(parent, name)].part;
  }

  /** Adds the parts that hold members of a parent. */
  void addPartsWith(long parent, Set<PartFile> parts) {
    int first = indexFor(parent, new byte[0]);
    for (int i = first; i < tables.length; i++) {
      if (tables[i].firstMemberOf(parent) >= 0) {
        parts.add(tables[i].part);
      } else if (i > first) {
        return;
      }
    }
  }

  @Override
  public @Nullable LayerRecord find(long hash, long parent, byte[] name) {
    return mayHold(parent) ? tables[indexFor(parent, name)].find(hash, parent, name) : null;
  }

  @Override
  public boolean holdsMembers() {
    return !ExpiryClass.isHistory(expiryClass);
  }

  private boolean mayHold(long parent) {
    return holdsMembers() || ExpiryClass.apartFor(parent) == expiryClass;
  }

  @Override
  public void addCursors(long parent, byte[] from, List<RecordCursor> cursors) {
    if (!mayHold(parent)) {
      return;
    }
    int index = indexFor(parent, from);
    Table table = tables[index];
    int offset = table.firstMemberOf(parent);
    if (offset >= 0) {
      offset = from.length == 0 ? offset : Math.max(offset, table.restartBefore(parent, from));
      cursors.add(new RunCursor(tables, index, Math.max(offset, table.firstOffset), parent, from));
    } else if (index + 1 < tables.length && tables[index + 1].first().parent == parent) {
      cursors.add(new RunCursor(tables, index + 1, 0, parent, from));
    }
  }

  @Override
  public boolean canWalkBackward() {
    return true;
  }

  @Override
  public void addBackwardCursors(long parent, byte[] before, List<RecordCursor> cursors) {
    int index = indexFor(parent, before);
    // The hash tables rule most runs out without a search.
    if (tables[index].firstMemberOf(parent) >= 0) {
      cursors.add(new BackwardRunCursor(tables, index, parent, before));
    }
  }

  @Override
  public RunCursor records() {
    return RunCursor.over(tables);
  }

  /** A place is a table's index in the high half, and what it has guessed in the low one. */
  @Override
  public void prefetch(Lookups lookups) {
    int count = lookups.openCount;
    long[] places = lookups.places;
    for (int i = 0; i < count; i++) {
      int key = lookups.open[i];
      int table = indexFor(lookups.parents[key], lookups.names[key]);
      places[i] = (long) table << 32 | tables[table].slotPlace(lookups.hashes[key]);
    }
    // The fewer instructions stand between two reads, the more of them are under way at once.
    int sum = 0;
    for (int i = 0; i < count; i++) {
      sum += tableAt(places[i]).touch((int) places[i]);
    }
    for (int i = 0; i < count; i++) {
      int guess = tableAt(places[i]).guess(lookups.hashes[lookups.open[i]]);
      places[i] = guess == 0 ? 0 : places[i] >>> 32 << 32 | guess;
    }
    for (int i = 0; i < count; i++) {
      sum += places[i] == 0 ? 0 : tableAt(places[i]).touchRecord((int) places[i]);
    }
    Lookups.use(sum);
  }

  @Override
  public @Nullable LayerRecord findAt(
      long place, long hash, long parent, byte[] name, LayerRecord spare) {
    Table table = tableAt(place);
    return table.readIfHasKey((int) place - 1, parent, name, spare)
        ? spare
        : table.find(hash, parent, name);
  }

  private Table tableAt(long place) {
    return tables[(int) (place >>> 32)];
  }
}
