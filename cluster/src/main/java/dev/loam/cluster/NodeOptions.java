package dev.loam.cluster;

import dev.loam.LoamException;
import dev.loam.Settings;
import dev.loam.Value;
import dev.loam.cluster.ratis.RaftSettings;
import dev.loam.cluster.tls.MutualTls;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a node is started.
 *
 * @param store the store's directory, of which the node uses the subdirectory {@code cluster}
 * @param peers the members, this one included. After the first start only its own address counts.
 * @param listen where to take the peers' connections, if not at the node's own address
 * @param tls required unless every address is a loopback one
 */
public record NodeOptions(
    Path store,
    String node,
    List<Peer> peers,
    FirstStart firstStart,
    @Nullable InetSocketAddress listen,
    @Nullable PeerTls tls,
    Duration electionTimeout,
    Settings settings) {
  public static final Duration DEFAULT_ELECTION_TIMEOUT = Duration.ofSeconds(1);

  /** What a node does with a directory that is not yet a node's. */
  public enum FirstStart {
    REFUSE,
    /** Found a cluster, together with the other peers. */
    BOOTSTRAP,
    /** Join the cluster that the other peers are members of. */
    JOIN
  }

  Peer self() {
    return peers.stream()
        .filter(peer -> peer.id().equals(node))
        .findFirst()
        .orElseThrow(
            () ->
                LoamException.invalid(
                    "--peers does not list the node " + Value.of(node) + "; add it"));
  }

  List<Peer> others() {
    return peers.stream().filter(peer -> !peer.id().equals(node)).toList();
  }

  /** Returns the settings for Ratis, and refuses unsafe ones. */
  RaftSettings raftSettings() {
    InetSocketAddress bound = new PeerAddresses(this).listenAddress();
    return new RaftSettings(
        bound,
        electionTimeout,
        tls == null
            ? null
            : new MutualTls(tls.certificate(), tls.key(), tls.authority(), self().host()));
  }
}
