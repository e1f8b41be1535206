package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.net.http.HttpResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A server whose disk has stopped taking writes. */
class UnwritableServerTest {
  @RegisterExtension final Sandbox box = new Sandbox();

  @Test
  void readsGoOnAndNoTagVouchesForAMemberThatHasExpired() {
    Extras.assume("prlimit");
    LoamServer server = LoamServer.start(box);
    server.send("PUT", "/v1/tree/a/stays", "1");
    server.send("PUT", "/v1/tree/a/goes?ttl=3s", "2");
    box.bash("prlimit --fsize=4096 --pid " + server.running().process().pid()).ok();
    assertThat(server.send("PUT", "/v1/tree/b", "3").statusCode()).isGreaterThan(500);
    boolean isUnswept = server.send("GET", "/v1/tree/a/goes", "").statusCode() == 200;

    await()
        .atMost(Running.PATIENCE)
        .until(() -> server.send("GET", "/v1/tree/a/goes", "").statusCode() == 404);

    HttpResponse<String> read = server.send("GET", "/v1/tree/a", "");
    assertThat(read.body()).isEqualTo("{\"stays\":1}");
    // On a very slow machine the member may have been swept while that could still be stored.
    if (isUnswept) {
      assertThat(read.headers().firstValue("ETag")).isEmpty();
    }
  }
}
