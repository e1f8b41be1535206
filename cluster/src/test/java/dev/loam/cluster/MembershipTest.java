package dev.loam.cluster;

import static dev.loam.cluster.LocalCluster.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.cluster.NodeOptions.FirstStart;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.embedded.Embedded;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.util.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** How nodes enter and leave a cluster, and which directories may become one. */
@Timeout(180)
class MembershipTest {
  private static final Key A = Key.of("a");

  @TempDir Path directory;
  private LocalCluster cluster;

  @BeforeEach
  void prepare() {
    cluster = new LocalCluster(directory);
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  private boolean accepts(String node, String tokenOf) {
    return cluster
        .node(node)
        .backend()
        .execute(new TokenCommands.Verify(Token.of("token of " + tokenOf)))
        .isPresent();
  }

  private List<String> members(String node) {
    return cluster.node(node).membership().status().fetch("members").asList().stream()
        .map(member -> member.fetch("id").asString())
        .toList();
  }

  @Test
  void aWipedNodeCannotReturnAndIsReplaced() throws IOException {
    cluster.found("n1", "n2", "n3");
    cluster.store("n1").put(A, Value.of(1));
    assertThat(accepts("n1", "n3")).isTrue();
    cluster.stop("n3");

    FileUtils.deleteFully(cluster.directory("n3").resolve("cluster/raft"));
    assertThatThrownBy(() -> cluster.restart("n3")).hasMessageContaining("has lost its log");
    FileUtils.deleteFully(cluster.directory("n3"));
    assertThatThrownBy(() -> cluster.restart("n3")).hasMessageContaining("holds no node");
    for (FirstStart claim : List.of(FirstStart.BOOTSTRAP, FirstStart.JOIN)) {
      assertThatThrownBy(() -> cluster.start(claim, "n3"))
          .hasMessageContaining("has had a node named n3");
    }
    assertThatThrownBy(() -> cluster.node("n1").membership().remove("n2"))
        .hasMessageContaining("no majority");

    cluster.node(cluster.followers().get(0)).membership().remove("n3");
    cluster.name("n4");
    cluster.start(FirstStart.JOIN, "n4");

    assertThat(members("n4")).containsExactly("n1", "n2", "n4");
    assertThat(cluster.store("n4").get(A)).contains(Value.of(1));
    await().until(() -> !accepts("n4", "n3"));
    assertThat(accepts("n4", "n1") && accepts("n1", "n4")).isTrue();
  }

  @Test
  void aWipedFounderThatFindsNobodyHelpsNoStaleNodeToLead() throws IOException {
    cluster.found("n1", "n2", "n3");
    cluster.stop("n2");
    cluster.store("n1").put(A, Value.of(1));
    cluster.stopAll();
    cluster.electionTimeout = Duration.ofMillis(750);
    FileUtils.deleteFully(cluster.directory("n3"));

    CompletableFuture<Void> wiped = cluster.launch(FirstStart.BOOTSTRAP, "n3");
    CompletableFuture<Void> stale = cluster.launch(FirstStart.REFUSE, "n2");

    assertThatThrownBy(() -> wiped.get(60, TimeUnit.SECONDS))
        .hasMessageContaining("has had a node named n3");
    assertThat(cluster.failures.remove("n3")).isNotNull();
    // Here the refused node runs on, and would make a majority.
    assertThatThrownBy(() -> cluster.store("n2").get(A)).hasMessageContaining("majority");
    assertThat(cluster.status("n3", "term")).isZero();
    cluster.restart("n1");
    stale.orTimeout(60, TimeUnit.SECONDS).join();
    assertThat(await().ignoreExceptions().until(() -> cluster.store("n2").get(A), Objects::nonNull))
        .contains(Value.of(1));
    assertThat(cluster.status("n3", "revision")).isZero();
  }

  @Test
  void aWipedNodeCannotJoinThroughAPeerThatHasNotCaughtUp() throws IOException {
    cluster.found("n1");
    cluster.name("n2");
    cluster.start(FirstStart.JOIN, "n2");
    cluster.name("n3");
    cluster.start(FirstStart.JOIN, "n3");
    cluster.stopAll();
    FileUtils.deleteFully(cluster.directory("n3"));
    // Alone, it has applied none of its log, and knows of no name.
    CompletableFuture<Void> ignorant = cluster.launch(FirstStart.REFUSE, "n1");

    CompletableFuture<Void> wiped = cluster.launch(FirstStart.JOIN, "n3");
    cluster.restart("n2");

    assertThatThrownBy(() -> wiped.get(60, TimeUnit.SECONDS))
        .hasMessageContaining("has had a node named n3");
    assertThat(cluster.failures.remove("n3")).isNotNull();
    ignorant.orTimeout(60, TimeUnit.SECONDS).join();
    assertThat(cluster.status("n3", "term")).isZero();
  }

  @Test
  void aWipedSoleFounderFoundsAnotherCluster() throws IOException {
    Path identity = cluster.found("n1").directory("n1").resolve("cluster/node");
    Value group = Value.parse(Files.readString(identity)).fetch("group");
    cluster.stop("n1");
    FileUtils.deleteFully(cluster.directory("n1"));

    cluster.start(FirstStart.BOOTSTRAP, "n1");

    assertThat(Value.parse(Files.readString(identity)).fetch("group")).isNotEqualTo(group);
  }

  @Test
  void aStoreBecomesAClusterAndStopsBeingAnEmbeddedOne() {
    // A removed node finds that out in its next election.
    cluster.electionTimeout = Duration.ofSeconds(2);
    Path store = cluster.directory("n1");
    Store embedded = Loam.open(store);
    long revision = embedded.put(A, Value.of("from before"));
    cluster.name("n1");
    cluster.name("n2");
    assertThatThrownBy(() -> cluster.start(FirstStart.BOOTSTRAP, "n1"))
        .hasMessageContaining("holds data");
    cluster.peers.remove("n2");

    cluster.start(FirstStart.BOOTSTRAP, "n1");

    assertThatThrownBy(() -> embedded.put(A, Value.of("a fork")))
        .hasMessageContaining("belongs to a cluster's node");
    assertThatThrownBy(() -> embedded.get(A)).hasMessageContaining("belongs to a cluster's node");
    assertThat(cluster.store("n1").put(Key.of("b"), Value.of(2))).isGreaterThan(revision);
    embedded.close();
    assertThatThrownBy(() -> Embedded.salvage(store, directory.resolve("rest")))
        .hasMessageContaining("belongs to a cluster's node");
    assertThatThrownBy(() -> Loam.open(store)).hasMessageContaining("cluster");
    cluster.name("n2");
    cluster.start(FirstStart.JOIN, "n2");
    assertThat(cluster.store("n2").get(A)).contains(Value.of("from before"));

    cluster.node("n2").membership().remove("n1");

    assertThat(members("n2")).containsExactly("n2");
    assertThat(await().until(() -> cluster.failures.remove("n1"), Objects::nonNull))
        .hasMessageContaining("removed");
    cluster.stop("n1");
    cluster.store("n2").put(A, Value.of("alone"));
  }

  @Test
  void aBackupOfAClusterStartsAnotherWithTheSameNames() throws IOException {
    cluster.found("n1");
    cluster.store("n1").put(A, Value.of(1));
    Embedded.backup(cluster.node("n1").backend(), directory.resolve("backup"));
    cluster.stop("n1");
    FileUtils.deleteFully(cluster.directory("n1"));
    Files.move(directory.resolve("backup"), cluster.directory("n1"));

    cluster.start(FirstStart.BOOTSTRAP, "n1");
    cluster.stop("n1");
    cluster.restart("n1");

    assertThat(cluster.store("n1").get(A)).contains(Value.of(1));
    assertThatThrownBy(() -> cluster.restart("n1")).hasMessageContaining("another node is running");
  }

  @Test
  void aNodeWhoseFilesAreLinkedElsewhereOrReadOnlyIsRefused() throws IOException {
    cluster.found("n1");
    cluster.stop("n1");
    Path lock = cluster.directory("n1").resolve("cluster/lock");

    Path twin = Files.createLink(directory.resolve("twin"), lock);
    assertThatThrownBy(() -> cluster.restart("n1")).hasMessageContaining("hard-linked");
    Files.delete(twin);

    assertThat(lock.toFile().setReadOnly()).isTrue();
    assertThatThrownBy(() -> cluster.restart("n1")).hasMessageContaining("read-only");
  }

  @Test
  void aFounderWithOtherPeersIsRefused() {
    cluster.found("n1");
    cluster.name("n2");

    assertThatThrownBy(() -> cluster.start(FirstStart.BOOTSTRAP, "n2"))
        .hasMessageContaining("founded with other --peers");
  }

  @Test
  void aTakenPortIsReported() throws IOException {
    cluster.name("n1");
    try (ServerSocket ignored =
        new ServerSocket(cluster.peers.get("n1").port(), 1, InetAddress.getLoopbackAddress())) {
      assertThatThrownBy(() -> cluster.start(FirstStart.BOOTSTRAP, "n1"))
          .hasMessageContaining("cannot listen for peers");
    }
    cluster.start(FirstStart.BOOTSTRAP, "n1");
  }

  @Test
  void anAddressBeyondLoopbackNeedsTls() {
    List<Peer> peers = Peer.parseAll("n1=127.0.0.1:7381,n2=192.0.2.1:7381");
    NodeOptions options =
        new NodeOptions(
            directory,
            "n1",
            peers,
            FirstStart.BOOTSTRAP,
            null,
            null,
            Duration.ofSeconds(1),
            Settings.DEFAULTS);

    assertThatThrownBy(options::raftSettings).hasMessageContaining("need mutual TLS");
  }
}
