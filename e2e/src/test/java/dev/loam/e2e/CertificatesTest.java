package dev.loam.e2e;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Ports;
import dev.loam.TestCertificate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What real servers do on SIGHUP, and what they log about certificates. */
class CertificatesTest {
  private static final TestCertificate CA = TestCertificate.authority("ca");
  private static final TestCertificate OTHER_CA = TestCertificate.authority("other");

  @RegisterExtension final Sandbox box = new Sandbox();

  @Test
  void sighupLeavesAServerWithoutTlsRunningWhichHasLoadedNoneOfIt() {
    box.environment().put("LOAM_JAVA_OPTS", "-Xlog:class+load:file=classes");
    // A build that runs under nohup ignores SIGHUP, and the server would inherit that.
    String script =
        "reset='env --default-signal=HUP'; $reset true || reset=; exec $reset loam-server --listen=0";
    Running server = box.startBash(script).awaitOutput("ready ");
    hangUp(server, "no certificates to reload");

    assertThat(box.store().resolve("socket")).exists();
    server.process().toHandle().destroy();
    server.await().ok();
    assertThat(box.directory().resolve("classes"))
        .content()
        .contains("dev.loam.server.ServerMain")
        .doesNotContain("org.bouncycastle", "dev.loam.cluster.tls");
  }

  @Test
  void sighupReloadsTheListenerAndThePeersAndABadFileChangesNothing() throws IOException {
    TestCertificate first = TestCertificate.named("first").signedBy(CA);
    Path file = first.writeWithKey(file("n1.pem"));
    int peerPort = Ports.free();
    LoamServer server =
        LoamServer.start(
            box,
            node(
                "n1",
                CA.pem(),
                "n1=127.0.0.1:" + peerPort,
                "--tls-cert=n1.pem",
                "--tls-key=n1.pem"));
    int port = server.uri().getPort();
    SSLContext client = first.trusting(CA);

    try (SSLSocket open = connect(client, port)) {
      TestCertificate second = TestCertificate.named("second").signedBy(CA);
      second.writeWithKey(file);
      hangUp(server.running(), "reloaded --tls-cert and --tls-key: the certificate is CN=second");
      assertThat(server.running().err()).contains("reloaded the files for TLS between peers");
      assertThat(List.of(shown(client, port), shown(client, peerPort)))
          .containsOnly(second.certificate());

      new TestCertificate(first.certificate(), second.keys()).writeWithKey(file);
      hangUp(server.running(), "kept the old certificate: cannot use --tls-cert");
      assertThat(linesWith(server.running(), "is not the key")).hasSize(2);
      assertThat(List.of(shown(first.trusting(CA), port), shown(client, peerPort)))
          .containsOnly(second.certificate());

      open.getOutputStream().write("GET /v1/tree HTTP/1.0\r\n\r\n".getBytes(US_ASCII));
      assertThat(open.getInputStream().readAllBytes()).asString().startsWith("HTTP/1.1 401");
    }

    TestCertificate expired =
        TestCertificate.named("old").validUntil(Instant.now().minusSeconds(9)).signedBy(CA);
    for (int round = 0; round < 3; round++) {
      assertThatThrownBy(() -> shown(first.trusting(OTHER_CA), port))
          .isInstanceOf(IOException.class);
      try (SSLSocket peer = connect(expired.trusting(CA), peerPort)) {
        assertThatThrownBy(() -> peer.getInputStream().read()).isInstanceOf(IOException.class);
      }
    }
    awaitLog(server.running(), "the client at 127.0.0.1 refuses the certificate CN=second");
    server.stop().ok();
    assertThat(linesWith(server.running(), "the client at")).hasSize(1);
    assertThat(linesWith(server.running(), "CN=old"))
        .singleElement()
        .asString()
        .contains("has expired", "renew it");
  }

  @Test
  @Tag("ci")
  void eachNodeSaysOnceWhatIsWrongWithEachPeer() {
    int port = Ports.freeRange(3);
    String peers = "n1=127.0.0.1:%d,n2=127.0.0.1:%d,n3=127.0.0.1:%d";
    peers = peers.formatted(port, port + 1, port + 2);
    TestCertificate.named("n1").signedBy(CA).writeWithKey(file("n1.pem"));
    TestCertificate.named("n2").signedBy(OTHER_CA).writeWithKey(file("n2.pem"));
    TestCertificate.named("n3").host("localhost").signedBy(CA).writeWithKey(file("n3.pem"));
    Running n1 = LoamServer.launch(box, node("n1", CA.pem(), peers));
    Running n2 = LoamServer.launch(box, node("n2", CA.pem() + OTHER_CA.pem(), peers));
    // By the name that it has been given for itself, n3 finds its certificate in order.
    LoamServer.launch(box, node("n3", CA.pem(), peers.replace("n3=127.0.0.1", "n3=localhost")));

    awaitLog(n1, "CN=n2");
    awaitLog(n1, "CN=n3");
    awaitLog(n2, "the peer n1 refuses this node's certificate");
    // A founder tries its peers ten times a second.
    Awaitility.await()
        .during(Duration.ofSeconds(1))
        .atMost(Running.PATIENCE)
        .until(() -> linesWith(n1, "refused the certificate").size() == 2);
    assertThat(linesWith(n1, "CN=n2")).singleElement().asString().contains("not in --peer-ca");
    assertThat(linesWith(n1, "CN=n3")).singleElement().asString().contains("another host");
    assertThat(linesWith(n2, "the peer n1 refuses")).hasSize(1);
  }

  @Test
  @Tag("ci")
  void underNohupOpensslsKeysAreReloadedAndAnExpiryIsLogged() throws IOException {
    Extras.assume("openssl", "kill");
    String certify = " && openssl req -x509 -key key.pem -subj /CN=%s -out cert.pem";
    box.bash("openssl ecparam -genkey -name prime256v1 -out key.pem" + certify.formatted("sec1"))
        .ok();
    Running server =
        box.startBash("exec nohup loam-server --listen=0 --tls-cert cert.pem --tls-key key.pem")
            .awaitOutput("ready https");

    box.bash("openssl genrsa -traditional -out key.pem" + certify.formatted("pkcs1")).ok();
    String unit = Files.readString(Sandbox.PROJECT.resolve("share/systemd/loam-server.service"));
    String reload =
        unit.lines().filter(line -> line.startsWith("ExecReload=")).findAny().orElseThrow();
    box.bash("MAINPID=" + server.process().pid() + "; " + reload.split("=", 2)[1]).ok();
    awaitLog(server, "the certificate is CN=pkcs1");

    TestCertificate brief =
        TestCertificate.named("brief").validUntil(Instant.now().plusSeconds(8)).signedBy(CA);
    brief.write(file("cert.pem"));
    brief.writeWithKey(file("key.pem"));
    hangUp(server, "the certificate is CN=brief");
    awaitLog(server, "so new connections will fail; renew it, and send SIGHUP");
  }

  @Test
  @Tag("ci")
  void whatOpensslsClientsRunIntoIsNamed() {
    Extras.assume("python3");
    TestCertificate.named("loam").signedBy(CA).writeWithKey(file("both.pem"));
    LoamServer server = LoamServer.start(box, "--tls-cert=both.pem", "--tls-key=both.pem");
    box.environment().put("PYTHONPATH", Sandbox.PROJECT.resolve("clients/python/src").toString());
    box.write(
        "call.py",
        """
        import loam, socket, sys
        loopback = socket.getaddrinfo("127.0.0.1", %d, type=socket.SOCK_STREAM)
        socket.getaddrinfo = lambda *_: loopback
        loam.Client(sys.argv[1]).get("a")
        """
            .formatted(server.uri().getPort()));

    assertThat(box.bash("python3 -B call.py https://loam_db").err()).contains("no underscore");
    awaitLog(server.running(), "such as one with an underscore");
    assertThat(box.bash("python3 -B call.py https://db").err()).contains("verify failed");
    awaitLog(server.running(), "refuses the certificate CN=loam");
  }

  private Path file(String name) {
    return box.directory().resolve(name);
  }

  /** Returns a founder's arguments. Its key and certificate are in ID.pem. */
  private String[] node(String id, String authorities, String peers, String... more) {
    List<String> words = new ArrayList<>(List.of(more));
    words.addAll(List.of("--store=" + id, "--node=" + id, "--peers=" + peers, "--bootstrap"));
    words.addAll(List.of("--peer-cert=" + id + ".pem", "--peer-key=" + id + ".pem"));
    words.add("--peer-ca=" + box.write(id + ".ca", authorities));
    return words.toArray(String[]::new);
  }

  private void hangUp(Running server, String expectedLog) {
    box.bash("kill -HUP " + server.process().pid()).ok();
    awaitLog(server, expectedLog);
  }

  private static void awaitLog(Running server, String text) {
    Awaitility.await()
        .atMost(Running.PATIENCE)
        .failFast(() -> assertThat(server.process().isAlive()).as(server.err()).isTrue())
        .untilAsserted(() -> assertThat(server.err()).contains(text));
  }

  private static List<String> linesWith(Running server, String text) {
    return server.err().lines().filter(line -> line.contains(text)).toList();
  }

  private static SSLSocket connect(SSLContext client, int port) throws IOException {
    SSLSocket socket = (SSLSocket) client.getSocketFactory().createSocket("127.0.0.1", port);
    socket.setSoTimeout((int) Running.PATIENCE.toMillis());
    socket.startHandshake();
    return socket;
  }

  private static Certificate shown(SSLContext client, int port) throws IOException {
    try (SSLSocket socket = connect(client, port)) {
      return socket.getSession().getPeerCertificates()[0];
    }
  }
}
