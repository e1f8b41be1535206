package dev.loam.internal.machine;

import dev.loam.internal.storage.tree.Draft;
import dev.loam.internal.storage.tree.Index;
import dev.loam.internal.storage.tree.RangeWalk;
import dev.loam.internal.storage.tree.UniqueClaim;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds, among many claims, those whose keys no other entry has, and which so need no check. It
 * takes them in the order of their index, since a few steps of one walk cost less than starting
 * another.
 */
final class LoneClaims {
  private static final int FEWEST_CLAIMS = 64;
  private static final int MOST_STEPS = 24;

  /** After a walk that has not reached the next claim, so many claims each start their own. */
  private static final int CLAIMS_WITHOUT_STEPS = 16;

  private final Draft draft;
  private final Index index;
  private @Nullable RangeWalk walk;

  /** The entry that the walk has come to, or null after the last. */
  private byte @Nullable [] current;

  private int claimsUntilSteps;

  private record Numbered(int number, byte[] entry) {}

  private LoneClaims(Draft draft, Index index) {
    this.draft = draft;
    this.index = index;
  }

  /** Returns the places of the lone ones among the claims. It may leave some out. */
  static BitSet among(List<UniqueClaim> claims, Draft draft) {
    BitSet lone = new BitSet(0);
    if (claims.size() < FEWEST_CLAIMS) {
      return lone;
    }
    IdentityHashMap<Index, List<Numbered>> byIndex = new IdentityHashMap<>();
    for (int i = 0; i < claims.size(); i++) {
      UniqueClaim claim = claims.get(i);
      byIndex
          .computeIfAbsent(claim.index(), index -> new ArrayList<>())
          .add(new Numbered(i, claim.entry()));
    }
    byIndex.forEach(
        (index, sorted) -> {
          sorted.sort(Comparator.comparing(Numbered::entry, Arrays::compareUnsigned));
          new LoneClaims(draft, index).mark(sorted, lone);
        });
    return lone;
  }

  private void mark(List<Numbered> sorted, BitSet lone) {
    for (int i = 0; i < sorted.size(); i++) {
      byte[] entry = sorted.get(i).entry;
      byte[] keys = Arrays.copyOf(entry, index.nameAt(entry));
      // The walk has passed the keys of the claim before.
      if (i > 0 && startsWith(sorted.get(i - 1).entry, keys)) {
        continue;
      }
      moveTo(keys);
      if (Arrays.equals(current, entry)) {
        step();
      }
      lone.set(sorted.get(i).number, current == null || !startsWith(current, keys));
    }
  }

  /** Moves to the first entry that is not before some keys. */
  private void moveTo(byte[] keys) {
    boolean mayStep = walk != null && --claimsUntilSteps < 0;
    for (int left = mayStep ? MOST_STEPS : 0; left > 0 && isBefore(keys); left--) {
      step();
    }
    if (walk == null || isBefore(keys)) {
      claimsUntilSteps = mayStep ? CLAIMS_WITHOUT_STEPS : claimsUntilSteps;
      walk = index.walk(draft, keys, RangeWalk.END, false);
      step();
    }
  }

  private boolean isBefore(byte[] keys) {
    return current != null && Arrays.compareUnsigned(current, keys) < 0;
  }

  private void step() {
    current = walk != null && walk.next() ? walk.name() : null;
  }

  private static boolean startsWith(byte[] entry, byte[] keys) {
    return entry.length >= keys.length
        && Arrays.equals(entry, 0, keys.length, keys, 0, keys.length);
  }
}
