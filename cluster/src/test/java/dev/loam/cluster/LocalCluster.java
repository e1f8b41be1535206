package dev.loam.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Ports;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.cluster.NodeOptions.FirstStart;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.commands.history.Authored;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.machine.Command;
import dev.loam.internal.process.SystemUser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Nodes inside this JVM, on real sockets and files. */
final class LocalCluster implements AutoCloseable {
  final Map<String, Peer> peers = new TreeMap<>();
  final Map<String, Throwable> failures = new ConcurrentHashMap<>();

  /** Where nodes listen that are reached through a proxy. */
  final Map<String, InetSocketAddress> listens = new TreeMap<>();

  Settings settings = Settings.DEFAULTS;
  PeerTls tls;

  /** Long, so that a busy machine neither deposes a leader nor exhausts a request's patience. */
  Duration electionTimeout = Duration.ofSeconds(4);

  private final Path directory;
  private final Map<String, ClusterNode> running = new ConcurrentHashMap<>();

  LocalCluster(Path directory) {
    this.directory = directory;
  }

  static ConditionFactory await() {
    return Awaitility.await()
        .atMost(Duration.ofSeconds(60))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20));
  }

  /** Founds a cluster of these nodes, and waits until all serve. */
  LocalCluster found(String... ids) {
    Stream.of(ids).forEach(this::name);
    start(FirstStart.BOOTSTRAP, ids);
    return this;
  }

  void name(String id) {
    peers.put(id, new Peer(id, "127.0.0.1", Ports.free()));
  }

  void start(FirstStart firstStart, String... ids) {
    Stream.of(ids)
        .map(id -> launch(firstStart, id))
        .toList()
        .forEach(entered -> entered.orTimeout(60, TimeUnit.SECONDS).join());
  }

  void restart(String... ids) {
    start(FirstStart.REFUSE, ids);
  }

  CompletableFuture<Void> launch(FirstStart firstStart, String id) {
    NodeOptions options =
        new NodeOptions(
            directory(id),
            id,
            List.copyOf(peers.values()),
            firstStart,
            listens.get(id),
            tls,
            electionTimeout,
            settings);
    ClusterNode node = ClusterNode.start(options, failure -> failures.put(id, failure));
    running.put(id, node);
    return node.enter("http://" + id, Token.of("token of " + id));
  }

  void stop(String... ids) {
    Stream.of(ids)
        .map(running::remove)
        .map(
            node -> CompletableFuture.runAsync(() -> close(node), task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
  }

  /** The leader goes last, so that it never waits for a successor which is stopping too. */
  void stopAll() {
    stop(running.keySet().stream().filter(id -> !node(id).isLeader()).toArray(String[]::new));
    stop(running.keySet().toArray(String[]::new));
  }

  private static void close(ClusterNode node) {
    try {
      node.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Path directory(String id) {
    return directory.resolve(id);
  }

  ClusterNode node(String id) {
    return running.get(id);
  }

  /** Returns a handle on a node, whose closing leaves the node running. */
  Store store(String id) {
    Backend backend = node(id).backend();
    InvocationHandler allButClose =
        (proxy, method, arguments) -> {
          if (method.getName().equals("execute")
              && arguments[0] instanceof Command<?> command
              && command.writes()) {
            // A node's writes come through a server, which names their author.
            arguments[0] = new Authored<>(SystemUser.NAME, command);
          }
          try {
            return method.getName().equals("close") ? null : method.invoke(backend, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return new BackedStore(
        (Backend)
            Proxy.newProxyInstance(
                Backend.class.getClassLoader(), new Class<?>[] {Backend.class}, allButClose));
  }

  String leader() {
    return await()
        .until(
            () -> running.keySet().stream().filter(id -> node(id).isLeader()).findAny(),
            Optional::isPresent)
        .orElseThrow();
  }

  List<String> followers() {
    String leader = leader();
    return running.keySet().stream().filter(id -> !id.equals(leader)).sorted().toList();
  }

  long status(String id, String field) {
    return node(id).membership().status().fetch(field).asLong();
  }

  /** Returns the contents of every file of a node, by path. */
  Map<Path, String> files(String id) throws IOException {
    Map<Path, String> files = new TreeMap<>();
    try (Stream<Path> paths = Files.walk(directory(id))) {
      // Closing a lock file would drop this process's locks on it.
      for (Path file :
          paths
              .filter(Files::isRegularFile)
              .filter(path -> !path.toString().endsWith("lock"))
              .toList()) {
        files.put(file, Files.readString(file, ISO_8859_1));
      }
    } catch (NoSuchFileException | UncheckedIOException renamedMeanwhile) {
      return files(id);
    }
    return files;
  }

  @Override
  public void close() {
    stopAll();
    assertThat(failures).isEmpty();
  }
}
