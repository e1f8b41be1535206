package dev.loam.server.wire;

import static dev.loam.server.wire.Served.PATIENT;
import static dev.loam.server.wire.Served.assertRefused;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loam.Key;
import dev.loam.LoamException.Kind;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.remote.Wire;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.io.IOException;
import java.io.InputStream;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The bytes on the store's socket, and what the server makes of bad ones. */
@Timeout(120)
class WireFramesTest {
  private static final Key A = Key.of("a");

  @RegisterExtension final Served served = new Served();
  private SocketChannel socket;
  private InputStream in;

  private void open() throws IOException {
    socket =
        served.keep(
            SocketChannel.open(UnixDomainSocketAddress.of(served.store().resolve("socket"))));
    in = Channels.newInputStream(socket);
    assertThat(receive()).startsWith("000001").hasSize(22);
  }

  private void send(String hex) throws IOException {
    socket.write(ByteBuffer.wrap(HexFormat.of().parseHex(hex.replace(" ", ""))));
  }

  private void send(Encoder frame) throws IOException {
    socket.write(ByteBuffer.wrap(Wire.seal(frame).toByteArray()));
  }

  /** Returns the next frame that is no beat, in hexadecimal and without its length. */
  private String receive() throws IOException {
    int length = (int) Decoder.of(in.readNBytes(4)).fixed(4);
    String frame = HexFormat.of().formatHex(in.readNBytes(length));
    return frame.startsWith("01") ? receive() : frame;
  }

  private static String text(String hex) {
    return new String(HexFormat.of().parseHex(hex), ISO_8859_1);
  }

  @Test
  void theFormatIsPinned() throws IOException {
    served.connect().put(A, Value.of("x"));
    open();

    send("07000000 03 09 00 00 01 0161");
    assertThat(receive()).as("a get").isEqualTo("070901030178");
    send("05000000 00 00 01 0161");
    assertThat(receive()).as("a chunk of the word's output").isEqualTo("020002780a");
    assertThat(receive()).as("its exit").isEqualTo("03000000");
  }

  @Test
  void stringsTravelAsBareTextAndNobodyCanSendAMark() throws IOException {
    Store store = served.connect();
    store.put(Key.of("b"), Value.of("target"));
    open();

    send("0c000000 03 09 0100 01 0161 03 02 2162 00");
    assertThat(receive()).as("a put of !b").startsWith("0709");
    assertThat(store.query("a")).isEqualTo("!b\n");
    send("07000000 03 09 0000 01 0161");
    assertThat(receive()).as("a get").isEqualTo("07090103022162");
    send("0e000000 03 09 0100 01 0161 03 04 fe002162 00");
    assertThat(text(receive())).as("a put of a stored form").contains("not UTF-8");
  }

  @Test
  void aClientThatCannotStoreABackupIsToldToUpgrade() throws IOException {
    served.connect();
    open();
    send("02000000 05 00");
    assertThat(text(receive())).as("as 0.1.0 asks").endsWith("upgrade Loam");
    send("02000000 05 02");
    assertThat(receive()).as("a chunk").startsWith("0202");
  }

  @Test
  void malformedFramesAreRefusedOneByOne() throws IOException {
    Store store = served.connect();
    open();
    send("00000000");
    assertThat(text(receive())).contains("malformed");
    send(Wire.start(Wire.Request.STEP, 0).u8(0).u8(6));
    assertThat(text(receive())).contains("no transaction is open");

    Random random = new Random(3);
    for (int i = 0; i < 500; i++) {
      Encoder frame = Wire.start(Wire.Request.EXECUTE, 5);
      random.ints(random.nextInt(12), 0, 11).forEach(frame::u8);
      send(frame);
      assertThat(text(receive())).matches("(?s)[\7\10]\5.*").doesNotContain("the server failed");
    }
    store.put(A, Value.of(1));
  }

  @Test
  void anOversizedRequestIsRefusedBeforeItIsRead() throws IOException {
    Store store = served.connect();
    open();
    send("ffffff7f");
    assertThat(text(receive())).contains("32 MiB");
    assertThat(in.read()).isEqualTo(-1);

    Value part = Value.of(new byte[15 << 20]);
    assertRefused(Kind.LIMIT, () -> store.put(A, Value.list(part, part, part)));
    assertThat(store.contains(A)).isFalse();
  }

  @Test
  void aClientThatStallsIsTimedOut() throws IOException {
    var server = served.another("--timeout", "500ms");
    served.connect(PATIENT, server.uri()).put(A, Value.of("x".repeat(8 << 20)));
    open();
    Encoder print = Wire.start(Wire.Request.PRINT, 0);
    new Reads.Export(A, 0).encode(print);
    send(print);
    InputStream unread = in;

    open();
    send("09000000 03");
    assertThat(text(receive())).contains("did not arrive within 500ms");
    await()
        .atMost(PATIENT)
        .until(() -> server.get("/metrics").body().matches("(?s).*loam_timeouts_total [2-9].*"));
    assertThat(unread.readAllBytes().length).isLessThan(4 << 20);
  }
}
