package dev.loam.internal.webhooks;

import dev.loam.LoamException;
import dev.loam.Value;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Decides where a delivery may go, so that a subscriber cannot make Loam call into its own private
 * network (server-side request forgery). It checks the address that is about to be connected to,
 * and itself resolves no name and opens no connection.
 */
public final class AddressGuard {
  private static final String OCTET = "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
  private static final Pattern NETWORK =
      Pattern.compile(
          "(?:(?<v4>(?:%s\\.){3}%s)|\\[?(?<v6>[\\p{XDigit}.]*:[\\p{XDigit}.:]*)]?)(?:/(?<bits>\\d{1,3}))?"
              .formatted(OCTET, OCTET));
  private static final Pattern HOST_NAME =
      Pattern.compile("(?i)([\\w-]+\\.)*[a-z_][\\w-]*|[\\w-]*_[\\w-]*");

  private final Set<String> hosts = new HashSet<>();
  private final List<Network> networks = new ArrayList<>();
  private final Supplier<? extends Collection<InetSocketAddress>> ownListeners;

  private record Network(byte[] address, int prefixBits) {
    boolean contains(InetAddress other) {
      byte[] bytes = other.getAddress();
      BigInteger difference = new BigInteger(1, address).xor(new BigInteger(1, bytes));
      return bytes.length == address.length
          && difference.bitLength() <= 8 * address.length - prefixBits;
    }
  }

  /**
   * Makes a guard, and refuses a malformed entry.
   *
   * @param allowed host names, addresses and CIDR blocks that may be called besides loopback
   * @param ownListeners gives the addresses that Loam listens on, which may never be called
   */
  public AddressGuard(
      List<String> allowed, Supplier<? extends Collection<InetSocketAddress>> ownListeners) {
    this.ownListeners = ownListeners;
    for (String entry : allowed) {
      if (HOST_NAME.matcher(entry).matches()) {
        hosts.add(entry.toLowerCase(Locale.ROOT));
      } else {
        networks.add(network(entry));
      }
    }
  }

  /** Returns the guard of a process that has no listeners and allows nothing but loopback. */
  public static AddressGuard loopbackOnly() {
    return new AddressGuard(List.of(), List::of);
  }

  /** Returns why a URL's host, having resolved to this address, may not be called; else empty. */
  public Optional<String> refusal(String host, InetSocketAddress target) {
    InetAddress address = target.getAddress();
    String name = address.getHostAddress();
    if (address.isAnyLocalAddress() || address.isMulticastAddress()) {
      return Optional.of(name + " is not the address of one host");
    } else if (ownListeners.get().stream().anyMatch(own -> reaches(target, own))) {
      return Optional.of(name + " port " + target.getPort() + " is one of Loam's own listeners");
    }
    // Whoever controls an allowed name must not be able to point it at a cloud's metadata service.
    boolean isAllowedByName =
        hosts.contains(host.toLowerCase(Locale.ROOT)) && !address.isLinkLocalAddress();
    if (address.isLoopbackAddress()
        || isAllowedByName
        || networks.stream().anyMatch(network -> network.contains(address))) {
      return Optional.empty();
    }
    return Optional.of(name + " is not loopback; allow it with loam-server --webhook-allow");
  }

  private static boolean reaches(InetSocketAddress target, InetSocketAddress listener) {
    if (listener.getPort() != target.getPort()) {
      return false;
    }
    InetAddress bound = listener.getAddress();
    if (bound == null || bound.isAnyLocalAddress()) {
      return isThisMachine(target.getAddress());
    }
    return bound.equals(target.getAddress());
  }

  private static boolean isThisMachine(InetAddress address) {
    try {
      return address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null;
    } catch (SocketException unknown) {
      return true; // When in doubt, refuse: the delivery stays queued.
    }
  }

  private static Network network(String entry) {
    Matcher parts = NETWORK.matcher(entry);
    if (!parts.matches()) {
      throw malformed(entry);
    }
    byte[] address;
    try {
      // In brackets, text that is no address is refused instead of being looked up as a name.
      String literal =
          parts.group("v4") != null ? parts.group("v4") : "[" + parts.group("v6") + "]";
      address = InetAddress.getByName(literal).getAddress();
    } catch (UnknownHostException e) {
      throw malformed(entry);
    }
    String bits = parts.group("bits");
    int prefixBits = bits == null ? 8 * address.length : Integer.parseInt(bits);
    if (prefixBits > 8 * address.length) {
      throw malformed(entry);
    }
    return new Network(address, prefixBits);
  }

  private static LoamException malformed(String entry) {
    return LoamException.invalid(
        "--webhook-allow takes a host name, an address or a block such as 10.0.0.0/8, not "
            + Value.of(entry));
  }
}
