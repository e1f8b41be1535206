package dev.loam.internal.storage.tree;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.storage.layer.Lookups;
import dev.loam.internal.storage.layer.Names;
import dev.loam.internal.value.Packed;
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
    Tree tree = draft.base();
    Lookups lookups = new Lookups(commands.size());
    try {
      collect(draft, commands, keyOf, lookups);
      tree.top.memtable.prefetch(lookups);
      tree.lower.prefetch(lookups);
    } catch (LoamException damage) {
      // The command that needs the damaged part will meet it too, and report it.
    }
  }

  /** Notes each key's last name. Its ancestors are few and in memory, and often the last key's. */
  private static <T> void collect(
      Draft draft, List<T> commands, Function<T, @Nullable Key> keyOf, Lookups lookups) {
    Key previous = null;
    Member grandparent = null;
    for (int i = 0; i < commands.size(); i++) {
      Key key = keyOf.apply(commands.get(i));
      if (key == null || key.isRoot()) {
        continue;
      }
      int size = key.size();
      if (previous == null || !shareGrandparent(key, previous)) {
        grandparent = draft.space(Packed.isSystem(key));
        for (int level = 0; level < size - 2; level++) {
          grandparent = memberOf(draft, grandparent, Packed.name(key, level));
        }
      }
      previous = key;
      Member parent =
          size == 1 ? grandparent : memberOf(draft, grandparent, Packed.name(key, size - 2));
      if (parent instanceof Branch branch && !branch.isPacked()) {
        byte[] name = Packed.name(key, size - 1);
        lookups.add(Names.hash(draft.base().lower.seed, branch.number, name), branch.number, name);
      }
    }
  }

  private static @Nullable Member memberOf(Draft draft, @Nullable Member parent, byte[] name) {
    return parent instanceof Branch object && object.type == Value.Type.OBJECT
        ? draft.find(object, name)
        : null;
  }

  private static boolean shareGrandparent(Key key, Key other) {
    boolean isShared = key.size() == other.size() && Packed.isSystem(key) == Packed.isSystem(other);
    for (int level = 0; isShared && level < key.size() - 2; level++) {
      byte[] name = Packed.name(key, level);
      byte[] otherName = Packed.name(other, level);
      isShared = Names.equal(name, 0, name.length, otherName, 0, otherName.length);
    }
    return isShared;
  }
}
