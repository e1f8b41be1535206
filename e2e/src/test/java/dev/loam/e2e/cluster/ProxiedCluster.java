package dev.loam.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Ports;
import dev.loam.Value;
import dev.loam.e2e.LoamServer;
import dev.loam.e2e.Running;
import dev.loam.e2e.Sandbox;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/**
 * Three real servers, each of which reaches each other through a {@link FaultyLink} of its own.
 * Members' addresses are the same everywhere, so each process gets its own table of host names.
 */
final class ProxiedCluster implements AutoCloseable {
  static final int SIZE = 3;

  private final Sandbox box;
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final int[] peerPorts = IntStream.generate(Ports::free).limit(SIZE).toArray();
  private final int[] httpPorts = IntStream.generate(Ports::free).limit(SIZE).toArray();
  private final Map<List<Integer>, FaultyLink> links = new HashMap<>();
  private final Running[] nodes = new Running[SIZE];

  /** Checking any other token waits for a majority, which would hide a read that does not. */
  private final String[] ownTokens = new String[SIZE];

  /** The first node's own, which all must accept. */
  final String token;

  ProxiedCluster(Sandbox box) throws IOException {
    this.box = box;
    for (int from = 0; from < SIZE; from++) {
      StringBuilder hosts = new StringBuilder("127.0.0.1 localhost\n");
      for (int to = 0; to < SIZE; to++) {
        String address = from == to ? "127.0.0.1" : "127.0." + (from + 1) + "." + (to + 1);
        hosts.append(address + " n" + to + ".test\n");
        if (from != to) {
          links.put(List.of(from, to), new FaultyLink(address, peerPorts[to]));
        }
      }
      box.write("hosts" + from, hosts.toString());
    }
    IntStream.range(0, SIZE).forEach(node -> launch(node, "--bootstrap"));
    Stream.of(nodes).forEach(node -> node.awaitOutput("ready "));
    for (int node = 0; node < SIZE; node++) {
      ownTokens[node] = Files.readString(box.directory().resolve("n" + node + "/token")).strip();
    }
    token = ownTokens[0];
    awaitAll();
  }

  static ConditionFactory await() {
    return Awaitility.await().atMost(Running.PATIENCE).pollInterval(Duration.ofMillis(50));
  }

  void launch(int node, String... more) {
    String peers =
        IntStream.range(0, SIZE)
            .mapToObj(i -> "n" + i + "=n" + i + ".test:" + peerPorts[i])
            .collect(Collectors.joining(","));
    List<String> arguments = new ArrayList<>(List.of(more));
    arguments.addAll(List.of("--store=n" + node, "--node=n" + node, "--peers=" + peers));
    arguments.addAll(List.of("--listen=" + httpPorts[node], "--election-timeout=500ms"));
    box.environment()
        .put("LOAM_JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Djdk.net.hosts.file=hosts" + node);
    nodes[node] = LoamServer.launch(box, arguments.toArray(String[]::new));
    box.environment().remove("LOAM_JAVA_OPTS");
  }

  /** Waits until every node serves a current read, and fails at once if one has ended. */
  void awaitAll() {
    for (int i = 0; i < SIZE; i++) {
      int node = i;
      await()
          .ignoreExceptionsInstanceOf(IOException.class)
          .until(
              () ->
                  !nodes[node].process().isAlive()
                      || send(node, "GET", "/v1/tree?stat", "").statusCode() == 200);
      assertThat(nodes[node].process().isAlive()).as(nodes[node]::err).isTrue();
    }
  }

  URI uri(int node) {
    return URI.create("http://127.0.0.1:" + httpPorts[node]);
  }

  HttpResponse<String> send(int node, String method, String path, String body)
      throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(uri(node).resolve(path))
            .timeout(Duration.ofSeconds(8))
            .header("Authorization", "Bearer " + ownTokens[node])
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build();
    return client.send(request, HttpResponse.BodyHandlers.ofString());
  }

  int leader() {
    Callable<String> named =
        () -> Value.parse(send(0, "GET", "/v1/cluster", "").body()).fetch("leader").asString();
    return Integer.parseInt(await().ignoreExceptions().until(named, Objects::nonNull).substring(1));
  }

  void kill(int node) {
    nodes[node].close();
  }

  void stop(int node) {
    signal(node, "TERM");
    Process process = nodes[node].process();
    if (process.onExit().completeOnTimeout(process, 1, TimeUnit.MINUTES).join().isAlive()) {
      // The JVM prints its threads on standard error, which the failure below then shows.
      signal(node, "QUIT");
    }
    assertThat(nodes[node].await().status()).as(nodes[node]::err).isZero();
  }

  void signal(int node, String name) {
    box.bash("kill -" + name + " " + nodes[node].process().pid()).ok();
  }

  /** Cuts the connections that one node makes to another, and those it makes from now on. */
  void cut(int from, int to) {
    links.get(List.of(from, to)).cut();
  }

  void isolate(int node) {
    links.keySet().stream()
        .filter(ends -> ends.contains(node))
        .forEach(ends -> cut(ends.get(0), ends.get(1)));
  }

  void mend() {
    links.values().forEach(FaultyLink::mend);
  }

  @Override
  public void close() throws IOException {
    Stream.of(nodes).forEach(Running::close);
    for (FaultyLink link : links.values()) {
      link.close();
    }
  }
}
