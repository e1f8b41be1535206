package dev.loam.internal.storage.checkpoint;

import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Member;
import dev.loam.internal.storage.tree.Members;
import dev.loam.internal.storage.tree.Names;
import dev.loam.internal.storage.tree.Overlay;
import dev.loam.internal.storage.tree.Prefetch;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One branch's members in several runs, newest first: an {@link Overlay} of any height. */
final class RunStack implements Members {
  private final RunMembers[] layers;

  private RunStack(RunMembers[] layers) {
    this.layers = layers;
  }

  static Members of(List<Members> newestFirst) {
    List<RunMembers> layers = new ArrayList<>();
    for (Members layer : newestFirst) {
      if (layer instanceof RunMembers some) {
        layers.add(some);
      }
    }
    return switch (layers.size()) {
      case 0 -> Members.none();
      case 1 -> layers.get(0);
      default -> new RunStack(layers.toArray(new RunMembers[0]));
    };
  }

  @Override
  public @Nullable Member find(byte[] name) {
    long hash = 0;
    for (int i = 0; i < layers.length; i++) {
      hash = hash(i, name, hash);
      Member member = layers[i].find(name, hash);
      if (member != null) {
        return member instanceof Branch top && !top.opaque ? join(top, i + 1) : member;
      }
    }
    return null;
  }

  /** Runs share their seed, unless one has come from a backup. */
  private long hash(int layer, byte[] name, long ofLayerAbove) {
    long seed = layers[layer].seed();
    return layer > 0 && seed == layers[layer - 1].seed() ? ofLayerAbove : Names.hash(seed, name);
  }

  private Branch join(Branch top, int fromLayer) {
    List<Members> found = new ArrayList<>();
    found.add(top.members);
    for (int i = fromLayer; i < layers.length && !top.opaque; i++) {
      if (layers[i].find(top.name) instanceof Branch under) {
        found.add(under.members);
        top.opaque = under.opaque;
      }
    }
    top.members = of(found);
    return top;
  }

  @Override
  public void foresee(byte[] name, Prefetch prefetch) {
    long hash = 0;
    for (int i = 0; i < layers.length; i++) {
      hash = hash(i, name, hash);
      layers[i].foresee(hash, name, prefetch);
    }
  }

  @Override
  public Cursor from(byte[] name) {
    return overlaid().from(name);
  }

  @Override
  public Cursor toCopy() {
    return overlaid().toCopy();
  }

  /** The oldest run is the largest, so its members are compared least often. */
  private Members overlaid() {
    Members all = layers[0];
    for (int i = 1; i < layers.length; i++) {
      all = Overlay.of(all, layers[i]);
    }
    return all;
  }
}
