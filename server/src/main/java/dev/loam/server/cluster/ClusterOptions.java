package dev.loam.server.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.loam.LoamException;
import dev.loam.Settings;
import dev.loam.cluster.ClusterNode;
import dev.loam.cluster.NodeOptions;
import dev.loam.cluster.Peer;
import dev.loam.cluster.PeerTls;
import dev.loam.internal.backend.Bugs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The part of {@code loam-server}'s command line that makes it a node of a cluster. */
public final class ClusterOptions {
  @Option(names = "--node", paramLabel = "ID", description = "This server's name in a cluster.")
  private @Nullable String node;

  @Option(
      names = "--peers",
      paramLabel = "ID=HOST:PORT,...",
      description =
          "The members of the cluster, this one included, and where they reach each other.")
  private @Nullable String peers;

  @Option(
      names = "--bootstrap",
      description = "Let the directory become a founding member. For the first start only.")
  private boolean bootstrap;

  @Option(
      names = "--join",
      description = "Let an empty directory join the running cluster of the other peers.")
  private boolean join;

  @Option(
      names = "--peer-listen",
      paramLabel = "HOST:PORT",
      description =
          "Where to take the peers' connections (default: the node's address in --peers).")
  private @Nullable String listen;

  @Option(
      names = "--peer-cert",
      paramLabel = "FILE",
      description = "This node's PEM certificate, for mutual TLS. Required beyond loopback.")
  private @Nullable Path certificate;

  @Option(
      names = "--peer-key",
      paramLabel = "FILE",
      description = "That certificate's private key, in PEM.")
  private @Nullable Path key;

  @Option(
      names = "--peer-ca",
      paramLabel = "FILE",
      description = "The PEM certificate of an authority that signs the peers, and nobody else.")
  private @Nullable Path authority;

  @Option(
      names = "--election-timeout",
      paramLabel = "D",
      description = "How long the leader may be silent before another is elected (default: 1s).")
  private @Nullable Duration electionTimeout;

  /**
   * Starts the node that the options describe, or returns null if they describe none.
   *
   * @param addresses reads {@code HOST:PORT}
   */
  public @Nullable ClusterNode start(
      Path store, Settings settings, Function<String, InetSocketAddress> addresses) {
    if (node == null || peers == null) {
      if (node != null || peers != null) {
        throw LoamException.invalid("give both --node and --peers");
      } else if (bootstrap || join || listen != null || electionTimeout != null || tls() != null) {
        throw LoamException.invalid(
            "--bootstrap, --join and the other options of a cluster need --node and --peers");
      }
      return null;
    }
    return ClusterNode.start(
        new NodeOptions(
            store,
            node,
            Peer.parseAll(peers),
            firstStart(),
            listen == null ? null : addresses.apply(listen),
            tls(),
            requireNonNullElse(electionTimeout, NodeOptions.DEFAULT_ELECTION_TIMEOUT),
            settings),
        ClusterOptions::halt);
  }

  public boolean hasTls() {
    return tls() != null;
  }

  private NodeOptions.FirstStart firstStart() {
    if (bootstrap && join) {
      throw LoamException.invalid("give --bootstrap or --join, not both");
    }
    return bootstrap
        ? NodeOptions.FirstStart.BOOTSTRAP
        : join ? NodeOptions.FirstStart.JOIN : NodeOptions.FirstStart.REFUSE;
  }

  private @Nullable PeerTls tls() {
    if (certificate != null && key != null && authority != null) {
      return new PeerTls(certificate, key, authority);
    } else if (certificate != null || key != null || authority != null) {
      throw LoamException.invalid("give all of --peer-cert, --peer-key and --peer-ca");
    }
    return null;
  }

  /** A replica that cannot apply its log must not go on serving, and has nothing to drain. */
  private static void halt(Throwable cause) {
    String reason = cause instanceof LoamException ? cause.getMessage() : cause.toString();
    System.err.println("loam-server: the node stops: " + reason);
    if (cause instanceof LoamException e && e.kind() == LoamException.Kind.DAMAGED) {
      System.err.println(
          "loam-server: the other nodes have the data; remove this one, and --join a new, empty one");
    }
    if (!(cause instanceof LoamException
        || cause instanceof IOException
        || cause instanceof UncheckedIOException)) {
      Bugs.log("a node", cause);
    }
    Runtime.getRuntime().halt(125);
  }
}
