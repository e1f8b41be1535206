package dev.loam.server.wire;

import static dev.loam.internal.client.BackedStore.backendOf;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.api.BugDetectors;
import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.loam.Key;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.commands.retry.SequencedWrite;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Command;
import dev.loam.internal.remote.Wire;
import dev.loam.internal.value.codec.Encoder;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Any bytes on a connection with a limited token get an orderly answer and nothing from outside its
 * subtree. The token is read-only, so that no input can subscribe a URL for the server to call.
 */
class WireFuzzTest {
  private static final Key MINE = Key.of("m");
  private static final Key THEIRS = Key.of("s");
  private static final String TOKEN = Token.newSecret();
  private static final Value SECRET = Value.of(Token.newSecret());
  private static Served served;
  private static Store owner;

  @BeforeAll
  static void serve() {
    served = new Served();
    owner = served.connect();
    owner.put(THEIRS, SECRET);
    owner.put(MINE, Value.parse("{\"a\":[1,2],\"b\":\"!s\"}"));
    backendOf(owner).execute(new TokenCommands.Create(Token.of(TOKEN), new Access(MINE, true)));
  }

  @AfterAll
  static void stop() throws Exception {
    served.afterEach(null);
  }

  static Stream<byte[]> frames() {
    Command<?> put = new Writes.Put(THEIRS, Value.NULL, null);
    Command<?> commit =
        new SequencedWrite(1, 1, 1, 0, Composites.Batch.of(new Reads.Revision(), put));
    return Stream.of(
        join(frame(Wire.Request.EXECUTE, new Reads.Get(THEIRS)), frame(Wire.Request.PING)),
        join(frame(Wire.Request.PRINT, new Reads.Export(Key.root(), 2))),
        join(frame(Wire.Request.WORDS).number(2).text("m").text("b")),
        join(frame(Wire.Request.WORDS_AND_INPUT).number(2).text("s").text("--put").text("x")),
        // A feed, and then a length past the limit, after which the server reads no more.
        HexFormat.of().parseHex("0700000008010001016d0000000a0b"),
        join(frame(Wire.Request.BACKUP), frame(Wire.Request.CHECK)),
        join(frame(Wire.Request.FOLLOW).u8(0).key(THEIRS).signed(0)),
        join(frame(Wire.Request.FOLLOW).u8(0).key(MINE).signed(0)),
        join(
            frame(Wire.Request.BEGIN).u8(0).number(1000),
            frame(Wire.Request.STEP, new Reads.Get(THEIRS)),
            frame(Wire.Request.COMMIT, commit),
            frame(Wire.Request.END)));
  }

  @MethodSource
  @FuzzTest(maxDuration = "30s")
  void frames(byte[] bytes) throws Exception {
    int port = served.server().uri().getPort();
    String upgrade =
        "GET %s HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: %s\r\n"
                .formatted(Wire.PATH, Wire.PROTOCOL)
            + ("Authorization: Bearer " + TOKEN + "\r\n\r\n");
    try (AutoCloseable ownServerOnly =
            BugDetectors.allowNetworkConnections((host, to) -> to == port);
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout((int) Served.PATIENT.toMillis());
      socket.getOutputStream().write(upgrade.getBytes(UTF_8));
      assertThat(socket.getInputStream().readNBytes(12)).asString(UTF_8).endsWith("101");
      socket.getOutputStream().write(bytes);
      socket.shutdownOutput();

      assertThat(answers(socket.getInputStream()))
          .doesNotContain(SECRET.asString(), "the server failed");
    }
    assertThat(owner.get(THEIRS)).contains(SECRET);
  }

  /** Reads to the end, or to a beat: a feed lasts for as long as its client listens. */
  private static String answers(InputStream in) throws IOException {
    String beat = "\3\0\0\0\1\0";
    StringBuilder all = new StringBuilder();
    byte[] piece = new byte[4096];
    for (int length; all.indexOf(beat) < 0 && (length = in.read(piece)) >= 0; ) {
      all.append(new String(piece, 0, length, ISO_8859_1));
    }
    return all.toString();
  }

  private static Encoder frame(Wire.Request type, Command<?>... body) {
    Encoder frame = Wire.start(type, 1);
    Stream.of(body).forEach(command -> command.encode(frame));
    return frame;
  }

  private static byte[] join(Encoder... frames) {
    Encoder all = new Encoder();
    Stream.of(frames).forEach(frame -> all.raw(Wire.seal(frame).array(), 0, frame.size()));
    return all.toByteArray();
  }
}
