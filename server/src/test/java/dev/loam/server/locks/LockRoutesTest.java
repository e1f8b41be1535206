package dev.loam.server.locks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.server.TestServer;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LockRoutesTest {
  private static TestServer server;

  @BeforeAll
  static void start(@TempDir Path directory) {
    server = TestServer.start(directory.resolve("store"));
  }

  @AfterAll
  static void stop() throws IOException {
    server.close();
  }

  @Test
  void aLockIsTakenListedRenewedAndGivenUp() {
    Value first = post("deploy/web", "{'id':'a','holder':'ci'}", 200);
    assertThat(post("deploy/web", "{'id':'a'}", 200)).isEqualTo(first);
    assertThat(kind(post("deploy/web", "", 409))).isEqualTo("busy");
    assertThat(post("deploy/web", "{'held':['a']}", 400).toJson()).contains("runs inside");
    assertThat(server.get("/v1/locks/deploy").body()).contains("[\"deploy\",\"web\"]", "\"ci\"");

    post("deploy/web?renew", "{'id':'a'}", 200);
    post("deploy/web?finish", "{'id':'a'}", 200);
    assertThat(server.get("/v1/locks/deploy").body()).isEqualTo("{\"locks\":[],\"more\":false}");
    assertThat(kind(post("deploy/web?renew", "{'id':'a'}", 409))).isEqualTo("lock_lost");
    assertThat(post("deploy/web", "", 200).fetch("fence").asLong())
        .isGreaterThan(first.fetch("fence").asLong());
  }

  @Test
  void aCallerThatWaitsKeepsItsPlaceUntilItLeaves() {
    post("line", "{'id':'a','holder':'first'}", 200);
    post("line", "{'id':'b','wait':true}", 200);
    post("line", "{'id':'c','wait':true}", 200);
    assertThat(post("line", "{'id':'d','wait':true}", 200).toJson())
        .isEqualTo("{\"ahead\":2,\"holder\":\"first\",\"outcome\":\"waiting\"}");
    post("line?leave", "{'id':'b'}", 200);
    assertThat(post("line", "{'id':'d','wait':true}", 200).fetch("ahead")).isEqualTo(Value.of(1));

    post("line?finish", "{'id':'a'}", 200);
    assertThat(post("line", "{'id':'c','wait':true}", 200).fetch("outcome"))
        .isEqualTo(Value.of("run"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"once", "cache"})
  void aResultIsSharedWithJava(String verb) {
    String begin = "{'verb':'" + verb + "','period':'forever','id':'a'}";
    post(verb, begin, 200);
    post(verb + "?finish", "{'id':'a','result':[1.10]}", 200);

    assertThat(post(verb, begin, 200).toJson())
        .isEqualTo("{\"outcome\":\"skip\",\"result\":[1.10]}");
    try (Store store = Loam.connect(server.uri(), TestServer.TOKEN)) {
      Value kept =
          verb.equals("once")
              ? store.once(Key.of(verb), () -> Value.NULL)
              : store.cached(Key.of(verb), Duration.ofHours(1), () -> Value.NULL);
      assertThat(kept).isEqualTo(Value.parse("[1.10]"));
    }
  }

  @Test
  void aClaimsFinishCanBeRepeatedWithAnIdempotencyKey() {
    server.send("PUT", "/v1/tree/queue", "[null]");
    Value claim = post("queue", "{'verb':'claim','attempts':1,'id':'a'}", 200);
    assertThat(claim.fetch("item")).isEqualTo(Value.NULL);
    for (int i = 0; i < 2; i++) {
      assertThat(post("queue?finish", "{'id':'a','ending':'failed'}", 200, "Idempotency-Key", "k"))
          .isEqualTo(Value.parse("{\"buried\":true}"));
    }

    assertThat(post("queue", "{'verb':'claim'}", 200).fetch("outcome"))
        .isEqualTo(Value.of("empty"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[]",
        "{'verb':'twice'}",
        "{'verb':'every'}",
        "{'lease':15}",
        "{'lease':'1ms'}",
        "{'attempts':1.5}",
        "{'id':'a b'}",
        "{'wait':true}",
        "{'laese':'1s'}"
      })
  void aMalformedRequestTakesNoLease(String body) {
    assertThat(kind(post("bad", body, 400))).isEqualTo("invalid");
    assertThat(server.get("/v1/locks/bad").body()).contains("\"locks\":[]");
  }

  private static String kind(Value problem) {
    return problem.fetch("kind").asString();
  }

  private static Value post(String path, String body, int status, String... headers) {
    HttpResponse<String> response =
        server.send("POST", "/v1/locks/" + path, body.replace('\'', '"'), headers);
    assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
    return Value.parse(response.body());
  }
}
