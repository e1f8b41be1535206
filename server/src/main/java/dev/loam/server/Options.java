package dev.loam.server;

import dev.loam.LoamException;
import dev.loam.Settings;
import dev.loam.internal.config.Configuration;
import dev.loam.server.cluster.ClusterOptions;
import dev.loam.server.http.Cors;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The command line of {@code loam-server}. */
@Command(
    name = "loam-server",
    description = "Serves a Loam store over HTTP, a Unix socket and four borrowed protocols.",
    sortOptions = false,
    sortSynopsis = false,
    abbreviateSynopsis = true,
    usageHelpWidth = 100,
    footer = {
      "",
      "Clients send 'Authorization: Bearer TOKEN'. The token is LOAM_TOKEN, else the one in the",
      "file 'token' in the store's directory, which the server creates."
    })
final class Options {
  /** How much is logged to standard error. */
  enum LogLevel {
    ERROR,
    WARN,
    INFO,
    DEBUG,
    TRACE
  }

  /** Stands for a listener that is named without an address. */
  static final String USUAL_ADDRESS = "default";

  @Option(
      names = "--store",
      paramLabel = "DIR",
      description = "The store (default: LOAM_STORE, else the one that loam uses).")
  @Nullable String store;

  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      description = "Where to serve HTTP (default: 127.0.0.1:7373). Port 0 picks a free one.")
  String listen = "127.0.0.1:7373";

  @Option(names = "--no-auth", description = "Ask for no token. Only on a loopback address.")
  boolean noAuth;

  @Option(
      names = "--sign-in-link",
      description =
          "Print a link that signs in to the console, as is done on a terminal. Keep it out of logs.")
  boolean signInLink;

  @Option(
      names = "--tls-cert",
      paramLabel = "FILE",
      description = "Serve HTTPS with this PEM certificate chain.")
  @Nullable Path tlsCert;

  @Option(
      names = "--tls-key",
      paramLabel = "FILE",
      description = "The certificate's private key, in PEM. SIGHUP reloads all certificates.")
  @Nullable Path tlsKey;

  @Option(
      names = "--apocrypha",
      arity = "0..1",
      fallbackValue = USUAL_ADDRESS,
      paramLabel = "HOST:PORT",
      description =
          "Speak Apocrypha's protocol on the subtree 'apocrypha' (default: 127.0.0.1:9999).")
  @Nullable String apocrypha;

  @Option(
      names = "--apocrypha-whole-tree",
      description = "Let the Apocrypha listener reach the whole tree.")
  boolean apocryphaWholeTree;

  @Option(
      names = "--speedy",
      arity = "0..1",
      fallbackValue = USUAL_ADDRESS,
      paramLabel = "HOST:PORT",
      description = "Speak Speedy KV's protocol on the subtree 'kv' (default: 127.0.0.1:3023).")
  @Nullable String speedy;

  @Option(
      names = "--humus",
      arity = "0..1",
      fallbackValue = USUAL_ADDRESS,
      paramLabel = "HOST:PORT",
      description =
          "Speak Humus's protocol on the subtree 'humus' (default: HUMUS_SOCKET_ADDRESS, else 127.0.0.1:3030).")
  @Nullable String humus;

  @Option(
      names = "--scalaris",
      arity = "0..1",
      fallbackValue = USUAL_ADDRESS,
      paramLabel = "HOST:PORT",
      description =
          "Speak Scalaris's JSON-RPC on the subtree 'scalaris' (default: 127.0.0.1:8000).")
  @Nullable String scalaris;

  @Option(
      names = "--allow-unauthenticated",
      description = "Let those four, which have no authentication, listen beyond loopback.")
  boolean allowUnauthenticated;

  @Option(
      names = "--allow-host",
      paramLabel = "NAME",
      split = ",",
      description = "A further Host that listeners without authentication answer to.")
  List<String> allowedHosts = new ArrayList<>();

  @Option(
      names = "--allow-origin",
      paramLabel = "ORIGIN",
      split = ",",
      description = "Let the pages of an origin, such as https://app.example.com, call the server.")
  List<String> allowedOrigins = new ArrayList<>();

  @Option(
      names = "--erase-within",
      paramLabel = "D",
      description = "How soon expired data leaves the disk (default: 5m).")
  Duration eraseWithin = Settings.DEFAULTS.eraseWithin();

  @Option(
      names = "--timeout",
      paramLabel = "D",
      description = "How long a client may stall in a request or a reply (default: 30s).")
  Duration timeout = Duration.ofSeconds(30);

  @Option(
      names = "--webhook-allow",
      arity = "1..*",
      split = ",",
      paramLabel = "HOST_OR_CIDR",
      description = "Hosts and networks that webhooks may call besides loopback.")
  List<String> webhookAllow = new ArrayList<>();

  @Option(
      names = "--audit-log",
      paramLabel = "FILE",
      description =
          "Append a line of JSON for each write and each refusal of access. SIGHUP reopens it.")
  @Nullable String auditLog;

  @Option(
      names = "--log-level",
      paramLabel = "LEVEL",
      description = "error, warn, info (the default), debug or trace.")
  LogLevel logLevel = LogLevel.INFO;

  @Mixin ClusterOptions cluster = new ClusterOptions();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  /** Refuses options that contradict each other. */
  void check() {
    if (store != null) {
      Configuration.checkedPath("--store", store);
    }
    if (auditLog != null) {
      Configuration.checkedPath("--audit-log", auditLog);
    }
    require((tlsCert == null) == (tlsKey == null), "give both --tls-cert and --tls-key");
    require(!apocryphaWholeTree || apocrypha != null, "--apocrypha-whole-tree needs --apocrypha");
    require(
        !noAuth || !allowedOrigins.contains(Cors.ANY),
        "--allow-origin '*' with --no-auth would open the store to every web page; name the origins");
    require(!timeout.isZero(), "--timeout must be longer than 0s");
    require(
        !noAuth || ListenAddress.parse(listen).getAddress().isLoopbackAddress(),
        "--no-auth works only on a loopback address; leave it out, or listen on 127.0.0.1");
  }

  /** Returns where a listener without authentication binds. */
  InetSocketAddress openAddress(String listener, String given, String usual) {
    InetSocketAddress address = ListenAddress.parse(given.equals(USUAL_ADDRESS) ? usual : given);
    require(
        allowUnauthenticated || address.getAddress().isLoopbackAddress(),
        "--"
            + listener
            + " has no authentication, so it listens on "
            + ListenAddress.format(address)
            + " only with --allow-unauthenticated");
    return address;
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw LoamException.invalid(otherwise);
    }
  }
}
