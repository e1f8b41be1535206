package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Ports;
import dev.loam.internal.webhooks.Receiver;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The JVMs here resolve names by a file of the test's, which gives only loopback addresses. */
class HostNamesTest {
  @RegisterExtension final Sandbox box = new Sandbox();

  @BeforeEach
  void nameTheHosts() {
    Path hosts = box.write("hosts", "127.0.0.1 localhost loam_db loam_db_2 my_hook\n");
    box.environment().put("LOAM_JAVA_OPTS", "-Djdk.net.hosts.file=" + hosts);
  }

  @Test
  void peersServersAndWebhooksMayHaveUnderscores() {
    String founder = "--peers=n1=loam_db:" + Ports.free();
    String both = founder + ",n2=loam_db_2:" + Ports.free();
    LoamServer first =
        LoamServer.start(
            box, "--listen=loam_db:0", "--no-auth", "--node=n1", founder, "--bootstrap");
    LoamServer second =
        LoamServer.start(
            box, "--store=n2", "--no-auth", "--allow-host=loam_db_2", "--node=n2", both, "--join");
    Receiver.eventually(() -> second.send("GET", "/healthz", "").statusCode() == 200);
    box.environment().remove("LOAM_STORE");
    box.write("home/.config/loam/config", "server = http://loam_db_2:" + second.uri().getPort());

    try (Receiver hook = new Receiver()) {
      String url = "http://my_hook:" + hook.address().getPort() + "/";
      box.loam("--server", "http://loam_db:" + first.uri().getPort(), "news", "--subscribe", url)
          .ok();
      box.loam("news", "--publish", "hello").ok();

      assertThat(hook.awaitAccepted(1)).containsExactly("hello");
      assertThat(hook.notices().get(0).headers().getFirst("Host")).startsWith("my_hook:");
    }
  }

  @Test
  void aNameThatDoesNotResolveYetIsWorthAnotherStart() {
    for (String arguments :
        new String[] {
          "--listen=later:0",
          "--node=n1 --peers=n1=later:7380",
          "--node=n1 --peers=n1=localhost:7380,n2=later:7380"
        }) {
      assertThat(LoamServer.launch(box, arguments.split(" ", -1)).await().failure(125))
          .contains("later", "does not resolve");
    }
    assertThat(box.store()).doesNotExist();
  }
}
