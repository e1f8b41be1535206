package dev.loam.internal.storage.checkpoint;

import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.DiskFile;
import dev.loam.internal.storage.disk.Failures;
import dev.loam.internal.storage.tree.PendingErasure;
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
 * "loam" | format:4 | salt:8 | generation | position | mark | revision | count
 *        | (id | bytes | revision | remainsFrom | remainsSince)... | crc32c:4
 * </pre>
 *
 * Fields without a width are numbers as {@link Encoder} writes them. The first eight bytes and the
 * checksum at the end keep their meaning in every format.
 *
 * @param salt random, and mixed into the checksums and hashes of the store's other files
 * @param generation rises with every change of the manifest
 * @param position the place in the source of commits up to which the runs hold everything
 * @param mark the source's own note: the oldest log segment that is kept, or the term of Raft's
 *     entry
 * @param runs newest first
 */
public record Manifest(
    long salt, long generation, long position, long mark, long revision, List<Entry> runs) {
  public static final String FILE = "manifest";
  public static final int FORMAT = 1;
  private static final long MAGIC = 'l' | ('o' << 8) | ('a' << 16) | ('m' << 24);
  private static final int MAX_BYTES = 1 << 20;

  /**
   * One run.
   *
   * @param revision the store's revision when its newest layer was made
   * @param pendingErasure expired data that this run hides and that may still be in files
   */
  public record Entry(long id, long bytes, long revision, PendingErasure pendingErasure) {
    public String fileName() {
      return RunFile.PREFIX + id;
    }
  }

  /** Returns the manifest of a store that holds nothing. */
  public static Manifest empty(long salt, long position, long mark) {
    return new Manifest(salt, 1, position, mark, 0, List.of());
  }

  /** Returns the next generation, with other runs that hold the same tree. */
  Manifest withRuns(List<Entry> others) {
    return new Manifest(salt, generation + 1, position, mark, revision, others);
  }

  /** Returns the place of a run in the list, or -1. */
  int indexOf(long id) {
    for (int i = 0; i < runs.size(); i++) {
      if (runs.get(i).id() == id) {
        return i;
      }
    }
    return -1;
  }

  public long bytes() {
    long total = 0;
    for (Entry run : runs) {
      total += run.bytes();
    }
    return total;
  }

  public PendingErasure pendingErasure() {
    PendingErasure all = PendingErasure.NONE;
    for (Entry run : runs) {
      all = all.plus(run.pendingErasure());
    }
    return all;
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
    if (format != FORMAT) {
      throw new IOException(
          "it has format "
              + format
              + ", and this release of Loam reads format "
              + FORMAT
              + "; upgrade Loam");
    }
    return new Manifest(
        in.fixed(Long.BYTES), in.number(), in.number(), in.number(), in.number(), readRuns(in));
  }

  private static List<Entry> readRuns(Decoder in) {
    List<Entry> runs = new ArrayList<>();
    for (int left = in.count(); left > 0; left--) {
      runs.add(
          new Entry(
              in.number(), in.number(), in.number(), new PendingErasure(in.number(), in.number())));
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
    out.number(generation).number(position).number(mark).number(revision).number(runs.size());
    for (Entry run : runs) {
      out.number(run.id()).number(run.bytes()).number(run.revision());
      out.number(run.pendingErasure().fromRevision()).number(run.pendingErasure().sinceMillis());
    }
    disk.replace(
        FILE, out.fixed(Checksums.of(out.array(), out.size()), Integer.BYTES).toByteArray());
  }
}
