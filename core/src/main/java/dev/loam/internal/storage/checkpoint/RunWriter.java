package dev.loam.internal.storage.checkpoint;

import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.TempFile;
import dev.loam.internal.storage.history.HistoryRecords;
import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.storage.tree.Tree;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes records, in the order of their keys, into temporary parts: one for each {@link
 * ExpiryClass} at a time. Closing it deletes those that have not been named.
 */
final class RunWriter implements Closeable {
  static final String TEMP_SUFFIX = ".tmp";

  private static final long LARGEST_PART_BYTES = 1 << 30;

  /** Each part costs a new JVM 0.4 ms, so a large store has larger parts rather than many more. */
  private static final int PARTS_IN_A_STORE = 7;

  /** On few cores, a commit would otherwise wait for the rest of a merge's time slice. */
  private static final int YIELD_RECORDS = 256;

  /** Loam's own threads are daemons. A caller who waits for the run should not give way. */
  private final boolean isBackground = Thread.currentThread().isDaemon();

  private final Disk disk;
  private final String tempPrefix;
  private final long seed;
  private final long revision;
  private final long nextNumber;
  private final long nowMillis;
  private final long partBytes;
  private final int highestClass;

  private final @Nullable NewPart[] open = new NewPart[ExpiryClass.COUNT];
  private final List<NewPart> unnamed = new ArrayList<>();
  private long openBytes;
  private boolean takesSticky = true;
  private boolean keepsHistoryApart;

  private static final class NewPart {
    final TempFile temp;
    final PartOutput output;
    final int expiryClass;
    @Nullable PartWriter writer;
    long bytes;
    long records;
    long tombstones;
    long historyBytes;
    long historyDueMillis = Node.NEVER;

    NewPart(TempFile temp, int expiryClass) {
      this.temp = temp;
      this.output = new PartOutput(temp.file());
      this.expiryClass = expiryClass;
    }
  }

  /**
   * Makes a writer. The caller holds the lock that goes with the prefix.
   *
   * @param tree the whole store, by which the parts' size and the records' classes are chosen
   * @param revision that of the newest commit in the run
   */
  RunWriter(
      Checkpoints checkpoints, String tempPrefix, Tree tree, long revision, int highestClass) {
    this.disk = checkpoints.disk;
    this.tempPrefix = tempPrefix;
    this.seed = tree.layers().seed;
    this.revision = revision;
    this.nextNumber = tree.nextNumber();
    this.nowMillis = tree.modifiedMillis();
    this.highestClass = highestClass;
    this.partBytes = partBytesFor(tree, checkpoints);
  }

  /** Returns the size at which the files of a store's runs are cut. */
  static long partBytesFor(Tree tree, Checkpoints checkpoints) {
    return Math.max(
        checkpoints.partBytes, Math.min(LARGEST_PART_BYTES, tree.weight() / PARTS_IN_A_STORE));
  }

  /** Writes the history's sticky chunks and contents as {@link HistoryParts}. */
  void keepHistoryApart() {
    keepsHistoryApart = true;
  }

  private int classOf(LayerRecord record) {
    int expiryClass = Math.min(highestClass, ExpiryClass.of(record.likelyEndMillis(), nowMillis));
    if (expiryClass != ExpiryClass.STICKY) {
      return expiryClass;
    } else if (keepsHistoryApart) {
      return ExpiryClass.apartFor(record.parent);
    }
    return takesSticky ? expiryClass : highestClass;
  }

  /** Keeps what has become sticky in the highest class, for a run whose sticky parts stay. */
  void avoidStickyParts() {
    takesSticky = false;
  }

  /** Returns whether the next record would begin new parts. */
  boolean isFull() {
    return openBytes >= partBytes;
  }

  @SuppressWarnings("ThreadPriorityCheck") // Nothing but latency depends on the yield.
  void add(LayerRecord record) throws IOException {
    if (isFull()) {
      endParts();
    }
    int expiryClass = classOf(record);
    NewPart part = open[expiryClass];
    if (part == null) {
      part =
          new NewPart(new TempFile(disk, tempPrefix + unnamed.size() + TEMP_SUFFIX), expiryClass);
      open[expiryClass] = part;
      unnamed.add(part);
    }
    if (part.writer == null) {
      part.writer = new PartWriter(part.output, seed);
    }
    openBytes -= part.writer.size();
    part.writer.add(record);
    openBytes += part.writer.size();
    if (++part.records % YIELD_RECORDS == 0 && isBackground) {
      Thread.yield();
    }
    part.tombstones += record.isTombstone() ? 1 : 0;
    if (HistoryRecords.holdsPast(record.parent)) {
      part.historyBytes += HistoryRecords.storedBytes(record);
      part.historyDueMillis = Math.min(part.historyDueMillis, HistoryRecords.dueMillis(record));
    }
  }

  /** Finishes and syncs the open parts. */
  void endParts() throws IOException {
    for (int expiryClass = 0; expiryClass < open.length; expiryClass++) {
      NewPart part = open[expiryClass];
      if (part != null && part.writer != null) {
        part.bytes = part.writer.finish(revision, nextNumber);
        part.output.finish();
        part.writer = null;
      }
      open[expiryClass] = null;
    }
    openBytes = 0;
  }

  /**
   * Gives the parts that have been ended the names that follow a manifest's generation, durably.
   * The caller holds the manifest's lock.
   */
  List<Manifest.Part> name(Manifest old) throws IOException {
    List<Manifest.Part> named = new ArrayList<>();
    for (NewPart part : unnamed) {
      long id = old.generation() + 1 + named.size();
      named.add(
          new Manifest.Part(
              id,
              part.bytes,
              part.expiryClass,
              0,
              part.records,
              part.tombstones,
              part.historyBytes,
              part.historyDueMillis));
      part.temp.renameTo(PartFile.PREFIX + id);
    }
    close();
    disk.syncDirectory();
    return named;
  }

  @Override
  public void close() throws IOException {
    if (!unnamed.isEmpty()) {
      try (TempFile unused = unnamed.remove(unnamed.size() - 1).temp) {
        close();
      }
    }
  }
}
