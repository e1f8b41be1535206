package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.Watch;
import java.io.IOException;
import java.net.URI;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The server behind nginx. */
class NginxTest {
  private static final String CURL = "curl -sS -H \"Authorization: Bearer $LOAM_TOKEN\" ";

  @RegisterExtension final Sandbox box = new Sandbox();
  private LoamServer server;

  @BeforeEach
  void serve() {
    Extras.assume("nginx", "curl");
    server = LoamServer.start(box);
    server.serve(box);
  }

  /** Starts nginx with a server block for the usual ports, and makes it the sandbox's server. */
  private URI proxy(String block) {
    String address = Nginx.start(box, block, server.uri());
    box.environment().put("LOAM_SERVER", "http://" + address);
    return URI.create("http://" + address);
  }

  @Test
  void aWatchDeliversWithTheDefaults() {
    proxy("server { listen 8080; location / { proxy_pass http://127.0.0.1:7373; } }");
    Running watch = box.startBash(CURL + "-N \"$LOAM_SERVER/v1/watch/a?after=0\"");

    server.send("PUT", "/v1/tree/a", "\"news\"");

    watch.awaitOutput("\"value\":\"news\"");
  }

  @Test
  void theManualsBlockPassesEverythingOn() throws IOException, InterruptedException {
    URI proxy = proxy(Nginx.manualsBlock());
    Key slashed = Key.of("a/b", "c");
    String longName = "n".repeat(4096);
    box.write("large.json", Value.of("x".repeat(2 << 20)).toJson());

    try (Store upgraded = Loam.connect(proxy, server.token());
        Watch watch = upgraded.watch(slashed)) {
      String put =
          CURL + "--fail-with-body -X PUT -H \"Origin: $LOAM_SERVER\" \"$LOAM_SERVER\"/v1/tree";
      box.bash(put + "/a%2Fb/c -d 1").ok();
      box.bash(put + ("/" + longName).repeat(3) + " -d @large.json").ok();

      assertThat(watch.poll(Running.PATIENCE).orElseThrow().changes().get(0).key())
          .isEqualTo(slashed);
      assertThat(upgraded.fetch(Key.of(longName, longName, longName)).asString()).hasSize(2 << 20);
    }
  }
}
