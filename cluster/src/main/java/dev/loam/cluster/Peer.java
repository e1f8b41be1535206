package dev.loam.cluster;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.cluster.storage.Identity;
import dev.loam.internal.value.UrlAuthority;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.ratis.protocol.RaftPeer;

/** A node's name, and the address at which the other nodes reach it. */
public record Peer(String id, String host, int port) {
  private static final Pattern FORM =
      Pattern.compile("([\\w.-]{1,64})=(\\[[\\p{XDigit}:.]+]|[\\w.-]+):([1-9][0-9]{0,4})");

  /** Reads {@code ID=HOST:PORT,...}, and returns the peers in order of name. */
  public static List<Peer> parseAll(String text) {
    List<Peer> peers = new ArrayList<>();
    for (String item : text.split(",", -1)) {
      Matcher form = FORM.matcher(item.strip());
      if (!form.matches() || Integer.parseInt(form.group(3)) > 65535) {
        throw LoamException.invalid(
            Value.of(item) + " is not a peer: write ID=HOST:PORT, such as n1=127.0.0.1:7381");
      }
      Peer peer = new Peer(form.group(1), form.group(2), Integer.parseInt(form.group(3)));
      if (peers.stream()
          .anyMatch(p -> p.id.equals(peer.id) || p.address().equals(peer.address()))) {
        throw LoamException.invalid("the name or the address of " + peer + " is given twice");
      }
      peers.add(peer);
    }
    peers.sort(Comparator.comparing(Peer::id));
    return List.copyOf(peers);
  }

  /** Returns the first members of a founder's cluster. A node that has joined knows of none. */
  static List<Peer> foundersOf(Identity node) {
    return node.founders().isEmpty() ? List.of() : parseAll(node.founders());
  }

  /** Writes what {@link #parseAll} reads. */
  static String formatAll(List<Peer> peers) {
    return peers.stream().map(Peer::toString).collect(Collectors.joining(","));
  }

  public String address() {
    return host + ":" + port;
  }

  /** Returns whether gRPC can call the host, which it reads as part of a URL. */
  public boolean hasValidHost() {
    try {
      return UrlAuthority.of(new URI("//" + address())) != null;
    } catch (URISyntaxException e) {
      return false;
    }
  }

  RaftPeer toRatis() {
    return RaftPeer.newBuilder().setId(id).setAddress(address()).build();
  }

  @Override
  public String toString() {
    return id + "=" + address();
  }
}
