package dev.loam.server;

import static dev.loam.server.ApocryphaClient.frame;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Value;
import dev.loam.internal.commands.query.Query;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ApocryphaListenerTest extends ServerFixture {
  private static final String HITS = "loam_reply_cache_hits_total";
  private static final String LONG = "x".repeat(2_000);

  private ApocryphaClient client;

  @BeforeEach
  void open() throws IOException {
    client = connectApocrypha();
  }

  @AfterEach
  void close() throws IOException {
    client.close();
  }

  @Test
  void theTranscriptReplaysThroughOnePipeline() throws IOException {
    List<Value> lines;
    try (InputStream in = Query.class.getResourceAsStream("apocrypha-transcript.jsonl")) {
      lines = new String(in.readAllBytes(), UTF_8).lines().map(Value::parse).toList();
    }
    assertThat(lines).hasSizeGreaterThan(100);
    for (Value line : lines) {
      client.send(frame(line.fetch("query").as(String[].class)));
    }
    for (Value line : lines) {
      if (line.get("error").isPresent()) {
        assertThat(client.receive()).as(line.toJson()).startsWith("error: ");
      } else {
        assertThat(client.receive()).as(line.toJson()).isEqualTo(line.fetch("reply").asString());
      }
    }
  }

  @Test
  void aPipelineDeeperThanTheServersQueueIsAnsweredInOrder() throws IOException {
    ByteArrayOutputStream requests = new ByteArrayOutputStream();
    for (int i = 0; i < 5_000; i++) {
      requests.write(i % 1_000 == 0 ? frame("a", "=", "" + i) : frame("a"));
    }
    client.send(requests.toByteArray());
    for (int i = 0; i < 5_000; i++) {
      assertThat(client.receive()).isEqualTo(i % 1_000 == 0 ? "" : (i - i % 1_000) + "\n");
    }
  }

  @Test
  void plainReadsAreAnsweredAlikeWithAndWithoutTheirCommand() throws IOException {
    Key root = Key.of("apocrypha");
    for (int i = 0; i < 300; i++) {
      store.put(root.child("wide").child("k" + i), Value.of("old " + i));
    }
    store.put(root.child("number"), Value.of(8));
    store.put(root.child("empty"), Value.of(""));
    store.put(root.child("text"), Value.of("!number"));
    store.put(root.child("large"), Value.of("x".repeat(5000)));
    store.put(root.child("packed"), Value.parse("{\"a\": \"b\"}"));
    store.put(root.child("ended"), Value.parse("{}"), Lifetime.ttl(Duration.ofMillis(1)));
    client.ask("reference", "=", "!wide k7");
    store.compact();
    for (int i = 0; i < 300; i += 3) {
      store.put(root.child("wide").child("k" + i), Value.of("new " + i));
      store.delete(root.child("wide").child("k" + (i + 1)));
    }
    List<String> others =
        List.of("number", "empty", "text", "large", "packed a", "ended", "reference", "number x");
    Random random = new Random(1);
    for (int round = 0; round < 30; round++) {
      List<String> reads = new ArrayList<>();
      ByteArrayOutputStream requests = new ByteArrayOutputStream();
      for (int i = 0; i < 40; i++) {
        reads.add(
            random.nextInt(20) == 0
                ? others.get(random.nextInt(others.size()))
                : "wide k" + (3 * random.nextInt(100) + random.nextInt(30) / 14 * 2 % 3));
        requests.write(frame(reads.get(i).split(" ")));
      }
      client.send(requests.toByteArray());
      List<String> replies = new ArrayList<>();
      for (int i = 0; i < reads.size(); i++) {
        replies.add(client.receive());
      }
      // Behind a write, the same reads go through the pipeline.
      ByteArrayOutputStream behind = new ByteArrayOutputStream();
      behind.write(frame("other", "=", "" + round));
      requests.writeTo(behind);
      client.send(behind.toByteArray()).receive();
      for (int i = 0; i < reads.size(); i++) {
        assertThat(client.receive()).as(reads.get(i)).isEqualTo(replies.get(i));
      }
    }
  }

  @Test
  void answeredRequestsTakeNoRoomFromLaterOnes() throws IOException {
    ByteArrayOutputStream requests = new ByteArrayOutputStream();
    for (int i = 0; i < 16; i++) {
      requests.write(frame("a"));
    }
    for (int round = 0; round < 500; round++) {
      client.send(requests.toByteArray());
      for (int i = 0; i < 16; i++) {
        assertThat(client.receive()).isEmpty();
      }
    }
  }

  @Test
  void messagesMayArriveInAnyPieces() throws IOException {
    for (byte[] message : List.of(frame("", "é", "", "=", "1"), frame("é".getBytes(UTF_8)))) {
      for (byte b : message) {
        client.send(new byte[] {b});
      }
    }
    client.send(frame(new byte[0])).endOutput();
    assertThat(client.receive()).isEmpty();
    assertThat(client.receive()).isEqualTo("1\n");
    assertThat(client.receive()).isEqualTo("{'é': '1'}\n");
    assertThat(client.isAtEnd()).isTrue();
    assertThat(store.get(Key.of("apocrypha", "é"))).hasValue(Value.of("1"));
  }

  @Test
  void textThatIsNotUtf8IsAnErrorAndTheConnectionStays() throws IOException {
    assertThat(client.send(frame(new byte[] {(byte) 0xff, '\n'})).receive()).startsWith("error: ");
    assertThat(client.ask("a", "=", "1")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {(32 << 20) + 1, -1, 0x504f5354})
  void aLengthPastTheLimitIsRefusedAtOnce(int length) throws IOException {
    client.send(ByteBuffer.allocate(4).putInt(length).array()).send(frame("a", "=", "1"));
    assertThat(client.receive()).startsWith("error: ").contains("32 MiB");
    assertThat(client.isAtEnd()).isTrue();
    assertThat(store.get(Key.of("apocrypha"))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {300_000, 3 << 20})
  void aLongReplyKeepsItsPlace(int bytes) throws IOException {
    String text = "x".repeat(bytes);
    client.send(frame("a", "=", text)).send(frame("a")).send(frame("b")).send(frame("a", "=", "1"));
    assertThat(client.receive()).isEmpty();
    assertThat(client.receive()).isEqualTo(text + "\n");
    assertThat(client.receive()).isEmpty();
    assertThat(client.receive()).isEmpty();
  }

  @Test
  void aCachedReplyFollowsItsTargetWhoeverWrites() throws IOException {
    client.ask("target", "=", LONG);
    client.ask("ref", "=", "!target");
    client.ask("ref");
    double hits = metric(HITS);
    store.put(Key.of("elsewhere"), Value.of(1));
    assertThat(client.ask("ref")).isEqualTo(LONG + "\n");
    assertThat(metric(HITS)).isEqualTo(hits + 1);
    store.put(Key.of("apocrypha", "target"), Value.of("new"));
    assertThat(client.ask("ref")).isEqualTo("new\n");
  }

  @Test
  void aLongSearchIsCached() throws IOException {
    store.put(Key.of("apocrypha", "hay"), Value.list(Collections.nCopies(20_000, Value.of("hay"))));
    client.ask("found", "=", "needle");
    double hits = metric(HITS);
    assertThat(client.ask("@", "needle")).isEqualTo(client.ask("@", "needle")).isEqualTo("found\n");
    assertThat(metric(HITS)).isEqualTo(hits + 1);
  }

  @Test
  void aReplyThatCanExpireIsNeverCached() throws IOException {
    client.ask("a", "b", "=", LONG);
    client.ask("a");
    server.send("POST", "/v1/tree/apocrypha/a/b?expire=1h", "");
    double hits = metric(HITS);
    assertThat(client.ask("a")).isEqualTo(client.ask("a")).contains(LONG);
    assertThat(metric(HITS)).isEqualTo(hits);
    server.send("POST", "/v1/tree/apocrypha/a/b?expire=1ms", "");
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> server.get("/v1/tree/apocrypha/a/b").statusCode() == 404);
    assertThat(client.ask("a")).isEmpty();
  }

  @Test
  void theWholeTreeIsReachedOnlyIfAskedFor(@TempDir Path directory) throws IOException {
    try (TestServer whole = TestServer.start(directory, "--apocrypha=0", "--apocrypha-whole-tree");
        ApocryphaClient other = new ApocryphaClient(whole.address("apocrypha"))) {
      other.ask("a", "=", "1");
      assertThat(whole.get("/v1/tree").body()).isEqualTo(quoted("{'a':'1'}"));
    }
  }
}
