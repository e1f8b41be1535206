package dev.loam.server;

import static java.util.Objects.requireNonNull;

import dev.loam.Settings;
import dev.loam.cluster.ClusterNode;
import dev.loam.internal.config.Configuration;
import dev.loam.internal.embedded.Embedded;
import dev.loam.internal.engine.LocalBackend;
import dev.loam.internal.machine.Context;
import dev.loam.internal.memory.Heap;
import dev.loam.internal.webhooks.AddressGuard;
import dev.loam.internal.webhooks.WebhookDispatcher;
import dev.loam.server.access.ServerToken;
import dev.loam.server.api.StatusRoutes;
import dev.loam.server.api.StoreRoutes;
import dev.loam.server.api.TokenRoutes;
import dev.loam.server.api.TreeRoutes;
import dev.loam.server.audit.AuditLog;
import dev.loam.server.cluster.ClusterRoutes;
import dev.loam.server.compat.humus.ExpiryLog;
import dev.loam.server.console.ConsoleRoutes;
import dev.loam.server.console.SignIn;
import dev.loam.server.http.Cors;
import dev.loam.server.http.HttpListener;
import dev.loam.server.http.OriginAndTokenCheck;
import dev.loam.server.http.Route;
import dev.loam.server.http.Tickets;
import dev.loam.server.locks.LockRoutes;
import dev.loam.server.locks.QueueRoutes;
import dev.loam.server.locks.ReportRoutes;
import dev.loam.server.monitor.StoreMetrics;
import dev.loam.server.monitor.WriteProbe;
import dev.loam.server.net.Metrics;
import dev.loam.server.net.Network;
import dev.loam.server.net.Services;
import dev.loam.server.net.StoreSocket;
import dev.loam.server.topics.TopicRoutes;
import dev.loam.server.wire.WireDoor;
import io.netty.channel.Channel;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running server: one backend, and the listeners that the options name. */
public final class Server implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);
  private static final String HTTP = "http";

  private final Options options;
  private final Map<String, String> environment;
  private final Path store;
  private final Map<String, InetSocketAddress> addresses = new LinkedHashMap<>();
  private final List<Route> routes = new ArrayList<>();
  private final List<InetSocketAddress> ownAddresses = new CopyOnWriteArrayList<>();

  /** What has been started, latest first, which is the order in which it stops. */
  private final Deque<Closeable> parts = new ArrayDeque<>();

  private @Nullable SignIn signIn;
  private @Nullable ListenerTls tls;
  private @Nullable ClusterNode clusterNode;
  private @Nullable AuditLog audit;

  private Server(Options options, Map<String, String> environment) {
    this.options = options;
    this.environment = environment;
    this.store =
        options.store == null
            ? new Configuration(environment).defaultStore()
            : Path.of(options.store);
  }

  /** Starts a server inside this process, as {@code loam-server} would with these arguments. */
  public static Server start(List<String> arguments, Map<String, String> environment)
      throws IOException {
    Options options = new Options();
    ServerMain.parse(options, arguments);
    return start(options, environment);
  }

  static Server start(Options options, Map<String, String> environment) throws IOException {
    options.check();
    Server server = new Server(options, environment);
    try {
      server.open();
      return server;
    } catch (IOException | RuntimeException e) {
      server.close();
      throw e;
    }
  }

  private void open() throws IOException {
    // Whatever can be refused is settled before the store is touched.
    InetSocketAddress address = ListenAddress.parse(options.listen);
    List<Door> doors = Door.named(options, environment);
    Cors cors = new Cors(options.allowedOrigins);
    if (options.tlsCert != null && options.tlsKey != null) {
      tls = new ListenerTls(options.tlsCert, options.tlsKey);
      parts.push(tls);
    }
    AddressGuard guard = new AddressGuard(options.webhookAllow, () -> ownAddresses);
    String given = options.noAuth ? null : environment.get("LOAM_TOKEN");
    ServerToken token = given == null ? null : ServerToken.given(given);

    if (options.auditLog != null) {
      audit = new AuditLog(Path.of(options.auditLog));
      parts.push(audit);
    }
    if (Heap.isBelowLeast()) {
      LOG.warn(
          "the heap of {} MB is under the least of 256 MB, so large reads and writes are refused"
              + " or can end the server; raise it with LOAM_JAVA_OPTS=-Xmx256m",
          Heap.MAX_BYTES >> 20);
    }

    Settings settings = Settings.DEFAULTS.withEraseWithin(options.eraseWithin);
    ClusterNode node = options.cluster.start(store, settings, ListenAddress::parse);
    clusterNode = node;
    LocalBackend backend = node == null ? Embedded.openToServe(store, settings) : node.backend();
    Services plain = Services.of(backend, options.timeout);
    Services services = audit == null ? plain : plain.audited(audit);
    addMetrics(services.metrics(), backend);
    Network network = new Network(services.metrics());
    parts.push(services.workers()::shutdownNow);
    parts.push(network::close);
    parts.push(node == null ? backend::close : node);
    parts.push(network::drain);

    if (token == null && !options.noAuth) {
      token = ServerToken.inStore(store);
    }
    Supplier<Context> ownCopy = node == null ? null : node::staleSnapshot;
    WireDoor wire = new WireDoor(services, ownCopy);
    addRoutes(wire, new ClusterRoutes(node));
    routes.addAll(StatusRoutes.routes(services, new WriteProbe(backend, store, services)));
    signIn = new SignIn(token, InstantSource.system());
    routes.addAll(ConsoleRoutes.routes(signIn));
    Tickets tickets = new Tickets(InstantSource.system());
    routes.add(tickets.route());
    OriginAndTokenCheck gate =
        new OriginAndTokenCheck(token, hostNames(address), cors, tickets, ownCopy);
    HttpListener site = new HttpListener(HTTP, services, gate, routes);
    listen(network, HTTP, address, tls == null ? site : tls.before(site));
    for (Door door : doors) {
      Consumer<Channel> setUp =
          door.opener().open(services, OriginAndTokenCheck.open(hostNames(door.address())));
      listen(network, door.name(), door.address(), setUp);
    }
    parts.push(StoreSocket.open(network, store, wire::serveOwner)::close);
    WebhookDispatcher courier =
        WebhookDispatcher.start(
            backend, services.budget(), guard, () -> node == null || node.isLeader(), LOG::warn);
    parts.push(courier::close);
    if (options.humus != null) {
      parts.push(ExpiryLog.start(backend)::close);
    }
    if (tls == null && !address.getAddress().isLoopbackAddress()) {
      LOG.warn("tokens and data cross the network unencrypted; see --tls-cert");
    }
    if (node != null) {
      enter(node, token);
    }
  }

  private void addMetrics(Metrics metrics, LocalBackend backend) {
    new StoreMetrics(backend, store, clusterNode).addTo(metrics);
    metrics.gauges(
        "loam_certificate_expiry_timestamp_seconds",
        "When the certificate that is in use expires.",
        "certificate",
        sample -> {
          if (tls != null) {
            sample.accept("listener", (double) tls.expiry().getEpochSecond());
          }
          if (clusterNode != null) {
            clusterNode
                .certificateExpiry()
                .ifPresent(end -> sample.accept("peer", (double) end.getEpochSecond()));
          }
        });
  }

  /** Waits only a little for a majority: the other nodes may be started once this one is ready. */
  private void enter(ClusterNode node, @Nullable ServerToken token) {
    ownAddresses.add(node.peerAddress());
    node.enter(uri().toString(), token == null ? null : token.asToken())
        .copy()
        .completeOnTimeout(null, 3, TimeUnit.SECONDS)
        .join();
  }

  /** Reopens the audit log and reads all certificates again, and logs the outcome. */
  public void reload() {
    if (audit != null) {
      audit.reopen();
    }
    boolean hasPeerTls = clusterNode != null && clusterNode.reloadCertificates();
    if (tls != null) {
      tls.reload();
    } else if (!hasPeerTls && audit == null) {
      LOG.info("there are no certificates to reload; SIGTERM stops the server");
    }
  }

  /** Returns every route of the native listener. */
  List<Route> routes() {
    return List.copyOf(routes);
  }

  private void addRoutes(WireDoor wire, ClusterRoutes cluster) {
    TreeRoutes.routes().forEach(route -> routes.add(cluster.withStaleReads(route)));
    routes.addAll(cluster.routes());
    routes.addAll(StoreRoutes.routes());

    routes.add(wire.route());
    routes.addAll(LockRoutes.routes());
    routes.addAll(QueueRoutes.routes());
    routes.addAll(ReportRoutes.routes());
    routes.addAll(TopicRoutes.routes());
    routes.addAll(TokenRoutes.routes());
  }

  private Set<String> hostNames(InetSocketAddress address) {
    return Stream.concat(options.allowedHosts.stream(), Stream.of(address.getHostString()))
        .map(name -> name.toLowerCase(Locale.ROOT))
        .collect(Collectors.toUnmodifiableSet());
  }

  private void listen(
      Network network, String name, InetSocketAddress address, Consumer<Channel> setUp) {
    InetSocketAddress bound = network.listen(name, address, setUp);
    addresses.put(name, bound);
    ownAddresses.add(bound);
  }

  /** Returns the URL of the native listener. */
  public URI uri() {
    String scheme = options.tlsCert == null ? "http://" : "https://";
    return URI.create(scheme + ListenAddress.format(address(HTTP)));
  }

  /**
   * Returns the link that opens the console. With {@code --sign-in-link} it signs one browser in.
   */
  public URI consoleLink() {
    return options.signInLink ? requireNonNull(signIn).link(uri()) : uri().resolve("/");
  }

  /** Returns where a listener is bound: "http", "apocrypha", "speedy", "humus" or "scalaris". */
  public InetSocketAddress address(String listener) {
    return requireNonNull(addresses.get(listener), listener);
  }

  /** Returns the URL, followed by {@code NAME=HOST:PORT} for each further listener. */
  String summary() {
    return uri()
        + addresses.keySet().stream()
            .skip(1)
            .map(name -> " " + name + "=" + ListenAddress.format(address(name)))
            .collect(Collectors.joining());
  }

  /** Answers the requests that have arrived, and then lets go of everything. */
  @Override
  public void close() throws IOException {
    Closeable part = parts.poll();
    if (part != null) {
      try {
        part.close();
      } finally {
        close();
      }
    }
  }
}
