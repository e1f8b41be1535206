package dev.loam.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loam.IfExists;
import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.machine.Access;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WatchRoutesTest extends ServerFixture {
  private RawHttp watch(String target, String headers) throws IOException {
    RawHttp http = connect();
    http.send("GET /v1/watch" + target + " HTTP/1.1\r\n" + RawHttp.USUAL + headers + "\r\n");
    assertThat(http.head().headers()).containsEntry("content-type", "text/event-stream");
    return http;
  }

  private static String changes(Map<String, String> event) {
    Value data = Value.parse(event.get("data"));
    assertThat(data.fetch("revision").asString()).isEqualTo(event.get("id"));
    return data.fetch("changes").toJson().replace('"', '\'');
  }

  @Test
  void eachCommitBeneathTheKeyIsOneEvent() throws IOException {
    try (RawHttp http = watch("/a", "")) {
      assertThat(http.event()).containsOnlyKeys("id");
      store.put(Key.of("other"), Value.of(0));
      store.transaction(
          tx -> {
            tx.put(Key.of("a", "x"), Value.of("1\n\nid: 0"));
            tx.put(Key.of("a", "y"), Value.of(2));
          });
      server.send("PUT", "/v1/tree/a/z?ttl=10ms", "3");
      assertThat(changes(http.event()))
          .isEqualTo(
              "[{'key':['a','x'],'op':'put','value':'1\\n\\nid: 0'},{'key':['a','y'],'op':'put','value':2}]");
      assertThat(changes(http.event())).contains("'value':3");
      assertThat(changes(http.event())).isEqualTo("[{'key':['a','z'],'op':'expire'}]");
    }
    await().atMost(Duration.ofMinutes(1)).until(() -> metric("loam_event_streams") == 0);
  }

  @Test
  void aTokenSeesOneEndOfAMoveAndNothingThroughAList() throws IOException {
    String token = Token.newSecret();
    Key scope = Key.of("a", "0");
    BackedStore.backendOf(store)
        .execute(new TokenCommands.Create(Token.of(token), new Access(scope, false)));
    String[] limited = {"Authorization", "Bearer " + token};
    try (RawHttp http = connect()) {
      http.send(RawHttp.request("GET", "/v1/watch/a/0", "").replace(TestServer.TOKEN, token))
          .head();
      http.event();
      store.put(Key.of("a"), Value.parse("[\"secret\"]"));
      store.prepend(Key.of("a"), Value.of("secret"));
      assertThat(server.get("/v1/tree/a/0", limited).statusCode()).isEqualTo(404);
      assertThat(server.send("PUT", "/v1/tree/a/0", "1", limited).statusCode()).isEqualTo(403);
      store.put(Key.of("secret"), Value.parse("{\"0\":1}"));
      store.move(Key.of("secret"), Key.of("a"), IfExists.REPLACE);
      assertThat(changes(http.event())).isEqualTo("[{'key':['a','0'],'op':'delete'}]");
      assertThat(changes(http.event())).isEqualTo("[{'key':['a','0'],'op':'put','value':1}]");
      assertThat(server.send("POST", "/v1/tree/a/0?copy", "[\"b\"]", limited).statusCode())
          .isEqualTo(403);
    }
  }

  @Test
  void aWatchResumesWhereItStoppedOrTellsOfTheGap() throws IOException {
    String id;
    try (RawHttp http = watch("/a", "")) {
      id = http.event().get("id");
    }
    store.put(Key.of("a"), Value.of(1));
    store.delete(Key.of("a"));
    store.put(Key.of("a"), Value.of(2));
    try (RawHttp http = watch("/a?after=0", "Last-Event-ID: " + id + "\r\n")) {
      assertThat(http.block()).containsExactly(Map.entry("", "resumed"));
      assertThat(changes(http.event())).contains("'value':1");
      assertThat(changes(http.event())).contains("'op':'delete'");
      assertThat(changes(http.event())).contains("'value':2");
    }
    problem(400, server.get("/v1/watch/a", "Last-Event-ID", "x"));
  }

  @Test
  void historyThatIsGoneIsAGap(@TempDir Path directory) throws IOException {
    try (Store other = Loam.open(directory)) {
      other.put(Key.of("a"), Value.of(1));
      other.delete(Key.of("a"));
      other.compact();
    }
    try (TestServer fresh = TestServer.start(directory);
        RawHttp http = new RawHttp(fresh.address("http"))) {
      http.send(RawHttp.request("GET", "/v1/watch/a?after=1", "")).head();
      assertThat(http.event()).containsEntry("event", "gap").containsEntry("id", "2");
      fresh.send("PUT", "/v1/tree/a", "2");
      assertThat(changes(http.event())).contains("'value':2");
    }
  }

  @Test
  void aReaderThatLagsMissesNothing() throws IOException {
    try (RawHttp http = watch("/a", "");
        RawHttp writer = connect()) {
      http.event();
      String padding = "x".repeat(2_000);
      for (int i = 0; i < 500; i++) {
        writer.send(RawHttp.request("PUT", "/v1/tree/a", "[" + i + ",\"" + padding + "\"]"));
      }
      for (int i = 0; i < 500; i++) {
        assertThat(changes(http.event())).contains("'value':[" + i + ",");
      }
    }
  }

  @Test
  void aReaderThatBlocksOnLargeEventsMissesNothing() throws IOException {
    try (RawHttp http = watch("/a", "")) {
      http.event();
      for (int i = 0; i < 24; i++) {
        store.put(Key.of("a"), Value.list(Value.of(i), Value.of("x".repeat(i % 2 * 600_000))));
      }

      for (int i = 0; i < 24; i++) {
        assertThat(changes(http.event())).contains("'value':[" + i + ",");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"/v1/watch/a", "/v1/topics/a", "/console/api/messages?topic=[\"a\"]"})
  void aQuietStreamResumesFromItsHeartbeatWithoutAGap(String target) throws IOException {
    String id;
    try (RawHttp http = connect()) {
      id = http.send(RawHttp.request("GET", target, "")).head().headers().get("loam-revision");
      long elsewhere = store.put(Key.of("other"), Value.of(1));
      while (Long.parseLong(id) < elsewhere) {
        Map<String, String> heartbeat = http.block();
        assertThat(heartbeat).containsKey("id").doesNotContainKeys("event", "data");
        id = heartbeat.get("id");
      }
    }
    store.compact();
    store.put(Key.of("a"), Value.of("news"));
    store.publish("a", "news");

    try (RawHttp http = connect()) {
      http.send(
          "GET %s HTTP/1.1\r\n%sLast-Event-ID: %s\r\n\r\n".formatted(target, RawHttp.USUAL, id));
      http.head();
      assertThat(http.event().get("data")).contains("news");
    }
  }

  @Test
  void aServerThatStopsTellsThePositionFirst(@TempDir Path directory) throws IOException {
    try (TestServer stopping = TestServer.start(directory);
        RawHttp http = new RawHttp(stopping.address("http"))) {
      http.send(RawHttp.request("GET", "/v1/topics/a", "")).head();
      http.event();
      stopping.send("PUT", "/v1/tree/other", "1");
      stopping.close();

      assertThat(http.block()).containsEntry("id", "1");
    }
  }
}
