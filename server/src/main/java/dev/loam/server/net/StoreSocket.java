package dev.loam.server.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.loam.internal.embedded.Embedded;
import io.netty.channel.Channel;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The Unix socket in a store's directory. Whoever can reach it could read the files as well. */
public final class StoreSocket implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StoreSocket.class);
  private static final String NAME = "socket";

  /** What fits a socket's address on both Linux (108 bytes) and macOS (104). */
  private static final int LONGEST_PATH_BYTES = 100;

  private final Path socket;
  private @Nullable Object boundFileKey;

  private StoreSocket(Path socket) {
    this.socket = socket;
  }

  /**
   * Listens, in place of a socket that a killed server left, unless another server does or the
   * store is read-only.
   */
  public static StoreSocket open(Network network, Path store, Consumer<Channel> setUp)
      throws IOException {
    StoreSocket opened = new StoreSocket(store.toAbsolutePath().resolve(NAME));
    if (Embedded.isReadOnly(store)) {
      return opened;
    }
    byte[] path = opened.socket.toString().getBytes(UTF_8);
    if (path.length <= LONGEST_PATH_BYTES && path.length == opened.socket.toString().length()) {
      opened.bind(network, opened.socket, setUp);
      return opened;
    }
    // The limit is on the path that is given to bind, and a link makes that short and plain.
    Path shortcut;
    try {
      shortcut = Files.createTempDirectory("loam").resolve("store");
    } catch (IOException e) {
      LOG.warn(
          "this server serves its ports only: binding {} needs a writable java.io.tmpdir",
          opened.socket);
      return opened;
    }
    try {
      Files.createSymbolicLink(shortcut, store.toAbsolutePath());
      opened.bind(network, shortcut.resolve(NAME), setUp);
    } finally {
      Files.deleteIfExists(shortcut);
      Files.delete(requireNonNull(shortcut.getParent()));
    }
    return opened;
  }

  private void bind(Network network, Path address, Consumer<Channel> setUp) throws IOException {
    if (Files.exists(socket) && isAnswered(address)) {
      LOG.warn("another server answers on {}; this one serves its ports only", socket);
      return;
    }
    Files.deleteIfExists(socket);
    network.listen(NAME, address, setUp);
    Files.setPosixFilePermissions(socket, PosixFilePermissions.fromString("rw-------"));
    boundFileKey = fileKey();
  }

  private static boolean isAnswered(Path address) throws IOException {
    try (SocketChannel probe = SocketChannel.open(UnixDomainSocketAddress.of(address))) {
      return probe.isConnected();
    } catch (ConnectException refused) {
      return false;
    }
  }

  private Object fileKey() throws IOException {
    return Files.getAttribute(socket, "fileKey");
  }

  /** Removes the socket, unless it is another server's. */
  @Override
  public void close() throws IOException {
    if (boundFileKey != null && Files.exists(socket) && boundFileKey.equals(fileKey())) {
      Files.deleteIfExists(socket);
    }
  }
}
