package dev.loam.cluster;

import static java.util.Objects.requireNonNull;

import dev.loam.LoamException;
import dev.loam.internal.value.UrlAuthority;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Resolves and checks the hosts in {@code --peers} as a node starts. It opens no connection. */
final class PeerAddresses {
  private static final Logger LOG = LoggerFactory.getLogger(PeerAddresses.class);

  private static final String NEED_TLS =
      "peers beyond loopback need mutual TLS; give --peer-cert, --peer-key and --peer-ca";

  private static final Pattern LITERAL_OR_LOCALHOST = Pattern.compile("[\\d.]+|\\[.*]|localhost");

  private final NodeOptions options;
  private final Map<Peer, InetSocketAddress> resolved = new LinkedHashMap<>();

  PeerAddresses(NodeOptions options) {
    this.options = options;
    for (Peer peer : options.peers()) {
      if (!peer.hasValidHost()) {
        throw LoamException.invalid("the host of " + peer + " is neither a name nor an address");
      } else if (options.tls() != null) {
        UrlAuthority.checkTlsHostName(peer.host());
      }
      resolved.put(peer, new InetSocketAddress(peer.host(), peer.port()));
    }
  }

  /** Returns where the node listens, and refuses an address that is unsafe or out of reach. */
  InetSocketAddress listenAddress() {
    Peer self = options.self();
    InetSocketAddress listen = options.listen();
    InetSocketAddress bound = listen != null ? listen : requireNonNull(resolved.get(self));
    if (bound.isUnresolved()) {
      throw unresolved(self, "");
    }
    List<Peer> remote = peersWhere(PeerAddresses::isRemote);
    List<Peer> unknown = peersWhere(InetSocketAddress::isUnresolved);
    if (!isRemote(bound)) {
      checkReach(bound, remote);
    }
    if (options.tls() == null && (isRemote(bound) || !remote.isEmpty())) {
      throw LoamException.invalid(NEED_TLS);
    } else if (options.tls() == null && !unknown.isEmpty()) {
      throw unresolved(unknown.get(0), ". Also, " + NEED_TLS);
    }
    return bound;
  }

  /**
   * Checks that the peers can reach a loopback address. A node may get one by accident: Debian, for
   * example, resolves a machine's own name to 127.0.1.1.
   */
  private void checkReach(InetSocketAddress loopback, List<Peer> remote) {
    Peer self = options.self();
    String problem =
        "%s would listen on the loopback address %s, which peers on other machines cannot reach; give --peer-listen with an address that they can, such as 0.0.0.0:%d"
            .formatted(self, loopback.getAddress().getHostAddress(), self.port());
    // With --peer-listen on loopback, a proxy on this machine may take the peers' connections.
    if (!remote.isEmpty() && options.listen() == null) {
      throw LoamException.invalid(problem + (options.tls() == null ? ". Also, " + NEED_TLS : ""));
    }
    // The peers that will join, or whose names will resolve, may yet turn out to be remote.
    boolean mayHaveRemotePeers =
        options.others().isEmpty() || !peersWhere(InetSocketAddress::isUnresolved).isEmpty();
    boolean isDeliberate = LITERAL_OR_LOCALHOST.matcher(self.host()).matches();
    if (options.tls() != null && (!remote.isEmpty() || (mayHaveRemotePeers && !isDeliberate))) {
      LOG.warn("{}", problem);
    }
  }

  private List<Peer> peersWhere(Predicate<InetSocketAddress> test) {
    return resolved.entrySet().stream()
        .filter(entry -> test.test(entry.getValue()))
        .map(Map.Entry::getKey)
        .toList();
  }

  private static boolean isRemote(InetSocketAddress address) {
    return !address.isUnresolved() && !address.getAddress().isLoopbackAddress();
  }

  /** A name often resolves only some time after its machine or container has started. */
  private static LoamException unresolved(Peer peer, String more) {
    return new LoamException(
        LoamException.Kind.UNAVAILABLE,
        "the host of "
            + peer
            + " does not resolve; start again once it does, or correct --peers"
            + more);
  }
}
