package dev.loam.server.wire;

import static dev.loam.internal.client.BackedStore.backendOf;
import static dev.loam.server.wire.Served.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.LoamException.Kind;
import dev.loam.Ports;
import dev.loam.Store;
import dev.loam.internal.commands.query.Query;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StaleReadTest {
  @RegisterExtension final Served served = new Served();

  @Test
  void aNodeWithoutAMajorityAnswersFromItsOwnCopy() throws IOException {
    String peers = "--peers=n1=127.0.0.1:" + Ports.free() + ",n2=127.0.0.1:" + Ports.free();
    Store store =
        served.connect(Served.PATIENT, served.another("--node=n1", peers, "--bootstrap").uri());
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    backendOf(store).print(Query.parse(List.of("--stale", "--export")), printed);

    assertThat(printed.toString(UTF_8).strip()).isEqualTo("{}");
    assertRefused(Kind.MISSING, () -> store.query("--stale", "-s", "a"));
  }

  @Test
  void aSingleServerIsNeverBehindAndOnlyAReadOfValuesMayBeStale() {
    Store store = served.connect();
    store.query("a", "=", "1");

    assertThat(store.query("--stale", "a")).isEqualTo("1\n");
    assertRefused(Kind.INVALID, () -> store.query("--stale", "a", "=", "2"));
    assertRefused(Kind.INVALID, () -> store.query("--stale", "-t", "a"));
  }
}
