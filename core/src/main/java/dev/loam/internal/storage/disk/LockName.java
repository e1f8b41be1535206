package dev.loam.internal.storage.disk;

/** The store's locks: each is one byte of the lock file, so the order is part of the format. */
public enum LockName {
  /** Appending to the log, or recovering it. */
  LOG("writing to"),
  /** Running an exclusive transaction. */
  TURN("running a transaction on"),
  /** Flushing the memtable to a run, changing the manifest, or deleting files. */
  MANIFEST("writing or checking a checkpoint of"),
  /** Compacting runs. It is taken before the manifest's lock. */
  MERGE("compacting"),
  /** Preparing the next log segment. */
  SPARE("preparing a log file of");

  /** What the holder is doing to the store, for messages. */
  final String activity;

  LockName(String activity) {
    this.activity = activity;
  }
}
