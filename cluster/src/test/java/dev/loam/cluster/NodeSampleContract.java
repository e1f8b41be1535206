package dev.loam.cluster;

import static dev.loam.internal.client.BackedStore.backendOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.LoamException;
import dev.loam.Ports;
import dev.loam.Store;
import dev.loam.cluster.records.Roster;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.samples.SampleContract;
import dev.loam.samples.ServerCalls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Starts the only node of a cluster on a sample, and checks its roster too. */
abstract class NodeSampleContract extends SampleContract {
  private final List<Throwable> failures = new CopyOnWriteArrayList<>();
  private ClusterNode node;

  /** The node keeps the address that it had, and listens elsewhere: it never calls itself. */
  @Override
  protected Store open() {
    NodeOptions options =
        new NodeOptions(
            sample.store(),
            "n1",
            Peer.parseAll(sample.note("peers").asString()),
            NodeOptions.FirstStart.REFUSE,
            new InetSocketAddress(InetAddress.getLoopbackAddress(), Ports.free()),
            null,
            Duration.ofSeconds(10),
            sample.settings());
    node = ClusterNode.start(options, failures::add);
    return new BackedStore(node.backend());
  }

  @Override
  protected void close() throws IOException {
    node.close();
    assertThat(failures).isEmpty();
  }

  @Test
  void theRosterKnowsWhoServesAndWhoHasLeft() {
    ServerCalls server = new ServerCalls(store);
    assertThat(server.acceptsToken("token of n1")).isTrue();
    assertThat(node.membership().status().fetch("members").asList())
        .map(member -> member.fetch("id").asString() + " " + member.fetch("url").asString())
        .containsExactly("n1 http://n1.invalid");
    for (String removed : List.of("n2", "n3")) {
      assertThat(server.acceptsToken("token of " + removed)).isFalse();
      assertThatThrownBy(() -> backendOf(store).execute(new Roster.Claim(removed, "new directory")))
          .isInstanceOf(LoamException.class)
          .hasMessageContaining(removed);
    }

    node.enter("http://n1.invalid", Token.of("new token")).orTimeout(1, TimeUnit.MINUTES).join();
    assertThat(server.acceptsToken("new token")).isTrue();
    assertThat(server.acceptsToken("token of n1")).isFalse();
  }
}
