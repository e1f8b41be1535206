package dev.loam.internal.storage.layer;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stack of layers, newest first, that all hash their keys with one seed. */
public final class Layers {
  public final long seed;
  private final Layer[] layers;

  public Layers(long seed, List<? extends Layer> newestFirst) {
    this.seed = seed;
    this.layers = newestFirst.toArray(new Layer[0]);
  }

  public List<Layer> list() {
    return List.of(layers);
  }

  public boolean isEmpty() {
    return layers.length == 0;
  }

  /** Returns these layers with another one on top. */
  public Layers beneath(Layer top) {
    List<Layer> all = new ArrayList<>(list());
    all.add(0, top);
    return new Layers(seed, all);
  }

  /** Returns the newest record with a key, which may be a tombstone. */
  public @Nullable LayerRecord find(long parent, byte[] name) {
    return find(0, Names.hash(seed, parent, name), parent, name);
  }

  /** The same, given the key's hash and how many of the newest layers are known to lack it. */
  public @Nullable LayerRecord find(int missedLayers, long hash, long parent, byte[] name) {
    for (int i = missedLayers; i < layers.length; i++) {
      LayerRecord record = layers[i].find(hash, parent, name);
      if (record != null) {
        return record;
      }
    }
    return null;
  }

  /** The same, for one of the keys that have been {@linkplain #prefetch prefetched}. */
  public @Nullable LayerRecord find(Lookups lookups, int key, LayerRecord spare) {
    int layer = lookups.missedLayers[key];
    long place = lookups.foundPlaces[key];
    long hash = lookups.hashes[key];
    long parent = lookups.parents[key];
    byte[] name = lookups.names[key];
    LayerRecord record =
        place == 0 ? null : layers[layer++].findAt(place, hash, parent, name, spare);
    return record != null ? record : find(layer, hash, parent, name);
  }

  /** See {@link Layer#addCursors}. */
  public void addCursors(long parent, byte[] from, List<RecordCursor> cursors) {
    for (Layer layer : layers) {
      layer.addCursors(parent, from, cursors);
    }
  }

  /** See {@link Layer#canWalkBackward}. */
  public boolean canWalkBackward() {
    for (Layer layer : layers) {
      if (!layer.canWalkBackward()) {
        return false;
      }
    }
    return true;
  }

  /** See {@link Layer#addBackwardCursors}. */
  public void addBackwardCursors(long parent, byte[] before, List<RecordCursor> cursors) {
    for (Layer layer : layers) {
      layer.addBackwardCursors(parent, before, cursors);
    }
  }

  /** Starts a walk over all of a parent's members, tombstones included. */
  public MergeCursor members(long parent) {
    List<RecordCursor> cursors = new ArrayList<>();
    addCursors(parent, LayerRecord.NOTHING, cursors);
    return new MergeCursor(cursors);
  }

  /** Like {@link #prefetch}, for keys that are known to lie in no run. */
  public void prefetchFromMemory(Lookups lookups) {
    for (int i = 0; i < layers.length && lookups.openCount > 0; i++) {
      if (layers[i] instanceof Memtable.Snapshot) {
        layers[i].prefetch(lookups);
        lookups.closeFound(i);
      }
    }
    lookups.closeAll(layers.length);
  }

  public void prefetch(Lookups lookups) {
    for (int i = 0; i < layers.length && lookups.openCount > 0; i++) {
      if (layers[i].holdsMembers()) {
        layers[i].prefetch(lookups);
        lookups.closeFound(i);
      }
    }
  }
}
