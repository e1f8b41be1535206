package dev.loam.internal.storage.format1;

import dev.loam.internal.value.codec.Decoder;
import java.util.ArrayList;
import java.util.List;

/**
 * The list of a checkpoint's runs, newest first. The fields mean what they do in format 2.
 *
 * <pre>
 * manifest  "loam" | format:4 | salt:8 | generation | position | mark | revision | runCount
 *           | run... | crc32c:4
 * run       id | bytes | revision | erasureFromRevision | erasureSince
 * </pre>
 */
public record OldManifest(
    long salt, long generation, long position, long mark, long revision, List<Run> runs) {
  public static final int FORMAT = 1;

  /** One run, which is one file. */
  public record Run(
      long id, long bytes, long revision, long erasureFromRevision, long erasureSinceMillis) {}

  /** Reads what follows the format. */
  public static OldManifest decode(Decoder in) {
    return new OldManifest(
        in.fixed(Long.BYTES), in.number(), in.number(), in.number(), in.number(), decodeRuns(in));
  }

  private static List<Run> decodeRuns(Decoder in) {
    List<Run> runs = new ArrayList<>();
    for (int left = in.count(); left > 0; left--) {
      runs.add(new Run(in.number(), in.number(), in.number(), in.number(), in.number()));
    }
    return runs;
  }
}
