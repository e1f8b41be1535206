package dev.loam.internal.value;

import dev.loam.LoamException;
import java.net.URI;
import java.net.URISyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * The part of a URL between {@code //} and the path. {@link URI} gives no host, port or user if the
 * host's name has an underscore, as the names of containers often do.
 *
 * @param userInfo decoded, or null if the URL has none
 * @param host in brackets if it is an IPv6 address
 * @param port -1 if the URL has none
 */
public record UrlAuthority(@Nullable String userInfo, String host, int port) {
  /** Returns the authority of a URL, or null if it names no host. */
  public static @Nullable UrlAuthority of(URI url) {
    String raw = url.getRawAuthority();
    if (url.getHost() != null) {
      return new UrlAuthority(url.getUserInfo(), url.getHost(), url.getPort());
    } else if (raw == null) {
      return null;
    }
    // With a letter in place of each underscore, URI can judge the rest and find the parts.
    URI lettered;
    try {
      lettered = new URI("//" + raw.replace('_', 'x')).parseServerAuthority();
    } catch (URISyntaxException noHost) {
      return null;
    }
    int hostStart = raw.indexOf('@') + 1;
    String decoded = url.getAuthority();
    return new UrlAuthority(
        hostStart == 0 ? null : decoded.substring(0, decoded.lastIndexOf('@')),
        raw.substring(hostStart, hostStart + lettered.getHost().length()),
        lettered.getPort());
  }

  /** Refuses a host name that Java's TLS would never match with any certificate. */
  public static void checkTlsHostName(String host) {
    if (host.indexOf('_') >= 0) {
      throw LoamException.invalid(
          "TLS allows no underscore in a host's name, and "
              + host
              + " has one; give the host a name without, or use its IP address");
    }
  }
}
