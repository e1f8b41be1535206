package dev.loam.cluster;

import static dev.loam.cluster.LocalCluster.await;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.TestCertificate;
import dev.loam.Value;
import dev.loam.cluster.NodeOptions.FirstStart;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.time.Instant;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PeerTlsTest {
  private static final Key A = Key.of("a");
  private static final TestCertificate CA = TestCertificate.authority("ca");
  private static final TestCertificate OTHER_CA = TestCertificate.authority("other");
  private static final TestCertificate MEMBER = TestCertificate.named("member").signedBy(CA);

  @TempDir Path directory;
  private LocalCluster cluster;

  @BeforeEach
  void makeCluster() {
    cluster = new LocalCluster(directory);
  }

  @AfterEach
  void stopCluster() {
    cluster.close();
  }

  private PeerTls files(String name, TestCertificate own, String authorities) throws IOException {
    Path both = own.writeWithKey(directory.resolve(name + ".pem"));
    return new PeerTls(both, both, Files.writeString(directory.resolve(name + ".ca"), authorities));
  }

  @Test
  void whatThePeersWouldRefuseIsRefusedAtTheStart() throws IOException {
    Instant past = Instant.now().minusSeconds(9);
    cluster.name("n1");
    for (Map.Entry<TestCertificate, String> bad :
        Map.of(
                TestCertificate.named("n1").validUntil(past).signedBy(CA),
                "expired",
                new TestCertificate(MEMBER.certificate(), CA.keys()),
                "is not the key",
                TestCertificate.named("n1").host("127.0.0.2").signedBy(CA),
                "is for another host",
                TestCertificate.named("n1").signedBy(OTHER_CA),
                "not in --peer-ca",
                TestCertificate.named("n1").signedBy(TestCertificate.authority("ca")),
                "not in --peer-ca",
                TestCertificate.named("n1").onlyForServers().signedBy(CA),
                "client authentication")
            .entrySet()) {
      cluster.tls = files("bad", bad.getKey(), CA.pem());
      assertThatThrownBy(() -> cluster.start(FirstStart.BOOTSTRAP, "n1"))
          .hasMessageContainingAll("cannot use the files for TLS", bad.getValue());
    }
    assertThat(cluster.directory("n1")).doesNotExist();
  }

  @Test
  void onlyPeersOfTheAuthorityThatWasLoadedLastGetIn() throws IOException {
    cluster.tls = files("n1", MEMBER, CA.pem());
    cluster.found("n1");
    cluster.store("n1").put(A, Value.of(1));
    SSLContext oldPeer = MEMBER.trusting(CA);
    assertThat(call(oldPeer)).isEqualTo(MEMBER.certificate());

    TestCertificate stranger = TestCertificate.named("stranger").signedBy(OTHER_CA);
    cluster.name("n2");
    for (PeerTls tls : new PeerTls[] {null, files("n2", stranger, CA.pem() + OTHER_CA.pem())}) {
      cluster.tls = tls;
      assertThatThrownBy(() -> cluster.start(FirstStart.JOIN, "n2"))
          .hasMessageContaining("none of the other peers answers");
    }

    // The certificate is good by itself, but the three files count only together.
    TestCertificate renewed = TestCertificate.named("renewed").signedBy(OTHER_CA);
    files("n1", renewed, CA.pem());
    cluster.node("n1").reloadCertificates();
    assertThat(call(oldPeer)).isEqualTo(MEMBER.certificate());

    files("n1", renewed, OTHER_CA.pem());
    cluster.node("n1").reloadCertificates();
    assertThatThrownBy(() -> call(oldPeer)).isInstanceOf(IOException.class);
    assertThatThrownBy(() -> call(MEMBER.trusting(OTHER_CA))).isInstanceOf(IOException.class);

    // Each of these needs n1 to call n2 with its new certificate: to send entries, and to forward.
    cluster.tls = files("n2", stranger, OTHER_CA.pem());
    cluster.start(FirstStart.JOIN, "n2");
    assertThat(cluster.store("n2").get(A)).contains(Value.of(1));
    cluster.node("n1").membership().transferLeadership("n2");
    await().until(() -> cluster.node("n2").isLeader());
    assertThat(cluster.store("n1").increment(A, 1)).isEqualTo(Value.of(2));
  }

  /** Calls n1 as a peer would, resuming a session if it can. Returns n1's certificate. */
  private Certificate call(SSLContext peer) throws IOException {
    int port = cluster.peers.get("n1").port();
    try (SSLSocket socket = (SSLSocket) peer.getSocketFactory().createSocket("127.0.0.1", port)) {
      SSLParameters parameters = socket.getSSLParameters();
      parameters.setApplicationProtocols(new String[] {"h2"});
      socket.setSSLParameters(parameters);
      socket.setSoTimeout(60_000);
      socket.getOutputStream().write("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".getBytes(US_ASCII));
      if (socket.getInputStream().read() < 0) {
        throw new IOException("n1 hung up");
      }
      return socket.getSession().getPeerCertificates()[0];
    }
  }
}
