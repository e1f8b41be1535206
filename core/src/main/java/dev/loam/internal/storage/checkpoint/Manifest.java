package dev.loam.internal.storage.checkpoint;

import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.DiskFile;
import dev.loam.internal.storage.disk.Failures;
import dev.loam.internal.storage.format1.OldManifest;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The list of a checkpoint's runs, and the file that makes a directory a store.
 *
 * <pre>
 * manifest  "loam" | format:4 | salt:8 | seed:8 | generation | position | mark | revision
 *           | nextNumber | density | runCount | run... | crc32c:4
 * run       revision | erasureSince | partCount | part...
 * part      id | bytes | expiryClass | start | records | tombstones | historyBytes
 *           | historyDue
 * </pre>
 *
 * Fields without a width are numbers as {@link Encoder} writes them. The first eight bytes and the
 * checksum at the end keep their meaning in every format.
 *
 * @param format {@link #FORMAT}, unless this stands for a manifest of format 1
 * @param salt random, and mixed into the checksums of the log
 * @param seed random, and mixed into the hashes of keys. A backup keeps that of its original.
 * @param generation rises with every change of the manifest
 * @param position the place in the source of commits up to which the runs hold everything
 * @param mark the source's own note: the oldest log segment that is kept, or the term of Raft's
 *     entry
 * @param nextNumber see {@link Tree#nextNumber}
 * @param density the bytes that 1,000 of the tree's weight took when all runs were last merged
 * @param runs newest first
 */
public record Manifest(
    int format,
    long salt,
    long seed,
    long generation,
    long position,
    long mark,
    long revision,
    long nextNumber,
    long density,
    List<Run> runs) {
  public static final String FILE = "manifest";
  public static final int FORMAT = 2;

  static final long UNIT_DENSITY = 1000;

  private static final long MAGIC = 'l' | ('o' << 8) | ('a' << 16) | ('m' << 24);
  private static final int MAX_BYTES = 1 << 20;

  /**
   * One run.
   *
   * @param revision the store's revision when its newest layer was made
   * @param erasureSinceMillis see {@link Tree#erasureSinceMillis}
   * @param parts those of each class are in the order of their keys
   */
  public record Run(long revision, long erasureSinceMillis, List<Part> parts) {
    Run with(List<Part> others) {
      return new Run(revision, erasureSinceMillis, others);
    }

    Run without(List<Part> some) {
      List<Part> kept = new ArrayList<>();
      for (Part part : parts) {
        if (!part.isAmong(some)) {
          kept.add(part);
        }
      }
      return with(kept);
    }

    long bytes() {
      long total = 0;
      for (Part part : parts) {
        total += part.bytes() - part.start();
      }
      return total;
    }
  }

  /**
   * One file of a run.
   *
   * @param start where the records begin that a merge under way has not yet copied; mostly 0
   * @param historyBytes how many of its bytes are the history's
   * @param historyDueMillis when something in that history expires, if ever
   */
  public record Part(
      long id,
      long bytes,
      int expiryClass,
      long start,
      long records,
      long tombstones,
      long historyBytes,
      long historyDueMillis) {
    /** Makes a sticky part without any history. */
    Part(long id, long bytes, long records) {
      this(id, bytes, ExpiryClass.STICKY, 0, records, 0, 0, Node.NEVER);
    }

    public String fileName() {
      return PartFile.PREFIX + id;
    }

    /** A record's own equals would cost a cold JVM many milliseconds. */
    boolean isAmong(List<Part> parts) {
      for (Part other : parts) {
        if (other.id == id) {
          return true;
        }
      }
      return false;
    }

    Part from(long newStart) {
      return new Part(
          id, bytes, expiryClass, newStart, records, tombstones, historyBytes, historyDueMillis);
    }
  }

  Manifest(
      long salt,
      long seed,
      long generation,
      long position,
      long mark,
      long revision,
      long nextNumber,
      long density,
      List<Run> runs) {
    this(FORMAT, salt, seed, generation, position, mark, revision, nextNumber, density, runs);
  }

  /** Returns whether the checkpoint must be {@linkplain Checkpoints#migrate migrated} to change. */
  public boolean isOldFormat() {
    return format != FORMAT;
  }

  /** Returns the manifest of a store that holds nothing. */
  public static Manifest empty(long salt, long position, long mark) {
    return new Manifest(salt, salt, 1, position, mark, 0, 1, UNIT_DENSITY, List.of());
  }

  /** Returns the next manifest, with other runs that hold the same tree. */
  Manifest withRuns(List<Run> others, long newDensity) {
    return new Manifest(
        salt,
        seed,
        generationWith(others),
        position,
        mark,
        revision,
        nextNumber,
        newDensity,
        others);
  }

  /** Returns the next generation. It is at least the id of each part, so no id is used twice. */
  long generationWith(List<Run> others) {
    if (isOldFormat()) {
      throw new IllegalStateException("a checkpoint of format 1 is only read");
    }
    long next = generation + 1;
    for (Run run : others) {
      for (Part part : run.parts()) {
        next = Math.max(next, part.id());
      }
    }
    return next;
  }

  public List<Part> parts() {
    List<Part> all = new ArrayList<>();
    for (Run run : runs) {
      all.addAll(run.parts());
    }
    return all;
  }

  public long bytes() {
    return bytesOf(runs);
  }

  /** Returns the size of the files, with what a merge under way has already copied out of them. */
  long fileBytes() {
    long total = 0;
    for (Part part : parts()) {
      total += part.bytes();
    }
    return total;
  }

  /** Returns when something in the history of these files expires, if ever. */
  public long historyDueMillis() {
    long earliest = Node.NEVER;
    for (Part part : parts()) {
      earliest = Math.min(earliest, part.historyDueMillis());
    }
    return earliest;
  }

  static long historyBytesOf(List<Run> some) {
    long total = 0;
    for (Run run : some) {
      for (Part part : run.parts()) {
        total += part.historyBytes();
      }
    }
    return total;
  }

  static long bytesOf(List<Run> some) {
    long total = 0;
    for (Run run : some) {
      total += run.bytes();
    }
    return total;
  }

  /** Returns when the oldest data ended that may still be in files, or {@link Node#NEVER}. */
  public long erasureSinceMillis() {
    return erasureSinceMillis(runs);
  }

  static long erasureSinceMillis(List<Run> some) {
    long earliest = Node.NEVER;
    for (Run run : some) {
      earliest = Math.min(earliest, run.erasureSinceMillis());
    }
    return earliest;
  }

  /** Returns the directory's manifest, or null if it has none. */
  public static @Nullable Manifest read(Disk disk) throws IOException {
    byte[] content;
    try (DiskFile file = disk.open(FILE)) {
      content = new byte[(int) Math.min(file.size(), MAX_BYTES)];
      file.read(0, content, 0, content.length);
    } catch (NoSuchFileException e) {
      return null;
    }
    int end = content.length - Integer.BYTES;
    Decoder in = Decoder.trusted(content, 0, end);
    if (end < Long.BYTES
        || in.fixed(Integer.BYTES) != MAGIC
        || Decoder.trusted(content, end, content.length).fixed(Integer.BYTES)
            != Checksums.of(content, end)) {
      throw Failures.damaged(disk, FILE, "fails its checksum");
    }
    long format = in.fixed(Integer.BYTES);
    if (format == OldManifest.FORMAT) {
      return OldCheckpoints.decodeManifest(in);
    } else if (format != FORMAT) {
      throw new IOException(
          "it has format "
              + format
              + ", and this release of Loam reads format "
              + FORMAT
              + "; upgrade Loam");
    }
    return new Manifest(
        in.fixed(Long.BYTES),
        in.fixed(Long.BYTES),
        in.number(),
        in.number(),
        in.number(),
        in.number(),
        in.number(),
        in.number(),
        readRuns(in));
  }

  private static List<Run> readRuns(Decoder in) {
    List<Run> runs = new ArrayList<>();
    for (int left = in.count(); left > 0; left--) {
      Run run = new Run(in.number(), in.number(), new ArrayList<>());
      for (int parts = in.count(); parts > 0; parts--) {
        run.parts()
            .add(
                new Part(
                    in.number(),
                    in.number(),
                    in.u8(),
                    in.number(),
                    in.number(),
                    in.number(),
                    in.number(),
                    in.number()));
      }
      runs.add(run);
    }
    return runs;
  }

  /** Makes this the directory's manifest, durably. */
  public void write(Disk disk) throws IOException {
    Encoder out =
        new Encoder()
            .fixed(MAGIC, Integer.BYTES)
            .fixed(FORMAT, Integer.BYTES)
            .fixed(salt, Long.BYTES);
    out.fixed(seed, Long.BYTES).number(generation).number(position).number(mark).number(revision);
    out.number(nextNumber).number(density).number(runs.size());
    for (Run run : runs) {
      out.number(run.revision()).number(run.erasureSinceMillis()).number(run.parts().size());
      for (Part part : run.parts()) {
        out.number(part.id()).number(part.bytes()).u8(part.expiryClass()).number(part.start());
        out.number(part.records()).number(part.tombstones());
        out.number(part.historyBytes()).number(part.historyDueMillis());
      }
    }
    disk.replace(
        FILE, out.fixed(Checksums.of(out.array(), out.size()), Integer.BYTES).toByteArray());
  }
}
