package dev.loam.cluster.storage;

import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.Failures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/**
 * The checksum of all commits up to a checkpoint. The file lies beside the checkpoint, and is sent
 * with it.
 *
 * <pre>
 * earlier:4 | index:8 | checksum:4
 * </pre>
 *
 * It is written ahead of the checkpoint at that index, so it also has the checksum of the one
 * before. Without the file the checksum is 0, from which every node starts.
 */
public final class ChecksumFile {
  public static final String NAME = "checksum";

  private static final int BYTES = 16;

  private ChecksumFile() {}

  /** Returns the checksum of the checkpoint at an index. */
  public static int read(Disk tree, long checkpointIndex) throws IOException {
    ByteBuffer content;
    try {
      content = ByteBuffer.wrap(Files.readAllBytes(Path.of(tree.path(NAME))));
    } catch (NoSuchFileException none) {
      return 0;
    }
    if (content.remaining() != BYTES) {
      throw Failures.damaged(tree, NAME, "has the wrong length");
    }
    int earlier = content.getInt();
    return checkpointIndex < content.getLong() ? earlier : content.getInt();
  }

  /** Stores the checksum of the checkpoint that will follow the present one. */
  public static void write(Disk tree, long presentIndex, long nextIndex, int next)
      throws IOException {
    int present = read(tree, presentIndex);
    tree.replace(
        NAME, ByteBuffer.allocate(BYTES).putInt(present).putLong(nextIndex).putInt(next).array());
  }
}
