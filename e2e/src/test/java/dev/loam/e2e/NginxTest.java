package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Ports;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.Watch;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The server behind nginx. */
class NginxTest {
  private static final Pattern BLOCK = Pattern.compile("```nginx\n(.*?)```", Pattern.DOTALL);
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
    String address = "127.0.0.1:" + Ports.free();
    String site =
        block
            .replace("listen 8080", "listen " + address)
            .replace("127.0.0.1:7373", server.uri().getAuthority());
    box.write(
        "nginx.conf",
        """
        daemon off; master_process off; pid nginx.pid;
        events {}
        http {
          access_log off;
          client_body_temp_path body; proxy_temp_path proxy;
          fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
          %s
        }
        """
            .formatted(site));
    Running nginx = box.startBash("exec nginx -e stderr -p \"$PWD\" -c nginx.conf");
    await()
        .atMost(Running.PATIENCE)
        .until(
            () -> !nginx.process().isAlive() || Files.exists(box.directory().resolve("nginx.pid")));
    assertThat(nginx.err()).isEmpty();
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
    String manual = Files.readString(Sandbox.PROJECT.resolve("docs/server.md"));
    URI proxy = proxy(BLOCK.matcher(manual).results().findFirst().orElseThrow().group(1));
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
