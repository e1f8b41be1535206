package dev.loam.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.LoamException;
import dev.loam.cluster.ratis.PeerCalls;
import dev.loam.cluster.storage.Identity;
import dev.loam.cluster.storage.NodeDirectory;
import java.io.IOException;
import java.util.UUID;
import org.apache.ratis.protocol.RaftGroupId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides at a first start whether a directory may become a node, and of which cluster. */
final class Bootstrap {
  private static final Logger LOG = LoggerFactory.getLogger(Bootstrap.class);

  private Bootstrap() {}

  /** Opens the node's directory, after making it if this is a first start. */
  static NodeDirectory open(NodeOptions options, PeerCalls calls) throws IOException {
    if (!NodeDirectory.isUsed(options.store())) {
      NodeDirectory.create(options.store(), identify(options, calls));
    } else if (options.firstStart() == NodeOptions.FirstStart.BOOTSTRAP) {
      LOG.warn(
          "--bootstrap is for the first start only; leave it out, so that a lost disk is noticed");
    }
    NodeDirectory directory = NodeDirectory.open(options.store());
    String owner = directory.identity().node();
    if (!owner.equals(options.node())) {
      directory.close();
      throw LoamException.invalid(
          options.store() + " belongs to the node " + owner + "; give --node " + owner);
    }
    return directory;
  }

  private static Identity identify(NodeOptions options, PeerCalls calls) throws IOException {
    if (options.firstStart() == NodeOptions.FirstStart.REFUSE) {
      throw LoamException.invalid(
          options.store()
              + " holds no node; give --bootstrap to found a cluster or --join to enter one. A node"
              + " that has lost its directory must be removed, and join under a new name");
    }
    boolean isFounder = options.firstStart() == NodeOptions.FirstStart.BOOTSTRAP;
    if (NodeDirectory.holdsData(options.store()) && !(isFounder && options.others().isEmpty())) {
      // If founders began with different data, each would take its own for the cluster's.
      throw LoamException.invalid(
          options.store()
              + " holds data; --bootstrap it with only itself in --peers, and let empty nodes --join");
    }
    Identity identity = isFounder ? founder(options) : joiner(options, calls);
    options.others().forEach(peer -> inquire(identity, peer, calls));
    return identity;
  }

  private static Identity founder(NodeOptions options) {
    String founders = Peer.formatAll(options.peers());
    // No peer can notice that a sole founder was wiped, so each attempt founds a new group.
    UUID group =
        options.others().isEmpty()
            ? UUID.randomUUID()
            : UUID.nameUUIDFromBytes(founders.getBytes(UTF_8));
    return Identity.fresh(options.node(), group, founders);
  }

  private static Identity joiner(NodeOptions options, PeerCalls calls) {
    return options.others().stream()
        .flatMap(peer -> calls.groupOf(peer.toRatis()).stream())
        .findFirst()
        .map(group -> Identity.fresh(options.node(), group.getUuid(), ""))
        .orElseThrow(
            () ->
                new LoamException(
                    LoamException.Kind.UNAVAILABLE,
                    "cannot join: none of the other peers answers; check --peers and the certificates"));
  }

  /**
   * Refuses an identity that a peer already knows to be wrong, before any file is created. {@link
   * JoinLoop} registers the identity once the node runs.
   */
  private static void inquire(Identity identity, Peer peer, PeerCalls calls) {
    RaftGroupId group = calls.groupOf(peer.toRatis()).orElse(null);
    if (group == null) {
      return;
    } else if (!group.getUuid().equals(identity.group())) {
      throw LoamException.invalid(
          peer.id()
              + " belongs to a cluster that was founded with other --peers; give every founder"
              + " the same, or --join");
    }
    try {
      JoinRequest.send(JoinRequest.Purpose.INQUIRE, identity, peer, calls);
    } catch (IOException e) {
      LOG.debug("{} did not say whether it knows {}: {}", peer, identity.node(), e.getMessage());
    }
  }
}
