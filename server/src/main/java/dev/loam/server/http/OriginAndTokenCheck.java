package dev.loam.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.loam.LoamException;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.machine.Context;
import dev.loam.internal.webhooks.WebhookDispatcher;
import dev.loam.server.access.ServerToken;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.util.AsciiString;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Iterator;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a listener asks of every request, so that neither an unauthenticated caller nor another
 * site's web page reaches the store.
 *
 * @param token the server's token, or null if the listener has no authentication
 * @param hostNames the names, in lower case, by which a listener without authentication is known
 * @param tickets what opens a stream in place of a token, or null for a borrowed protocol
 * @param ownCopy gives a cluster node's tree as it stands; null for any other server
 */
public record OriginAndTokenCheck(
    @Nullable ServerToken token,
    Set<String> hostNames,
    Cors cors,
    @Nullable Tickets tickets,
    @Nullable Supplier<Context> ownCopy) {
  private static final String BEARER = "Bearer ";
  private static final AsciiString FETCH_SITE = AsciiString.cached("Sec-Fetch-Site");
  private static final AsciiString DELIVERY_ID = AsciiString.cached(WebhookDispatcher.ID_HEADER);

  /** Returns the checks of a borrowed protocol, which has no tokens and serves no other origin. */
  public static OriginAndTokenCheck open(Set<String> hostNames) {
    return new OriginAndTokenCheck(null, hostNames, Cors.NONE, null, null);
  }

  /** Refuses a request from another site's page, unless its origin is allowed. */
  void checkSite(HttpRequest request, Target target, Channel channel) {
    HttpHeaders headers = request.headers();
    Iterator<String> hosts = headers.valueStringIterator(HttpHeaderNames.HOST);
    String named = hosts.hasNext() ? hosts.next() : null;
    if (hosts.hasNext() || (named == null && request.protocolVersion().minorVersion() > 0)) {
      throw LoamException.invalid("a request needs exactly one Host header");
    }
    String host = requireNonNullElse(target.authority(), requireNonNullElse(named, ""));
    if (token == null && !host.isEmpty() && !isOwn(hostName(host), channel)) {
      throw foreign("the Host is not this server's; if it is, name it with --allow-host");
    }
    String origin = headers.get(HttpHeaderNames.ORIGIN);
    boolean isAllowed = cors.allows(origin);
    // Either scheme will do, since a proxy in front may be the one that speaks TLS.
    if (origin != null
        && !isAllowed
        && !origin.equalsIgnoreCase("http://" + host)
        && !origin.equalsIgnoreCase("https://" + host)) {
      throw foreign(
          "requests from another Origin are refused"
              + (tickets == null ? "" : "; --allow-origin names those that are not"));
    }
    if (headers.contains(DELIVERY_ID)) {
      throw foreign("a webhook may not call Loam's own listeners");
    }
    // A page's images and scripts are fetched without an Origin, and even a read renews data.
    String site = token == null && !isAllowed ? headers.get(FETCH_SITE) : null;
    if (site != null
        && site.endsWith("-site")
        && !"document".equals(headers.get("sec-fetch-dest"))) {
      throw foreign("requests from another site's page are refused");
    }
  }

  boolean hasTicket(HttpRequest request, Target target) {
    return tickets != null && Tickets.isOffered(request, target);
  }

  /** Returns the secret that a request presents, and refuses a request without one. */
  static String bearer(HttpRequest request) {
    String header = request.headers().get(HttpHeaderNames.AUTHORIZATION);
    if (header == null || !header.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
      throw new Problem(
              401,
              LoamException.Kind.DENIED,
              "a token is needed; send Authorization: Bearer TOKEN, with the token from the file"
                  + " 'token' in the store's directory")
          .with("WWW-Authenticate", "Bearer realm=\"loam\"");
    }
    return header.substring(BEARER.length()).strip();
  }

  static Problem wrongToken() {
    return invalidToken(String.valueOf(TokenCommands.unknown().getMessage()));
  }

  static Problem invalidToken(String detail) {
    return new Problem(401, LoamException.Kind.DENIED, detail)
        .with("WWW-Authenticate", "Bearer realm=\"loam\", error=\"invalid_token\"");
  }

  private static String hostName(String host) {
    int colon = host.lastIndexOf(':');
    return (colon > host.lastIndexOf(']') ? host.substring(0, colon) : host)
        .toLowerCase(Locale.ROOT);
  }

  /**
   * Returns whether a Host header names this server. This guards against DNS rebinding: a page can
   * point a host name of its own at this machine, but not an IP address.
   */
  private boolean isOwn(String name, Channel channel) {
    if (name.equals("127.0.0.1") || name.equals("localhost") || hostNames.contains(name)) {
      return true;
    }
    InetAddress address = NetUtil.createInetAddressFromIpAddressString(name);
    InetAddress local = ((InetSocketAddress) channel.localAddress()).getAddress();
    return address != null && (address.isLoopbackAddress() || !local.isLoopbackAddress());
  }

  private static Problem foreign(String detail) {
    return new Problem(403, LoamException.Kind.DENIED, detail);
  }
}
