package dev.loam.server.wire;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.LoamException;
import dev.loam.Store;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.remote.Remote;
import dev.loam.server.TestServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A new store behind a server, with the clients and proxies of one test. */
final class Served implements AfterEachCallback {
  /** Long enough that a busy machine never makes a client give up. */
  static final Duration PATIENT = Duration.ofSeconds(60);

  static final Duration IMPATIENT = Duration.ofSeconds(2);

  private final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>();
  private final Path directory;
  private TestServer server;

  Served() {
    try {
      directory = Files.createTempDirectory("loam");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static AbstractThrowableAssert<?, ?> assertRefused(
      LoamException.Kind kind, ThrowingCallable call) {
    return assertThatThrownBy(call)
        .isInstanceOf(LoamException.class)
        .hasFieldOrPropertyWithValue("kind", kind);
  }

  Path directory() {
    return directory;
  }

  Path store() {
    return directory.resolve("store");
  }

  /** Returns the server, which is started if there is none yet. */
  synchronized TestServer server() {
    if (server == null) {
      server = another();
    }
    return server;
  }

  /** Starts a further server on the same store, as a cluster's nodes serve one tree. */
  TestServer another(String... arguments) {
    return keep(TestServer.start(store(), arguments));
  }

  Store connect() {
    return connect(PATIENT, server().uri());
  }

  Store connect(Duration patience, URI... servers) {
    return keep(
        new BackedStore(Remote.connect(List.of(servers), TestServer.TOKEN, null, patience)));
  }

  FaultyProxy proxy() throws IOException {
    return keep(new FaultyProxy(server().uri()));
  }

  <T extends AutoCloseable> T keep(T resource) {
    opened.push(resource);
    return resource;
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    for (AutoCloseable resource : opened) {
      resource.close();
    }
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
