package dev.loam.cluster.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Value;
import dev.loam.internal.storage.disk.LocalDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/**
 * The directory id with which each founder registered at this node. Founders register before there
 * is a log, so this has a file of its own. The node's own name is added once its peers have
 * accepted its directory.
 */
public final class KnownFounders {
  private static final String FILE = "acquaintances";

  private final LocalDisk disk;
  private final Identity self;
  private volatile Map<String, Value> directories;

  KnownFounders(LocalDisk disk, Identity self) throws IOException {
    this.disk = disk;
    this.self = self;
    this.directories =
        disk.exists(FILE)
            ? Value.parse(Files.readString(Path.of(disk.path(FILE)))).asMap()
            : Map.of();
  }

  /** Returns whether a different directory has registered under a node's name. */
  public boolean knowsAnother(String node, String directory) {
    Value known = directories.get(node);
    return known != null && !known.asString().equals(directory);
  }

  /** Records a founder's directory durably, and returns false if the name has had another. */
  public synchronized boolean register(String node, String directory) throws IOException {
    if (!directories.containsKey(node)) {
      Map<String, Value> more = new TreeMap<>(directories);
      more.put(node, Value.of(directory));
      disk.replace(FILE, Value.object(more).toJson().getBytes(UTF_8));
      directories = more;
    }
    return !knowsAnother(node, directory);
  }

  /** Returns whether the node may take part in Raft: no other directory has had its name. */
  public boolean isAccepted() {
    return directories.containsKey(self.node());
  }

  public void markAccepted() throws IOException {
    register(self.node(), self.directory());
  }
}
