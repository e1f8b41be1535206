package dev.loam.topic;

import dev.loam.net.ClientTls;
import dev.loam.net.UrlAuthority;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;

/** A subscriber that can be called: an http or https URL with a host, in ASCII. */
record Endpoint(URI uri, UrlAuthority address) {
  static Optional<Endpoint> parse(String subscriber) {
    URI uri;
    try {
      uri = new URI(new URI(subscriber).toASCIIString());
    } catch (URISyntaxException notAUrl) {
      return Optional.empty();
    }
    UrlAuthority address = UrlAuthority.of(uri);
    if (address == null) {
      return Optional.empty();
    }
    Endpoint endpoint = new Endpoint(uri, address);
    boolean isHttp = endpoint.isSecure() || "http".equalsIgnoreCase(uri.getScheme());
    boolean hasPort = endpoint.port() > 0 && endpoint.port() <= 65_535;
    return isHttp && hasPort ? Optional.of(endpoint) : Optional.empty();
  }

  boolean isSecure() {
    return "https".equalsIgnoreCase(uri.getScheme());
  }

  /** Refuses a URL that no delivery could ever reach. */
  void checkHostName() {
    if (isSecure()) {
      ClientTls.checkHostName(host());
    }
  }

  String host() {
    return address.host();
  }

  int port() {
    return address.port() >= 0 ? address.port() : isSecure() ? 443 : 80;
  }

  /** Returns the host and port as the URL gives them. The rest of a URL may hold a secret. */
  String authority() {
    return address.port() < 0 ? host() : host() + ":" + address.port();
  }

  /** Returns the path and query, as they stand in a request line. */
  String target() {
    String path = uri.getRawPath().isEmpty() ? "/" : uri.getRawPath();
    return uri.getRawQuery() == null ? path : path + "?" + uri.getRawQuery();
  }
}
