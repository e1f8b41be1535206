package dev.loam.server;

import static java.util.Objects.requireNonNullElse;

import dev.loam.LoamException;
import dev.loam.Value;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Addresses as users write them: {@code HOST:PORT}, {@code [::1]:PORT}, or a port alone. */
final class ListenAddress {
  private static final Pattern FORM =
      Pattern.compile("(?:(?:\\[([^\\]]+)]|([^:\\[\\]]*)):)?([0-9]{1,5})");

  private ListenAddress() {}

  /** Returns the address, which is on loopback if it names no host. */
  static InetSocketAddress parse(String text) {
    Matcher form = FORM.matcher(text);
    if (!form.matches() || Integer.parseInt(form.group(3)) > 65535) {
      throw LoamException.invalid(
          Value.of(text) + " is not an address: write HOST:PORT, such as 127.0.0.1:7373");
    }
    String host = requireNonNullElse(form.group(1), requireNonNullElse(form.group(2), ""));
    InetSocketAddress address =
        new InetSocketAddress(host.isEmpty() ? "127.0.0.1" : host, Integer.parseInt(form.group(3)));
    if (address.isUnresolved()) {
      // A name often resolves only some time after its machine or container has started.
      throw new LoamException(
          LoamException.Kind.UNAVAILABLE,
          "the host "
              + Value.of(host)
              + " does not resolve; start again once it does, or give an address");
    }
    return address;
  }

  static String format(InetSocketAddress address) {
    return NetUtil.toSocketAddressString(address);
  }
}
