package dev.loam.server.compat.humus;

import static dev.loam.internal.webhooks.Receiver.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Stat;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.server.TestServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HumusRoutesTest {
  @TempDir static Path directory;
  private static TestServer server;
  private static Store store;

  @BeforeAll
  static void start() {
    Path path = directory.resolve("store");
    Map<String, String> environment =
        Map.of("HUMUS_LIFETIME", "3600", "HUMUS_SOCKET_ADDRESS", "127.0.0.1:0");
    server = TestServer.start(path, environment, "--humus");
    store = Loam.open(path);
  }

  @AfterAll
  static void stop() throws IOException {
    store.close();
    server.close();
  }

  @Test
  void aPathListsWhatIsAtOrBeneathIt() {
    HttpResponse<String> created = send("POST", "/path/to/the/entity", "{\"a\": 1.10}");
    assertThat(created.statusCode()).isEqualTo(201);
    assertThat(created.body()).isEqualTo("OK");
    send("POST", "/path/to/another/", "null");
    send("POST", "/pathology", "3");
    assertThat(get("/path")).isEqualTo("[{\"a\":1.10},null]").isEqualTo(get("/path/"));
    assertThat(get("/pa")).isEqualTo("[]");
    assertThat(onlyEntity(store, "pathology").lifetime()).hasToString("idle 1h");
  }

  @Test
  void theLocationNamesTheEntityForUpdateAndDelete() {
    String location =
        send("POST", "/a%20b/%3Ac%2Fd?lifetime=5m&also=/x/y&also=/x/z", "1")
            .headers()
            .firstValue("Location")
            .orElseThrow();
    assertThat(location).startsWith("/a%20b/%3Ac%2Fd?id=");
    assertThat(get("/x")).isEqualTo("[1]");
    assertThat(send("PUT", location, "[2]").statusCode()).isEqualTo(200);
    assertThat(get(location)).isEqualTo("[2]");
    assertThat(get("/x/z")).isEqualTo("[[2]]");
    assertThat(onlyEntity(store, "x", "y").lifetime()).hasToString("idle 5m");
    assertThat(send("DELETE", location, "").statusCode()).isEqualTo(204);
    for (String method : new String[] {"GET", "PUT", "DELETE"}) {
      assertThat(send(method, location, method.equals("PUT") ? "3" : "").statusCode())
          .isEqualTo(404);
    }
    assertThat(store.keys(HumusRoutes.ROOT)).doesNotContain("a b", "x");
  }

  @Test
  void deletingAPathRemovesWhatItListsFromEveryPath() {
    send("POST", "/gone/a", "1");
    send("POST", "/stays?also=/gone/b", "2");
    send("POST", "/stays", "3");
    assertThat(send("DELETE", "/gone", "").statusCode()).isEqualTo(204);
    assertThat(get("/gone")).isEqualTo("[]");
    assertThat(get("/stays")).isEqualTo("[3]");
  }

  @Test
  void anExpiredEntityTakesItsPathsWithIt() {
    send("POST", "/brief/a?lifetime=50ms&also=/short/b", "1");
    eventually(() -> get("/brief").equals("[]"));
    assertThat(store.keys(HumusRoutes.ROOT)).doesNotContain("brief", "short");
  }

  @Test
  void aListingTooLongForTheEventLoopIsWhole() {
    String large = Value.of("x".repeat(100_000)).toJson();
    for (int i = 0; i < 3; i++) {
      send("POST", "/large/" + i, large);
    }
    assertThat(get("/large")).isEqualTo("[%s,%s,%s]", large, large, large);
  }

  @ParameterizedTest
  @CsvSource({
    "POST, /kept, nonsense, malformed JSON",
    "POST, /kept, '', empty",
    "POST, /kept?lifetime=5, 1, needs a unit",
    "POST, /kept?lifetime=-5s, 1, not a duration",
    "POST, /kept?lifetime=0s, 1, at least 1ms",
    "POST, /kept?lifetim=5s, 1, lifetim",
    "POST, /kept?also=b, 1, starts with a slash",
    "POST, /kept//b, 1, empty segment",
    "PUT, /kept, 1, ?id=",
    "DELETE, /kept?id=, '', ?id=",
    "DELETE, /kept?di=7, '', di"
  })
  void badInputIsRefusedAndChangesNothing(String method, String path, String body, String cause) {
    send("POST", "/kept", "0");
    String before = get("/kept");
    HttpResponse<String> reply = send(method, path, body);
    assertThat(reply.statusCode()).isEqualTo(400);
    assertThat(reply.body()).contains(cause);
    assertThat(get("/kept")).isEqualTo(before);
  }

  @Test
  void aReadOfAnAncestorRenewsWhenToldToAndTheDeadlineSurvivesARestart() throws IOException {
    Path path = directory.resolve("second");
    Map<String, String> environment =
        Map.of("HUMUS_LIFETIME", "3600", "HUMUS_REFRESH_CHILD_ENTITIES", "");
    try (Store second = Loam.open(path)) {
      try (TestServer first = TestServer.start(path, environment, "--humus=0")) {
        TestServer.send("POST", URI.create(first.uri("humus") + "/a/b"), "1");
        Instant written = end(second);
        eventually(
            () -> {
              TestServer.send("GET", URI.create(first.uri("humus") + "/a"), "");
              return end(second).isAfter(written);
            });
      }
      Instant renewed = end(second);
      try (TestServer again = TestServer.start(path, "--humus=0")) {
        assertThat(TestServer.send("GET", URI.create(again.uri("humus") + "/a"), "").body())
            .isEqualTo("[1]");
      }
      assertThat(end(second)).isEqualTo(renewed);
    }
  }

  @Test
  void aBadLifetimeStopsTheStart() {
    Map<String, String> environment = Map.of("HUMUS_LIFETIME", "1m");
    assertThatThrownBy(() -> TestServer.start(directory.resolve("no"), environment, "--humus=0"))
        .hasMessageContaining("HUMUS_LIFETIME must be a number of seconds");
  }

  private static Instant end(Store in) {
    return onlyEntity(in, "a", "b").expires().orElseThrow();
  }

  private static Stat onlyEntity(Store in, String... path) {
    Key place = HumusRoutes.ROOT.resolve(Key.of(path));
    return in.stat(place.child(in.keys(place).get(0))).orElseThrow();
  }

  private static String get(String path) {
    return send("GET", path, "").body();
  }

  private static HttpResponse<String> send(String method, String path, String body) {
    return TestServer.send(method, URI.create(server.uri("humus") + path), body);
  }
}
