package dev.loam.internal.remote;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.loam.LoamException;
import dev.loam.internal.net.ClientTls;
import dev.loam.internal.value.UrlAuthority;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * One server's address, and the handshake that turns a socket to it into a {@link FrameConnection}.
 */
final class ServerAddress {
  static final String UNIX = "unix";
  private static final int MAX_HEAD_BYTES = 16 << 10;

  private final URI uri;
  private final @Nullable String token;
  private final @Nullable ClientTls tls;

  /** The host and port, or null for a Unix socket. */
  private final @Nullable UrlAuthority authority;

  ServerAddress(URI uri, @Nullable String token, @Nullable Path caFile) {
    boolean isSecure = "https".equalsIgnoreCase(uri.getScheme());
    boolean isHttp = isSecure || "http".equalsIgnoreCase(uri.getScheme());
    boolean isUnix = UNIX.equals(uri.getScheme()) && uri.getPath() != null;
    authority = isUnix ? null : UrlAuthority.of(uri);
    if ((authority != null && authority.userInfo() != null) || uri.getRawQuery() != null) {
      throw LoamException.invalid("a server's URL takes no user or query; give the token apart");
    } else if (!isUnix && (!isHttp || authority == null || authority.port() > 0xFFFF)) {
      throw LoamException.invalid(uri + " is not a server's URL; write http://HOST:PORT");
    } else if (isSecure && authority != null) {
      UrlAuthority.checkTlsHostName(authority.host());
    }
    for (int i = 0; token != null && i < token.length(); i++) {
      if (token.charAt(i) <= ' ' || token.charAt(i) > '~') {
        throw LoamException.invalid("the token holds a space or a character that no token has");
      }
    }
    this.uri = uri;
    this.token = token;
    this.tls = isSecure ? new ClientTls(caFile) : null;
  }

  FrameConnection connect(int readTimeoutMillis) throws NoAnswerException {
    try {
      Link link =
          authority == null
              ? UnixLink.open(uri.getPath(), readTimeoutMillis)
              : TcpLink.open(authority.host(), port(authority), tls, readTimeoutMillis);
      FrameConnection connection = new FrameConnection(this, link, readTimeoutMillis);
      try {
        if (authority != null) {
          upgrade(link, connection.input());
        }
        connection.readHello();
        return connection;
      } catch (IOException | RuntimeException e) {
        connection.close();
        throw e;
      }
    } catch (IOException e) {
      throw NoAnswerException.unsent(this, e);
    }
  }

  private int port(UrlAuthority server) {
    return server.port() >= 0 ? server.port() : tls == null ? 80 : 443;
  }

  private void upgrade(Link link, InputStream in) throws IOException {
    String base = uri.getRawPath();
    String request =
        ("GET " + (base.endsWith("/") ? base.substring(0, base.length() - 1) : base) + Wire.PATH)
            + (" HTTP/1.1\r\nHost: " + uri.getRawAuthority())
            + (token == null ? "" : "\r\nAuthorization: Bearer " + token)
            + ("\r\nConnection: Upgrade\r\nUpgrade: " + Wire.PROTOCOL + "\r\n\r\n");
    byte[] bytes = request.getBytes(ISO_8859_1);
    link.write(bytes, 0, bytes.length);
    String status = readStatus(in);
    if (status.equals("401")) {
      throw denied(token == null ? "needs a token" : "does not know the token", "LOAM_TOKEN");
    } else if (status.equals("403")) {
      throw denied(
          "does not serve this host name, or the token is only for its metrics",
          "the URL and LOAM_TOKEN");
    } else if (status.equals("503")) {
      throw new IOException("it is not ready, or cannot reach a majority of its cluster");
    } else if (status.startsWith("5")) {
      throw new IOException("it is not ready (HTTP " + status + ")");
    } else if (!status.equals("101")) {
      throw new IOException("it does not speak " + Wire.PROTOCOL + " (HTTP " + status + ")");
    }
  }

  private LoamException denied(String cause, String suspect) {
    return new LoamException(
        LoamException.Kind.DENIED, "the server at " + this + " " + cause + "; check " + suspect);
  }

  /** Reads a reply's head, and returns its status code. */
  private static String readStatus(InputStream in) throws IOException {
    StringBuilder head = new StringBuilder();
    for (int lastFour = 0; lastFour != 0x0D0A0D0A && head.length() < MAX_HEAD_BYTES; ) {
      int b = in.read();
      if (b < 0) {
        throw new EOFException("it hung up; check the port, and http or https");
      }
      head.append(b >= ' ' && b <= '~' ? (char) b : ' ');
      lastFour = (lastFour << 8) | b;
    }
    if (head.length() < 12 || head.indexOf("HTTP/1.") != 0) {
      throw new IOException("it does not speak HTTP; check the port");
    }
    return head.substring(9, 12);
  }

  @Override
  public String toString() {
    return authority == null ? uri.getPath() : uri.toString();
  }
}
