package dev.loam.internal.remote;

import dev.loam.internal.backend.Backend;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reaches a store through its server. */
public final class Remote {
  /** The name of a server's Unix socket in its store's directory. */
  public static final String SOCKET_FILE = "socket";

  private static final long TIMEOUT_MILLIS = 10_000;

  private Remote() {}

  /**
   * Returns a backend on one server, or on the nodes of a cluster. It connects when it is first
   * used. A URL is {@code http://}, {@code https://} or a {@link #socketUri}.
   */
  public static Backend connect(List<URI> servers, @Nullable String token, @Nullable Path caFile) {
    return new RemoteBackend(new Servers(servers, token, caFile, TIMEOUT_MILLIS));
  }

  /**
   * Returns a backend with another timeout than ten seconds. It is how long a call keeps trying
   * after it has lost its server, and how long a transaction outlives a client that has fallen
   * silent.
   */
  public static Backend connect(
      List<URI> servers, @Nullable String token, @Nullable Path caFile, Duration timeout) {
    return new RemoteBackend(new Servers(servers, token, caFile, timeout.toMillis()));
  }

  /** Returns the URL of a server's Unix socket. */
  public static URI socketUri(Path socket) {
    return URI.create(ServerAddress.UNIX + "://" + socket.toUri().getRawPath());
  }
}
