package dev.loam.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.LoamException;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.embedded.Embedded;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServerTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      --no-auth --listen=0.0.0.0:0 | loopback
      --apocrypha=0.0.0.0:0        | --allow-unauthenticated
      --apocrypha-whole-tree       | needs --apocrypha
      --listen=nonsense            | HOST:PORT
      --listen=127.0.0.1:65536     | HOST:PORT
      --erase-within=5             | needs a unit
      --tls-cert=c                 | --tls-key
      --tls-cert=c --tls-key=k     | PEM
      --log-level=loud             | --log-level
      --bootstrap                  | --node
      --store=                     | needs a directory
      --unknown                    | --unknown
      """)
  void badOptionsAreRefusedBeforeTheStoreIsMade(String arguments, String complaint) {
    Path store = directory.resolve("store");
    assertThatThrownBy(() -> TestServer.start(store, arguments.split(" ", -1)))
        .isInstanceOfSatisfying(
            LoamException.class, e -> assertThat(e.kind()).isEqualTo(LoamException.Kind.INVALID))
        .hasMessageContaining(complaint);
    assertThat(store).doesNotExist();
  }

  @Test
  void anEmptyTokenIsRefused() {
    assertThatThrownBy(() -> TestServer.start(directory, Map.of("LOAM_TOKEN", "")))
        .hasMessageContaining("LOAM_TOKEN");
  }

  @Test
  void theTokenFileIsPrivateAndLasts() throws IOException {
    TestServer.start(directory, Map.of()).close();
    Path file = directory.resolve("token");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
    String bearer = "bearer " + Files.readString(file).strip();
    try (TestServer again = TestServer.start(directory, Map.of())) {
      assertThat(again.get("/v1/tree", "Authorization", bearer).statusCode()).isEqualTo(200);
      assertThat(again.get("/v1/tree").statusCode()).isEqualTo(401);
    }
  }

  @Test
  void aStaleSocketIsReplacedAndALiveOneIsLeftAlone() throws IOException {
    Embedded.create(directory);
    UnixDomainSocketAddress socket = UnixDomainSocketAddress.of(directory.resolve("socket"));
    ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(socket).close();
    try (TestServer first = TestServer.start(directory)) {
      try (TestServer second = TestServer.start(directory)) {
        second.send("PUT", "/v1/tree/a", "1");
      }
      assertThat(first.get("/v1/tree/a").body()).isEqualTo("1");
      SocketChannel.open(socket).close();
    }
    assertThat(socket.getPath()).doesNotExist();
  }

  @Test
  void aStoreWithALongPathHasItsSocket() throws IOException {
    Path store = Files.createDirectory(directory.resolve("d".repeat(150)));
    Path shortcut = Files.createSymbolicLink(directory.resolve("s"), store);
    try (TestServer server = TestServer.start(store)) {
      SocketChannel.open(UnixDomainSocketAddress.of(shortcut.resolve("socket"))).close();
      assertThat(server.get("/healthz").statusCode()).isEqualTo(200);
    }
    assertThat(store.resolve("socket")).doesNotExist();
  }

  @Test
  void stoppingFinishesARequestThatHasBegunAndEndsWatches() throws IOException {
    TestServer server = TestServer.start(directory);
    try (RawHttp writer = new RawHttp(server.address("http"));
        RawHttp watcher = new RawHttp(server.address("http"))) {
      watcher.send(RawHttp.request("GET", "/v1/watch/b", "")).head();
      watcher.event();
      writer
          .send(
              "PUT /v1/tree/a HTTP/1.1\r\n"
                  + RawHttp.USUAL
                  + "Expect: 100-continue\r\nContent-Length: 1\r\n\r\n")
          .head();
      CompletableFuture<?> stopped =
          CompletableFuture.runAsync(
              () -> {
                try {
                  server.close();
                } catch (IOException e) {
                  throw new UncheckedIOException(e);
                }
              });
      assertThat(watcher.event()).isEmpty();
      assertThat(writer.send("7").receive().status()).isEqualTo(201);
      writer.endOutput();
      watcher.endOutput();
      stopped.join();
    }
    try (Store store = Loam.open(directory)) {
      assertThat(store.get(Key.of("a"))).hasValue(Value.of(7));
    }
  }
}
