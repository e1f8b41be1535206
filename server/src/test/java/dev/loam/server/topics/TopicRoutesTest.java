package dev.loam.server.topics;

import static dev.loam.internal.webhooks.Receiver.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.webhooks.Receiver;
import dev.loam.server.TestServer;
import dev.loam.server.http.Request;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class TopicRoutesTest {
  @TempDir static Path directory;
  private static TestServer server;
  @AutoClose private final Receiver receiver = new Receiver();

  @BeforeAll
  static void start() {
    server = TestServer.start(directory.resolve("store"), "--humus=0");
  }

  @AfterAll
  static void stop() throws IOException {
    server.close();
  }

  @Test
  void aListenerGetsWhatIsPublishedAndResumes() throws IOException {
    long first;
    try (BufferedReader live = listen("/v1/topics/chat/a%2Fb")) {
      first = publish("/chat/a%2Fb", "{\"n\":1.10}").fetch("revision").asLong();
      publish("/chat/a%2Fb", "\"two\"");
      Value event = nextEvent(live);
      assertThat(event.fetch("revision").asLong()).isEqualTo(first);
      assertThat(event.fetch("changes").toJson())
          .isEqualTo("[{\"key\":[\"chat\",\"a/b\"],\"op\":\"publish\",\"value\":{\"n\":1.10}}]");
    }
    try (BufferedReader resumed = listen("/v1/topics/chat/a%2Fb?after=" + first)) {
      assertThat(nextEvent(resumed).toJson()).contains("\"two\"");
    }
  }

  @Test
  void theServerDeliversWhatItAndOthersPublish() {
    String subscription = "/v1/topics/news?subscriber=" + Request.encode(receiver.url());
    assertThat(server.send("PUT", subscription, "").statusCode()).isEqualTo(201);
    assertThat(server.send("PUT", subscription, "").statusCode()).isEqualTo(200);
    assertThat(server.get("/v1/topics/news?subscribers").body())
        .isEqualTo("[\"" + receiver.url() + "\"]");
    assertThat(server.get("/v1/topics").body()).contains("\"topic\":[\"news\"]");
    for (int retry = 0; retry < 2; retry++) {
      server.send("POST", "/v1/topics/news", "\"one\"", "Idempotency-Key", "first");
    }
    try (Store other = Loam.open(directory.resolve("store"))) {
      other.publish("news", "two");
    }
    assertThat(receiver.awaitAccepted(2)).containsExactly("one", "two");
    assertThat(server.send("DELETE", subscription, "").statusCode()).isEqualTo(204);
    assertThat(server.send("DELETE", subscription, "").statusCode()).isEqualTo(404);
    assertThat(publish("/news", "3").fetch("queued").asLong()).isZero();
  }

  @Test
  void theServersOwnListenerIsNeverCalled() {
    String own = server.uri("humus") + "/loop";
    server.send("PUT", "/v1/topics/loop?subscriber=" + Request.encode(own), "");
    publish("/loop", "1");
    eventually(() -> server.get("/v1/topics/loop?deliveries").body().contains("own listeners"));
    assertThat(TestServer.send("GET", URI.create(own), "").body()).isEqualTo("[]");
  }

  @Test
  void badRequestsAreRefused() {
    for (List<String> bad :
        List.of(
            List.of("POST", "/v1/topics", "1"),
            List.of("POST", "/v1/topics/a/", "1"),
            List.of("POST", "/v1/topics/a", "not json"),
            List.of("PUT", "/v1/topics/a", "1"),
            List.of("PUT", "/v1/topics/a?subscriber=word", ""),
            List.of("GET", "/v1/topics/a?subscriber", ""))) {
      assertThat(server.send(bad.get(0), bad.get(1), bad.get(2)).statusCode())
          .as("%s", bad)
          .isEqualTo(400);
    }
    assertThat(server.get("/v1/topics", "Authorization", "Bearer no").statusCode()).isEqualTo(401);
  }

  private static Value publish(String topic, String json) {
    return Value.parse(server.send("POST", "/v1/topics" + topic, json).body());
  }

  private static BufferedReader listen(String path) throws IOException {
    URLConnection connection = URI.create(server.uri() + path).toURL().openConnection();
    connection.setRequestProperty("Authorization", "Bearer " + TestServer.TOKEN);
    connection.setReadTimeout(60_000);
    return new BufferedReader(new InputStreamReader(connection.getInputStream(), UTF_8));
  }

  private static Value nextEvent(BufferedReader events) {
    String data =
        events.lines().filter(line -> line.startsWith("data: ")).findFirst().orElseThrow();
    return Value.parse(data.substring("data: ".length()));
  }
}
