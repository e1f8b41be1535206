package dev.loam;

import dev.loam.internal.client.BackedStore;
import dev.loam.internal.embedded.Embedded;
import dev.loam.internal.remote.Remote;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Opens stores. */
public final class Loam {
  private Loam() {}

  /**
   * Opens the store in a directory, which is created by the first write. Any number of threads and
   * processes may have it open at once.
   */
  public static Store open(Path directory) {
    return open(directory, Settings.DEFAULTS);
  }

  /** Opens the store in a directory with other settings than the default ones. */
  public static Store open(Path directory, Settings settings) {
    return new BackedStore(Embedded.open(directory, settings));
  }

  /** Connects to a server, with its token, or with null if it needs none. */
  public static Store connect(URI server, @Nullable String token) {
    return connect(List.of(server), token, null);
  }

  /**
   * Connects to a server, or to whichever node of a cluster answers.
   *
   * @param caFile PEM certificates to trust for https, in place of the system's
   */
  public static Store connect(List<URI> servers, @Nullable String token, @Nullable Path caFile) {
    return new BackedStore(Remote.connect(servers, token, caFile));
  }
}
