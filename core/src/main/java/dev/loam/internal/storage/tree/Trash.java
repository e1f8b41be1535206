package dev.loam.internal.storage.tree;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.loam.Key;
import dev.loam.internal.storage.history.Moment;
import dev.loam.internal.storage.layer.Names;
import dev.loam.internal.value.Packed;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The area of the system space that keeps removed and replaced subtrees for the history. One is
 * linked here as a move would link it, so deleting it costs the same at any size, and whatever in
 * it has a deadline is still swept and erased on time.
 *
 * <p>A subtree lies at {@code trash/MOMENT/KEY}, where the moment is that of its removal's entry.
 */
public final class Trash {
  private static final byte[] NAME = {'t', 'r', 'a', 's', 'h'};
  private static final int HEAD_NAMES = 2;

  public static final Key AREA = Packed.systemKey(new byte[][] {NAME});

  private Trash() {}

  /** Returns where a user's key lies in what one change has removed. */
  public static Key keyOf(Moment removal, Key key) {
    byte[][] names = new byte[HEAD_NAMES + key.size()][];
    names[0] = NAME;
    names[1] = nameOf(removal);
    for (int level = 0; level < key.size(); level++) {
      names[HEAD_NAMES + level] = Packed.name(key, level);
    }
    return Packed.systemKey(names);
  }

  /** Returns the removal that has put a key in the trash. */
  static Moment removalOf(Key key) {
    return removalNamed(Packed.name(key, 1));
  }

  private static Moment removalNamed(byte[] name) {
    return Moment.named(HexFormat.of().parseHex(new String(name, US_ASCII)));
  }

  private static byte[] nameOf(Moment removal) {
    return HexFormat.of().formatHex(removal.name()).getBytes(US_ASCII);
  }

  /** Returns the moments of all removals whose subtrees are kept, oldest first. */
  public static List<Moment> removals(Tree tree) {
    return removalsAfter(tree, 0);
  }

  static List<Moment> removalsAfter(Tree tree, long revision) {
    List<Moment> found = new ArrayList<>();
    if (tree.find(tree.space(true), NAME) instanceof Branch area) {
      Member.Cursor members = tree.members(area, nameOf(Moment.after(revision)));
      for (Member next = members.next(); next instanceof Node; next = members.next()) {
        found.add(removalNamed(next.name));
      }
    }
    return found;
  }

  public static long weight(Tree tree) {
    Member area = tree.find(tree.space(true), NAME);
    return area == null ? 0 : area.weight();
  }

  /** Returns the weight of what is left of one removal's subtree. */
  public static long weight(Tree tree, Moment removal) {
    Member kept =
        tree.find(tree.space(true), NAME) instanceof Branch area
            ? tree.find(area, nameOf(removal))
            : null;
    return kept == null ? 0 : kept.weight();
  }

  /** Returns whether a key lies in the trash, and so holds what was a user's. */
  static boolean holds(Key key) {
    return Packed.isSystem(key) && key.size() > 0 && Names.equal(Packed.name(key, 0), NAME);
  }

  /** Returns the user's key that a key in the trash stands for, or null if it is above them all. */
  static @Nullable Key userKeyOf(Key key) {
    if (key.size() <= HEAD_NAMES) {
      return null;
    }
    byte[][] names = new byte[key.size() - HEAD_NAMES][];
    for (int level = 0; level < names.length; level++) {
      names[level] = Packed.name(key, HEAD_NAMES + level);
    }
    return Packed.key(names);
  }
}
