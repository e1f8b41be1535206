package dev.loam.internal.commands.query;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.internal.machine.Context;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Marks;
import dev.loam.internal.value.Packed;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the targets of references, and keeps one query within the limits on following them. */
final class References {
  private final Context context;
  private final Key root;

  /** The nodes whose references are being followed, outermost first. */
  private final List<Key> chain = new ArrayList<>();

  /** How far each of those may lead. All that is followed from there on stays within it. */
  private final List<Key> reaches = new ArrayList<>();

  private int followed;

  References(Context context, Key root) {
    this.context = context;
    this.root = root;
  }

  /** Returns the holder of a reference on the way here that may not reach the key, if any. */
  @Nullable Key barrier(Key key) {
    for (int i = 0; i < reaches.size(); i++) {
      if (!key.startsWith(reaches.get(i))) {
        return chain.get(i);
      }
    }
    return null;
  }

  /** Returns the path that the text names from some offset on, or null if it can name none. */
  @Nullable ReferencePath target(byte[] text, int from, Key reach) {
    if (from == text.length || text.length > Marks.LONGEST_TEXT_BYTES) {
      return null;
    }
    if (text.length - from <= Limits.NAME_BYTES && root.size() < Limits.DEPTH) {
      Key whole = Packed.child(root, Arrays.copyOfRange(text, from, text.length));
      boolean isInSight =
          whole.startsWith(context.access().scope())
              && whole.startsWith(reach)
              && barrier(whole) == null;
      if (isInSight && context.exists(whole)) {
        return new ReferencePath(whole, null);
      }
    }
    List<byte[]> words = new ArrayList<>();
    for (int start = from, at = from; at <= text.length; at++) {
      if (at == text.length || text[at] == ' ') {
        if (at == start
            || at - start > Limits.NAME_BYTES
            || root.size() + words.size() == Limits.DEPTH) {
          return null;
        }
        words.add(Arrays.copyOfRange(text, start, at));
        start = at + 1;
      }
    }
    return ReferencePath.of(root, words.toArray(new byte[0][]), 0, words.size());
  }

  /** Counts a reference that is about to be followed. */
  void count() {
    if (++followed > Limits.REFERENCES) {
      throw Limits.exceeded("the number of references", "1,000,000 for one query");
    }
  }

  /** Notes that what a node holds is being followed, until {@link #leave}. */
  void enter(Key holder, Key reach) {
    if (chain.size() == Limits.REFERENCE_DEPTH) {
      // A path may pass through one reference twice and still end, so a cycle is reported only once
      // the depth limit is reached.
      throw chain.indexOf(holder) != chain.lastIndexOf(holder)
          ? cycle(holder)
          : Limits.exceeded("the chain of references at " + holder, "32 deep");
    }
    chain.add(holder);
    reaches.add(reach);
  }

  void leave() {
    chain.remove(chain.size() - 1);
    reaches.remove(reaches.size() - 1);
  }

  static LoamException cycle(Key holder) {
    return LoamException.invalid(
        "the references at " + holder + " form a cycle; see them with --edit, and change one");
  }

  static LoamException outOfReach(Key holder, Key key) {
    return new LoamException(
        LoamException.Kind.WRONG_TYPE,
        "cannot go on through " + holder + ": whoever wrote that reference could not reach " + key);
  }

  static LoamException noTarget(Key holder) {
    return new LoamException(
        LoamException.Kind.WRONG_TYPE,
        "cannot go on through " + holder + ": what it holds is not the path of a key");
  }
}
