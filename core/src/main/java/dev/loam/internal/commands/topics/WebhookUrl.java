package dev.loam.internal.commands.topics;

import dev.loam.internal.value.UrlAuthority;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;

/** A subscriber that can be called: an http or https URL with a host, in ASCII. */
public record WebhookUrl(URI uri, UrlAuthority address) {
  public static Optional<WebhookUrl> parse(String subscriber) {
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
    WebhookUrl endpoint = new WebhookUrl(uri, address);
    boolean isHttp = endpoint.isSecure() || "http".equalsIgnoreCase(uri.getScheme());
    boolean hasPort = endpoint.port() > 0 && endpoint.port() <= 65_535;
    return isHttp && hasPort ? Optional.of(endpoint) : Optional.empty();
  }

  public boolean isSecure() {
    return "https".equalsIgnoreCase(uri.getScheme());
  }

  /** Refuses a URL that no delivery could ever reach. */
  public void checkHostName() {
    if (isSecure()) {
      UrlAuthority.checkTlsHostName(host());
    }
  }

  public String host() {
    return address.host();
  }

  public int port() {
    return address.port() >= 0 ? address.port() : isSecure() ? 443 : 80;
  }

  /** Returns the host and port as the URL gives them. The rest of a URL may hold a secret. */
  public String authority() {
    return address.port() < 0 ? host() : host() + ":" + address.port();
  }

  /** Returns the path and query, as they stand in a request line. */
  public String target() {
    String path = uri.getRawPath().isEmpty() ? "/" : uri.getRawPath();
    return uri.getRawQuery() == null ? path : path + "?" + uri.getRawQuery();
  }
}
