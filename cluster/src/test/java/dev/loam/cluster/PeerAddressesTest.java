package dev.loam.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Settings;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Decisions on literal addresses. Nothing here resolves a name or opens a connection. */
class PeerAddressesTest {
  private static final Path UNREAD = Path.of("unread");
  private static final PeerTls TLS = new PeerTls(UNREAD, UNREAD, UNREAD);

  private static InetSocketAddress listenAddress(
      String peers, InetSocketAddress listen, PeerTls tls) {
    return new PeerAddresses(
            new NodeOptions(
                UNREAD,
                "n1",
                Peer.parseAll(peers),
                NodeOptions.FirstStart.REFUSE,
                listen,
                tls,
                Duration.ofSeconds(1),
                Settings.DEFAULTS))
        .listenAddress();
  }

  @Test
  void aNodeWithRemotePeersListensOnLoopbackOnlyIfItIsToldTo() {
    String peers = "n1=127.0.1.1:7380,n2=192.0.2.1:7380";
    assertThatThrownBy(() -> listenAddress(peers, null, TLS))
        .hasMessageContainingAll("127.0.1.1", "--peer-listen", "0.0.0.0:7380");
    assertThatThrownBy(() -> listenAddress(peers, null, null))
        .hasMessageContainingAll("--peer-listen", "--peer-cert");

    for (String host : new String[] {"0.0.0.0", "127.0.0.1"}) {
      InetSocketAddress listen = new InetSocketAddress(host, 7380);
      assertThat(listenAddress(peers, listen, TLS)).isEqualTo(listen);
      assertThatThrownBy(() -> listenAddress(peers, listen, null))
          .hasMessageContaining("need mutual TLS");
    }
  }

  @Test
  void aHostThatCanNeverBeCalledIsRefused() {
    assertThatThrownBy(() -> listenAddress("n1=127.0.0.1:1,n2=loam_db:1", null, TLS))
        .hasMessageContainingAll("underscore", "loam_db");
    assertThatThrownBy(() -> listenAddress("n1=a..b:1", null, null))
        .hasMessageContaining("neither a name nor an address");
  }
}
