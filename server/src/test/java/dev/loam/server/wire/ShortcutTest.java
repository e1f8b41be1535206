package dev.loam.server.wire;

import static dev.loam.server.wire.Served.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.LoamException.Kind;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.embedded.Embedded;
import dev.loam.internal.remote.LocalServerQuery;
import dev.loam.internal.remote.Remote;
import dev.loam.internal.remote.Wire;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One query through the store's socket gives what the files would, whatever the server does. */
@Timeout(120)
class ShortcutTest {
  @RegisterExtension final Served served = new Served();
  private int openCount;

  private Path socket() {
    return served.store().resolve(Remote.SOCKET_FILE);
  }

  private Backend openFiles() {
    openCount++;
    return Embedded.openBriefly(served.store());
  }

  private String print(Path socket, String... words) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    new LocalServerQuery(socket, this::openFiles).print(Query.parse(List.of(words)), out);
    return out.toString(UTF_8);
  }

  @Test
  void theServerAnswersReadsWritesAndRefusals() throws IOException {
    served.connect().increment(Key.of("n"), 1);

    assertThat(print(socket(), "n", "--incr")).isEqualTo("2\n");
    assertThat(print(socket(), "n")).isEqualTo("2\n");
    assertRefused(Kind.MISSING, () -> print(socket(), "-s", "absent"));
    assertRefused(Kind.CONDITION_FAILED, () -> print(socket(), "--if-absent", "n", "=", "x"));
    assertThat(openCount).as("on a busy machine, some may be left to the files").isLessThan(4);
  }

  @Test
  void longOutputComesFromTheFiles() throws IOException {
    served.connect().put(Key.of("a", "b"), Value.of("x".repeat(2 << 20)));

    assertThat(print(socket(), "a")).hasSizeGreaterThan(2 << 20);
    assertThat(openCount).isEqualTo(1);
  }

  @Test
  void aServerThatIsGoneOrSilentIsDoneWithout() throws IOException {
    Path silent = served.directory().resolve("silent");
    listen(silent);

    assertThat(print(socket(), "n", "--incr")).isEqualTo("1\n");
    assertThat(print(silent, "n", "--incr")).isEqualTo("2\n");
  }

  @Test
  void aWriteAppliesOnceThoughItsCopyReachesTheServerAndNoReplyComesBack() throws Exception {
    served.server();
    Path relay = served.directory().resolve("relay");
    ServerSocketChannel listener = listen(relay);
    SocketChannel server = served.keep(SocketChannel.open(UnixDomainSocketAddress.of(socket())));
    ByteBuffer hello = frame(server);
    FutureTask<ByteBuffer> relaying =
        new FutureTask<>(
            () -> {
              try (SocketChannel client = listener.accept()) {
                client.write(hello);
                server.write(frame(client));
                return frame(server);
              }
            });
    new Thread(relaying).start();

    assertThat(print(relay, "n", "--incr")).isEqualTo("1\n");
    relaying.get();
    assertThat(openCount).isEqualTo(1);
    assertThat(served.connect().fetch(Key.of("n")).asLong()).isEqualTo(1);
  }

  private ServerSocketChannel listen(Path path) throws IOException {
    return served
        .keep(ServerSocketChannel.open(StandardProtocolFamily.UNIX))
        .bind(UnixDomainSocketAddress.of(path));
  }

  private static ByteBuffer frame(SocketChannel channel) throws IOException {
    byte[] head = Channels.newInputStream(channel).readNBytes(Wire.LENGTH_BYTES);
    int length = ByteBuffer.wrap(head).order(ByteOrder.LITTLE_ENDIAN).getInt();
    byte[] body = Channels.newInputStream(channel).readNBytes(length);
    return ByteBuffer.allocate(head.length + length).put(head).put(body).flip();
  }
}
