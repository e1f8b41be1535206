package dev.loam.server.locks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Value;
import dev.loam.server.TestServer;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QueueRoutesTest {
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
  void aDelayedItemIsCountedAndComesWhenItIsDue() {
    post("queues/delayed?delay=1h&each", "['a','b']", 200);
    assertThat(claim("delayed", "'id':'h'").toJson()).isEqualTo("{\"outcome\":\"empty\"}");
    assertThat(server.get("/v1/queues/delayed").body())
        .isEqualTo("{\"delayed\":2,\"failed\":0,\"ready\":0}");
    post("queues/delayed?delay=200ms", "'c'", 200);
    assertThat(claim("delayed", "'waitFor':'1m'").fetch("item")).isEqualTo(Value.of("c"));
  }

  @Test
  void eachWaitingClaimGetsOneOfTheItemsThatCome() {
    List<CompletableFuture<Value>> claims = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      claims.add(
          CompletableFuture.supplyAsync(
              () -> claim("awaited", "'waitFor':'1m'"), task -> new Thread(task).start()));
    }
    // This one waits as they do, so they are most likely asleep when it has given up.
    assertThat(claim("awaited", "'waitFor':'200ms'").fetch("outcome")).isEqualTo(Value.of("empty"));
    for (int i = 0; i < 4; i++) {
      post("queues/awaited", Integer.toString(i), 200);
    }
    assertThat(claims.stream().map(claim -> claim.join().fetch("item").asLong()))
        .containsExactlyInAnyOrder(0L, 1L, 2L, 3L);
  }

  @Test
  void aWaitingClaimTakesTheItemOfAHolderThatHasFallenSilent() {
    post("queues/silent", "'x'", 200);
    claim("silent", "'lease':'200ms'");
    assertThat(claim("silent", "'waitFor':'1m'").fetch("attempt")).isEqualTo(Value.of(2));
  }

  @Test
  void aFailedItemPausesAndIsListedAndRetried() {
    post("queues/mail?each", "['x','y']", 200);
    Value runId = claim("mail", "'id':'a'").fetch("runId");
    post("locks/mail?finish", "{'id':'a','ending':'failed','backoff':'100ms'}", 200);
    claim("mail", "'id':'b'");
    post("locks/mail?finish", "{'id':'b','ending':'failed','backoff':'1h'}", 200);
    assertThat(claim("mail", "'id':'c'").fetch("attempt")).isEqualTo(Value.of(2));
    post(
        "locks/mail?finish",
        "{'id':'c','ending':'failed','giveUp':true,'exit':3,'output':'550'}",
        200);
    assertThat(claim("mail", "'waitFor':'0s'").toJson())
        .isEqualTo("{\"outcome\":\"empty\",\"paused\":1}");

    assertThat(server.get("/v1/queues/mail?failures").body())
        .contains(
            "\"item\":\"x\"",
            "\"exit\":3",
            "\"attempts\":2",
            "\"output\":\"550\"",
            "\"next\":null");
    assertThat(post("queues/mail?retry", "", 200).toJson()).isEqualTo("{\"retried\":1}");
    assertThat(claim("mail", "'id':'d'").fetch("runId")).isEqualTo(runId);
  }

  @Test
  void badInputIsRefusedAndChangesNothing() {
    assertThat(post("queues/bad?delay=5", "1", 400).toJson()).contains("5s");
    post("queues/bad?each", "1", 400);
    post("queues", "1", 400);
    post("locks/bad", "{'verb':'claim','waitFor':'2h'}", 400);
    post("locks/bad", "{'waitFor':'1s'}", 400);
    assertThat(post("locks/bad?finish", "{'id':'a','backoff':'soon'}", 400).toJson())
        .contains("1s..1m");
    assertThat(server.get("/v1/queues/bad?failures&limit=1001").statusCode()).isEqualTo(400);
    assertThat(server.get("/v1/tree/bad").statusCode()).isEqualTo(404);
  }

  private static Value claim(String queue, String members) {
    return post("locks/" + queue, "{'verb':'claim'," + members + "}", 200);
  }

  private static Value post(String path, String body, int status, String... headers) {
    HttpResponse<String> response =
        server.send("POST", "/v1/" + path, body.replace('\'', '"'), headers);
    assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
    return Value.parse(response.body());
  }
}
