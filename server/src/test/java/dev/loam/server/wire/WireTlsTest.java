package dev.loam.server.wire;

import static dev.loam.server.wire.Served.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.LoamException.Kind;
import dev.loam.Store;
import dev.loam.TestCertificate;
import dev.loam.Value;
import dev.loam.server.TestServer;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class WireTlsTest {
  private static final Key A = Key.of("a");

  @RegisterExtension final Served served = new Served();

  private Store connect(String url, Path caFile) {
    return served.keep(Loam.connect(List.of(URI.create(url)), TestServer.TOKEN, caFile));
  }

  @Test
  void theCertificateMustBeTrustedAndNameTheHost() throws Exception {
    TestCertificate made = TestCertificate.named("loam").selfSigned();
    Path cert = made.write(served.directory().resolve("certificate"));
    Path key = Files.writeString(served.directory().resolve("key"), made.keyPem());
    int port =
        served.another("--tls-cert", cert.toString(), "--tls-key", key.toString()).uri().getPort();

    Store store = connect("https://127.0.0.1:" + port, cert);
    store.putAsync(A, Value.of(1)).join();
    assertThat(store.increment(A, 1).asLong()).isEqualTo(2);

    assertRefused(Kind.UNAVAILABLE, () -> connect("https://127.0.0.1:" + port, null).get(A))
        .hasMessageContainingAll("not trusted", "authority");
    assertRefused(Kind.UNAVAILABLE, () -> connect("https://localhost:" + port, cert).get(A))
        .hasMessageContainingAll("not trusted", "another host");
    assertRefused(Kind.UNAVAILABLE, () -> connect("http://127.0.0.1:" + port, null).get(A));
    assertRefused(Kind.INVALID, () -> connect("https://127.0.0.1:" + port, key));
  }
}
