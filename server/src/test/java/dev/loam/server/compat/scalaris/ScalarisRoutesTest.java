package dev.loam.server.compat.scalaris;

import static dev.loam.server.compat.scalaris.ScalarisClient.OK;
import static dev.loam.server.compat.scalaris.ScalarisClient.asIs;
import static dev.loam.server.compat.scalaris.ScalarisClient.json;
import static dev.loam.server.compat.scalaris.ScalarisClient.unwrapped;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.webhooks.Receiver;
import dev.loam.server.TestServer;
import dev.loam.server.compat.scalaris.ScalarisClient.Step;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(180)
class ScalarisRoutesTest {
  private static final String PATH = "/api/tx.yaws";
  private static final int ACCOUNTS = 4;

  @TempDir static Path directory;
  private static ScalarisClient client;
  private static Store store;

  @BeforeAll
  static void start() {
    client = new ScalarisClient(TestServer.start(directory.resolve("store"), "--scalaris=0"));
    store = Loam.open(directory.resolve("store"));
  }

  @AfterAll
  static void stop() throws IOException {
    store.close();
    client.server().close();
  }

  @Test
  void concurrentTransfersKeepTheirTotal() {
    IntStream.range(0, ACCOUNTS).forEach(i -> client.write("account" + i, 100));
    List<CompletableFuture<long[]>> tellers =
        IntStream.range(0, 4)
            .mapToObj(
                seed ->
                    CompletableFuture.supplyAsync(
                        () -> transfer(new Random(seed)), work -> new Thread(work).start()))
            .toList();
    List<long[]> changes = tellers.stream().map(CompletableFuture::join).toList();
    for (int i = 0; i < ACCOUNTS; i++) {
      int account = i;
      assertThat(client.read("account" + i).asLong())
          .isEqualTo(100 + changes.stream().mapToLong(each -> each[account]).sum());
    }
  }

  /** Commits some transfers, and returns what they have added to each account. */
  private static long[] transfer(Random random) {
    long[] changes = new long[ACCOUNTS];
    for (int committed = 0; committed < 15; ) {
      int from = random.nextInt(ACCOUNTS);
      int to = (from + 1 + random.nextInt(ACCOUNTS - 1)) % ACCOUNTS;
      int amount = 1 + random.nextInt(9);
      Step read = client.begin("{'read':'account%d'},{'read':'account%d'}".formatted(from, to));
      String writes =
          "{'write':{'account%d':%s}},{'write':{'account%d':%s}}"
              .formatted(
                  from,
                  asIs(unwrapped(read.results().get(0)).asLong() - amount),
                  to,
                  asIs(unwrapped(read.results().get(1)).asLong() + amount));
      if (read.then(writes).commit().equals(OK)) {
        changes[from] -= amount;
        changes[to] += amount;
        committed++;
      }
    }
    return changes;
  }

  @Test
  void aDeleteConflictsEvenIfTheKeyEndsUpAsItWas() {
    Step sawNothing = client.begin("{'read':'phoenix'}");
    client.write("phoenix", 1);
    Step sawOne = client.begin("{'read':'phoenix'}");
    client.call("delete", "'phoenix'");
    assertThat(sawNothing.commit()).isEqualTo(abort("phoenix"));
    assertThat(sawOne.commit()).isEqualTo(abort("phoenix"));
    assertThat(client.begin("{'read':'phoenix'}").commit()).isEqualTo(OK);
    client.write("phoenix", 1);
    assertThat(sawOne.commit()).isEqualTo(abort("phoenix"));
  }

  @Test
  void aConditionalWriteKeepsTheDeadlineAndAPlainOneDoesNot() {
    Key key = Key.of("scalaris", "session");
    store.put(key, Value.of(1), Lifetime.ttl(Duration.ofHours(1)));
    Optional<Instant> deadline = store.stat(key).orElseThrow().expires();

    assertThat(client.call("test_and_set", "'session'," + asIs(1) + "," + asIs(2))).isEqualTo(OK);
    Step step = client.begin("{'read':'session'}").then("{'write':{'session':" + asIs(3) + "}}");
    assertThat(step.commit()).isEqualTo(OK);
    assertThat(store.stat(key).orElseThrow().expires()).isPresent().isEqualTo(deadline);

    client.write("session", 4);
    assertThat(store.stat(key).orElseThrow().expires()).isEmpty();
  }

  @Test
  void aTlogCommitsOnce() {
    Step step = client.begin("{'add_on_nr':{'once':1}}");
    assertThat(step.commit()).isEqualTo(OK);
    assertThat(step.commit()).isEqualTo(abort("once"));
    assertThat(client.read("once")).isEqualTo(Value.of(1));
  }

  @Test
  void aSecondReadGivesTheNewestValueAndTheCommitAborts() {
    client.write("moving", 1);
    Step first = client.begin("{'read':'moving'}");
    store.put(Key.of("scalaris", "moving"), Value.of(2));
    Step second = first.then("{'read':'moving'}");
    assertThat(unwrapped(second.results().get(0))).isEqualTo(Value.of(2));
    assertThat(second.commit()).isEqualTo(abort("moving"));
  }

  @Test
  void anAlteredTlogIsRefused() {
    String tlog = client.begin("{'write':{'forged':" + asIs(1) + "}}").tlog().asString();
    for (int at = 0; at < tlog.length(); at++) {
      char other = tlog.charAt(at) == 'A' ? 'B' : 'A';
      for (String altered :
          List.of(tlog.substring(0, at), tlog.substring(0, at) + other + tlog.substring(at + 1))) {
        assertThat(client.reply("req_list", "'" + altered + "',[{'commit':''}]").toJson())
            .contains("-32602", "the tlog is not one that Loam gave out");
      }
    }
    assertThat(store.contains(Key.of("scalaris", "forged"))).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "..", "../outside", "a/b.c:d"})
  void anyKeyIsOneNameInTheSubtree(String key) {
    assertThat(client.begin("{'write':{'" + key + "':" + asIs(1) + "}}").commit()).isEqualTo(OK);
    assertThat(store.fetch(Key.of("scalaris", key))).isEqualTo(Value.of(1));
    assertThat(store.keys()).containsExactly("scalaris");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"[]", "[72,105]", "'é%41+'", "1.0", "{'$bytes':'AA=='}", "{'$$bytes':'AA=='}"})
  void aValueComesBackAsItWasSent(String value) {
    String wrapped = asIs(value).replace('\'', '"');
    client.post(PATH, "{\"method\":\"write\",\"params\":[\"v\"," + wrapped + "],\"id\":1}");
    assertThat(client.post(PATH, "{\"method\":\"read\",\"params\":[\"v\"],\"id\":1}").body())
        .contains(wrapped);
  }

  @Test
  void floatsAreEqualHoweverTheyAreSpelledButNeverToAnInteger() {
    client.write("float", "9999999999.5");
    client.call("add_on_nr", "'float',0.5");
    assertThat(client.call("test_and_set", "'float'," + asIs(10_000_000_000L) + "," + asIs(0)))
        .extracting(result -> result.fetch("reason").asString())
        .isEqualTo("key_changed");
    assertThat(client.call("test_and_set", "'float'," + asIs("10000000000.0") + "," + asIs(0)))
        .isEqualTo(OK);
    client.write("floats", "[1,1.0,1,[2.5]]");
    client.call("add_del_on_list", "'floats',[],[1e0,[2.50],1]");
    client.call("add_del_on_list", "'floats',[7,8],[]");
    assertThat(client.read("floats")).isEqualTo(json("[7,8,1]"));
  }

  @Test
  void addingNothingOnlyReads() {
    client.write("number", 5);
    client.write("list", "[1]");
    Step watcher = client.begin("{'read':'number'},{'read':'list'}");
    client.call("add_on_nr", "'number',0.0");
    client.call("add_del_on_list", "'list',[],[]");
    assertThat(watcher.commit()).isEqualTo(OK);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'method':                                                   | -32700 | null
          %7B%zz                                                       | -32700 | null
          7                                                            | -32600 | null
          []                                                           | -32600 | null
          {'method':'nop','params':[1],'id':true}                      | -32600 | null
          {'method':'read','params':'k','id':3}                        | -32602 | null
          {'method':'read','id':3}                                     | -32602 | 3
          {'method':'read','params':[5],'id':3}                        | -32602 | 3
          {'method':'write','params':['k','bare'],'id':3}              | -32602 | 3
          {'method':'write','params':['k',{'type':'as_bin','value':'?'}],'id':3} | -32602 | 3
          {'method':'req_list','params':[[{'erase':'k'}]],'id':3}      | -32602 | 3
          {'method':'req_list','params':[[{'test_and_set':{}}]],'id':3} | -32602 | 3
          {'method':'req_list_commit_each','params':[[{'commit':''}]],'id':3} | -32602 | 3
          """)
  void aMalformedRequestGetsAJsonRpcError(String body, int code, String id) {
    Value reply = Value.parse(client.post(PATH, body.replace('\'', '"')).body());
    assertThat(reply.fetch("error").fetch("code").asLong()).isEqualTo(code);
    assertThat(reply.fetch("id").toJson()).isEqualTo(id);
  }

  @Test
  void aLimitFailsOneRequestOfAListAndNotTheRest() {
    client.write("huge", "9".repeat(1_000));
    assertThat(client.reply("add_on_nr", "'huge',1").toJson()).contains("-32000", "1,000 digits");
    assertThat(
            client.call(
                "req_list_commit_each", "[{'add_on_nr':{'huge':1}},{'add_on_nr':{'fits':1}}]"))
        .isEqualTo(Value.list(abort("huge"), OK));
    assertThat(client.read("fits")).isEqualTo(Value.of(1));
  }

  @Test
  void aBatchIsAnsweredInOrderAndARequestWithoutAnIdIsNotRun() {
    String silent = "{'method':'write','params':['batch'," + asIs(9) + "]}";
    assertThat(client.post(PATH, silent.replace('\'', '"')).body()).isEmpty();
    String batch =
        "[{'method':'add_on_nr','params':['batch',1],'id':null},%s,5,{'method':'read','params':['batch'],'id':'b'}]";
    List<Value> replies =
        Value.parse(client.post(PATH, batch.formatted(silent).replace('\'', '"')).body()).asList();
    assertThat(replies).hasSize(3);
    assertThat(replies.get(1).toJson()).contains("-32600");
    assertThat(unwrapped(replies.get(2).fetch("result"))).isEqualTo(Value.of(1));
  }

  @Test
  void aBodyMayHaveOneMebibyte() throws IOException {
    String nop = "{\"method\":\"nop\",\"params\":[0],\"id\":0}";
    assertThat(client.post(PATH, nop + " ".repeat((1 << 20) - nop.length())).body()).contains("ok");
    try (Socket socket = new Socket()) {
      socket.connect(client.server().address("scalaris"));
      String head =
          "POST " + PATH + " HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1048577\r\n\r\n";
      socket.getOutputStream().write(head.getBytes(US_ASCII));
      assertThat(socket.getInputStream().readNBytes(12))
          .asString(US_ASCII)
          .isEqualTo("HTTP/1.1 413");
    }
  }

  @Test
  void otherVerbsPathsAndTheRingsMethodsAreTurnedAway() {
    URI uri = URI.create(client.server().uri("scalaris") + PATH);
    assertThat(TestServer.send("GET", uri, "").statusCode()).isEqualTo(501);
    assertThat(client.post("/api/none.yaws", "{}").statusCode()).isEqualTo(404);
    assertThat(
            client.post("/api/vm.yaws", "{\"method\":\"kill_vm\",\"params\":[],\"id\":0}").body())
        .contains("{\"failure\":\"unknownreq\"}");
  }

  @Test
  void aSubscriberHearsOnlyTheDoorsTopicUnderItsOwnName() {
    try (Receiver receiver = new Receiver()) {
      for (String subscriber : List.of(receiver.url(), "word", receiver.url())) {
        assertThat(client.call("subscribe", "'a/b','" + subscriber + "'")).isEqualTo(OK);
      }
      assertThat(client.call("notify", "'a/b','ignored'")).isEqualTo(Value.of("ok"));
      store.publish("a/b", "private");
      client.call("publish", "'a/b','one'");
      store.publish(Key.of("scalaris", "a/b"), Value.of("two"));
      assertThat(receiver.awaitAccepted(2)).containsExactly("one", "two");
      assertThat(receiver.notices().get(0).body().fetch("params")).isEqualTo(json("['a/b','one']"));
      assertThat(client.call("unsubscribe", "'a/b','" + receiver.url() + "'")).isEqualTo(OK);
    }
  }

  private static Value abort(String key) {
    return json("{'status':'fail','reason':'abort','keys':['" + key + "']}");
  }
}
