package dev.loam.internal.storage.tree;

/** A layer of a {@link Tree} that lies in the heap. Snapshots share it, and it only grows. */
public interface Memtable {
  /** Returns roughly the heap that it takes by now, with what later snapshots have added. */
  long memoryBytes();
}
