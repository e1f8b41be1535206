package dev.loam.bench;

import dev.loam.bench.BenchMain.Suite;
import java.util.Locale;

/** The measurements that can be run alone. Each adds one row to its suite's table, or a few. */
enum Row {
  EMBEDDED_READS(Suite.EMBEDDED),
  LONE_COMMITS(Suite.EMBEDDED),
  THREAD_COMMITS(Suite.EMBEDDED),
  BATCHES(Suite.EMBEDDED),
  LARGE_EDITS(Suite.SCALE),
  FIRST_KEY(Suite.SCALE),
  EVICTIONS(Suite.SCALE),
  SWEEP(Suite.SCALE),
  RECORDS(Suite.SCALE),
  PEAK_DISK(Suite.SCALE),
  SMALL_HEAP(Suite.SCALE),
  TABLE_IMPORT(Suite.SCALE),
  MOVES_AND_ITEMS(Suite.SCALE),
  START(Suite.SHELL),
  SMALL_IMPORT(Suite.SHELL),
  BUSY_SERVER(Suite.SHELL),
  BUSY_WRITER(Suite.SHELL),
  INDEXED_IMPORT(Suite.FIND),
  FIND_SCAN(Suite.FIND),
  FIND_TOP(Suite.FIND),
  FIND_JAVA(Suite.FIND),
  INDEXED_WRITES(Suite.FIND),
  PIPED_WRITES(Suite.SERVER),
  SINGLE_WRITES(Suite.SERVER),
  ONE_CONNECTION(Suite.SERVER),
  PIPED_READS(Suite.SERVER),
  SINGLE_READS(Suite.SERVER),
  MEMORY(Suite.SERVER),
  MIXED(Suite.SERVER),
  SKEWED(Suite.SERVER),
  REMOTE_JAVA(Suite.SERVER),
  HTTP(Suite.SERVER),
  CLIENTS(Suite.SERVER),
  LARGE_VALUES(Suite.SERVER),
  RESTART(Suite.SERVER),
  FLAT(Suite.SERVER),
  MEMORY_GROWTH(Suite.SERVER),
  IDLE_READS(Suite.LIFETIMES),
  TTL_WRITES(Suite.LIFETIMES),
  IDLE_HTTP(Suite.LIFETIMES),
  MASS_EXPIRY(Suite.LIFETIMES),
  HUMUS(Suite.LIFETIMES),
  ERASURE(Suite.LIFETIMES),
  PYTHON(Suite.LIBRARIES),
  ASYNCIO(Suite.LIBRARIES),
  NODE(Suite.LIBRARIES),
  STEPS(Suite.VERBS),
  CLAIMS(Suite.VERBS),
  LOAMC_CACHE(Suite.VERBS);

  final Suite suite;

  Row(Suite suite) {
    this.suite = suite;
  }

  /** Returns the name on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
