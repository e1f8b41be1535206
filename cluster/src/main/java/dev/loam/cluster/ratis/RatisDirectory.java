package dev.loam.cluster.ratis;

import dev.loam.cluster.storage.NodeDirectory;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Ratis's files in a node's directory, with the checks and syncs that Ratis leaves out. It syncs no
 * directory, and no file that it has received.
 */
final class RatisDirectory {
  private static final Pattern CLOSED_SEGMENT = Pattern.compile("log_\\d+-(\\d+)");

  /** Two changes of a directory within this time may give it the same modification time. */
  private static final long STAMP_GRAIN_MILLIS = 20;

  private final NodeDirectory node;
  private final Path group;
  private final Path log;
  private @Nullable FileTime syncedStamp;

  /** Makes the files safe for Ratis to start on, and refuses a node that has lost them. */
  RatisDirectory(NodeDirectory node) throws IOException {
    this.node = node;
    this.group = node.raft().resolve(node.identity().group().toString());
    this.log = group.resolve("current");
    if (node.hasStarted() && !Files.exists(log.resolve("raft-meta"))) {
      // Ratis would start afresh, having forgotten its votes and the writes that it acknowledged.
      throw new IOException(
          "the node has lost its log; remove it from the cluster, and --join a new, empty one");
    }
    TornLogTail.cut(log);
    // Ratis takes whatever it finds for synced, though a killed process may not have synced it.
    syncAll(log);
  }

  /** Returns the directory of Ratis's one group, which holds its log and its snapshots. */
  Path group() {
    return group;
  }

  /** Syncs the files that Ratis creates at a first start. From then on their absence is a loss. */
  void markStarted() throws IOException {
    if (!node.hasStarted()) {
      syncAll(log);
      sync(group);
      sync(node.raft());
      node.markStarted();
    }
  }

  /** Makes the names of new segments durable, and that of the file with the term and the vote. */
  synchronized void syncLogDirectory() throws IOException {
    long now = System.currentTimeMillis();
    FileTime stamp = Files.getLastModifiedTime(log);
    if (!stamp.equals(syncedStamp)) {
      sync(log);
      // A time in whole seconds suggests a file system that keeps no finer ones.
      long grain = stamp.toMillis() % 1000 == 0 ? 2000 : STAMP_GRAIN_MILLIS;
      syncedStamp = Math.abs(now - stamp.toMillis()) > grain ? stamp : null;
    }
  }

  /** Returns the last index of each closed segment, in order. Only those can be purged. */
  long[] closedSegmentEnds() throws IOException {
    return children(log).stream()
        .map(file -> CLOSED_SEGMENT.matcher(file.getFileName().toString()))
        .filter(Matcher::matches)
        .mapToLong(name -> Long.parseLong(name.group(1)))
        .sorted()
        .toArray();
  }

  /** Syncs a file or a directory. */
  static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    }
  }

  /** Syncs a directory and all beneath it, if there is one. */
  static void syncAll(Path path) throws IOException {
    for (Path child : children(path)) {
      syncAll(child);
    }
    if (Files.exists(path)) {
      sync(path);
    }
  }

  /** Returns what a directory holds; nothing for a file, or a path that does not exist. */
  static List<Path> children(Path directory) throws IOException {
    if (!Files.isDirectory(directory)) {
      return List.of();
    }
    try (Stream<Path> children = Files.list(directory)) {
      return children.toList();
    }
  }
}
