package dev.loam.internal.storage.tree;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.storage.layer.Layer;
import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.Lookups;
import dev.loam.internal.storage.layer.Memtable;
import dev.loam.internal.storage.layer.MergeCursor;
import dev.loam.internal.storage.layer.Names;
import dev.loam.internal.storage.layer.RecordCursor;
import dev.loam.internal.value.Packed;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Fetches from memory the records that some commands are about to need. It changes nothing. */
public final class Prefetch {
  /** With fewer keys than this there is too little to overlap. */
  public static final int FEWEST_KEYS = 6;

  /** A good number of keys to fetch for at once. */
  public static final int KEYS = 32;

  private Prefetch() {}

  /** Is called before each of many look-ups in turn, and now and then fetches for the next few. */
  public static <T> void ahead(
      Draft draft, List<T> commands, int next, Function<T, @Nullable Key> keyOf) {
    if (next % KEYS == 0 && commands.size() - next >= FEWEST_KEYS) {
      keys(draft, commands.subList(next, Math.min(commands.size(), next + KEYS)), keyOf);
    }
  }

  /** Fetches for the keys of some commands. One that has no key is passed over. */
  public static <T> void keys(Draft draft, List<T> commands, Function<T, @Nullable Key> keyOf) {
    long seed = draft.base().lower.seed;
    Key[] keys = new Key[commands.size()];
    Branch[] ancestors = new Branch[keys.length];
    long[] hashes = new long[keys.length];
    int count = 0;
    try {
      // Grandparents are few, and so in the processor's cache. Parents are fetched together.
      for (int i = 0; i < keys.length; i++) {
        Key key = keyOf.apply(commands.get(i));
        int level = key == null ? -1 : Math.max(0, key.size() - 2);
        if (key != null && !key.isRoot() && ancestorAt(draft, key, level) instanceof Branch found) {
          keys[count] = key;
          ancestors[count] = found;
          hashes[count++] = Names.hash(seed, found.number, Packed.name(key, level));
        }
      }
      int sum = 0;
      for (int i = 0; i < count; i++) {
        sum += draft.touchBranch(hashes[i]);
      }
      Lookups.use(sum);
      Lookups lookups = new Lookups(count);
      for (int i = 0; i < count; i++) {
        addLastName(draft, keys[i], ancestors[i], lookups);
      }
      draft.prefetch(lookups);
    } catch (LoamException damage) {
      // The command that needs the damaged part will meet it too, and report it.
    }
  }

  /** Fetches for some of an object's names, from one on, among the members of a numbered branch. */
  public static void members(Draft draft, long parent, Value object, int from) {
    draft.prefetch(lookupsOf(draft, parent, object, from));
  }

  /** The same for an object of which the {@linkplain #runsLack runs lack} every name. */
  public static void newMembers(Draft draft, long parent, Value object, int from) {
    draft.prefetchFromMemory(lookupsOf(draft, parent, object, from));
  }

  private static Lookups lookupsOf(Draft draft, long parent, Value object, int from) {
    byte[][] names = new byte[Math.min(Packed.children(object).length - from, KEYS)][];
    for (int i = 0; i < names.length; i++) {
      names[i] = Packed.name(object, from + i);
    }
    return lookupsOf(draft, parent, names, names.length);
  }

  /** Fetches for a numbered branch's members that have the first so many of some names. */
  public static void members(Draft draft, long parent, byte[][] names, int count) {
    draft.prefetch(lookupsOf(draft, parent, names, count));
  }

  private static Lookups lookupsOf(Draft draft, long parent, byte[][] names, int count) {
    Lookups lookups = new Lookups(count);
    for (int i = 0; i < count; i++) {
      lookups.add(Names.hash(draft.base().lower.seed, parent, names[i]), parent, names[i]);
    }
    return lookups;
  }

  /**
   * Returns whether the runs hold nothing between an object's first name and its last, as when
   * sorted data is loaded.
   */
  public static boolean runsLack(Draft draft, long parent, Value object) {
    byte[] last = Packed.name(object, Packed.children(object).length - 1);
    List<RecordCursor> cursors = new ArrayList<>();
    for (Layer layer : draft.base().lower.list()) {
      if (!(layer instanceof Memtable.Snapshot)) {
        layer.addCursors(parent, Packed.name(object, 0), cursors);
      }
    }
    LayerRecord first = new MergeCursor(cursors).next();
    return first == null || first.compareTo(parent, last, 0, last.length) > 0;
  }

  private static @Nullable Member ancestorAt(Draft draft, Key key, int level) {
    Member node = draft.space(Packed.isSystem(key));
    for (int i = 0; i < level; i++) {
      node = node instanceof Branch parent ? draft.find(i + 1, parent, Packed.name(key, i)) : null;
    }
    return node;
  }

  private static void addLastName(Draft draft, Key key, Branch ancestor, Lookups lookups) {
    int last = key.size() - 1;
    Member parent = last == 0 ? ancestor : draft.find(last, ancestor, Packed.name(key, last - 1));
    if (parent instanceof Branch branch && !branch.isPacked()) {
      byte[] name = Packed.name(key, last);
      lookups.add(Names.hash(draft.base().lower.seed, branch.number, name), branch.number, name);
    }
  }
}
