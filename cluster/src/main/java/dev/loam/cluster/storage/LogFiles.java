package dev.loam.cluster.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The files of Ratis's log, seen from outside. */
public final class LogFiles {
  private static final Pattern CLOSED_SEGMENT = Pattern.compile("log_\\d+-(\\d+)");

  /** Two changes of a directory within this time may give it the same modification time. */
  private static final long STAMP_GRAIN_MILLIS = 20;

  private final Path directory;
  private @Nullable FileTime syncedStamp;

  public LogFiles(NodeDirectory node) {
    this.directory = node.log();
  }

  /** Makes the names of new segments durable, and that of the file with the term and the vote. */
  public synchronized void syncLogDirectory() throws IOException {
    long now = System.currentTimeMillis();
    FileTime stamp = Files.getLastModifiedTime(directory);
    if (!stamp.equals(syncedStamp)) {
      Syncs.one(directory);
      // A time in whole seconds suggests a file system that keeps no finer ones.
      long grain = stamp.toMillis() % 1000 == 0 ? 2000 : STAMP_GRAIN_MILLIS;
      syncedStamp = Math.abs(now - stamp.toMillis()) > grain ? stamp : null;
    }
  }

  /** Returns the last index of each closed segment, in order. Only those can be purged. */
  public long[] closedSegmentEnds() throws IOException {
    return Syncs.children(directory).stream()
        .map(file -> CLOSED_SEGMENT.matcher(file.getFileName().toString()))
        .filter(Matcher::matches)
        .mapToLong(name -> Long.parseLong(name.group(1)))
        .sorted()
        .toArray();
  }
}
