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
 * Which directory each founder had when it introduced itself to this node. That is known before
 * there is a log. The node's own name is added once the others have accepted its directory.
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

  /** Returns whether another directory than this one has gone by a name. */
  public boolean knowsAnother(String node, String directory) {
    Value known = directories.get(node);
    return known != null && !known.asString().equals(directory);
  }

  /** Remembers a founder's directory for good, and returns false if it has had another. */
  public synchronized boolean meet(String node, String directory) throws IOException {
    if (!directories.containsKey(node)) {
      Map<String, Value> more = new TreeMap<>(directories);
      more.put(node, Value.of(directory));
      disk.replace(FILE, Value.object(more).toJson().getBytes(UTF_8));
      directories = more;
    }
    return !knowsAnother(node, directory);
  }

  /** Returns whether the node may take part in Raft: no other directory has had its name. */
  public boolean isWelcome() {
    return directories.containsKey(self.node());
  }

  public void markWelcome() throws IOException {
    meet(self.node(), self.directory());
  }
}
