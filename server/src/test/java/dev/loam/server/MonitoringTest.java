package dev.loam.server;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Ports;
import dev.loam.Store;
import dev.loam.Value;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MonitoringTest {
  @TempDir Path directory;

  private static Map<String, Double> scrape(TestServer server, String... headers) {
    HttpResponse<String> response = server.get("/metrics", headers);
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    Map<String, Double> samples = new HashMap<>();
    for (String line : response.body().lines().filter(line -> !line.startsWith("#")).toList()) {
      int space = line.lastIndexOf(' ');
      samples.put(
          line.substring(0, space).replace("\"", ""), Double.parseDouble(line.substring(space)));
    }
    return samples;
  }

  private static void eventually(ThrowingRunnable check) {
    Awaitility.await().atMost(Duration.ofMinutes(1)).untilAsserted(check);
  }

  @Test
  void theStoreIsMeasured() throws IOException {
    try (TestServer server = TestServer.start(directory);
        Store store = Loam.open(directory)) {
      Map<String, Double> before = scrape(server);
      store.subscribe(Key.of("news"), "http://127.0.0.1:" + Ports.free());
      server.send("POST", "/v1/topics/news", "1");
      server.send("POST", "/v1/topics/news", "2");
      HttpResponse<String> put = server.send("PUT", "/v1/tree/a", '"' + "x".repeat(1 << 20) + '"');

      Map<String, Double> after = scrape(server);
      assertThat(after.get("loam_revision"))
          .isGreaterThanOrEqualTo(Double.parseDouble(ServerFixture.etag(put).replace("\"", "")));
      assertThat(after.get("loam_store_bytes"))
          .isGreaterThan(before.get("loam_store_bytes") + (1 << 20));
      assertThat(after.get("loam_disk_free_bytes"))
          .isBetween(1.0, after.get("loam_disk_size_bytes"));
      assertThat(after.get("loam_commit_duration_seconds_count")).isGreaterThanOrEqualTo(3);
      assertThat(after)
          .containsEntry("loam_webhook_backlog", 2.0)
          .containsEntry("loam_history_oldest_revision", 0.0);

      store.delete(Key.of("a"));
      store.compact();
      assertThat(scrape(server).get("loam_history_oldest_revision")).isPositive();
    }
  }

  @Test
  void everyDoorCountsEachRequestsTime() throws IOException {
    try (TestServer server = TestServer.start(directory, "--apocrypha=0", "--speedy=0");
        Store remote = Loam.connect(server.uri(), TestServer.TOKEN);
        ApocryphaClient client = new ApocryphaClient(server.address("apocrypha"))) {
      remote.get(Key.of("a"));
      TestServer.send("GET", server.uri("speedy").resolve("/kv/a"), "");
      for (int i = 0; i < 100; i++) {
        client.send(i % 9 == 0 ? ApocryphaClient.frame("a", "=", "b") : ApocryphaClient.frame("a"));
      }
      for (int i = 0; i < 100; i++) {
        client.receive();
      }

      Map<String, Double> samples = scrape(server);
      assertThat(samples)
          .containsEntry("loam_request_duration_seconds_count{listener=apocrypha}", 100.0)
          .containsEntry("loam_request_duration_seconds_count{listener=speedy}", 1.0)
          .containsEntry("loam_http_request_duration_seconds_count{listener=speedy}", 1.0);
      for (String door : List.of("http", "wire", "apocrypha")) {
        String label = "{listener=" + door + "}";
        double mean =
            samples.get("loam_request_duration_seconds_sum" + label)
                / samples.get("loam_request_duration_seconds_count" + label);
        assertThat(mean).as(door).isStrictlyBetween(0.0, 60.0);
      }
    }
  }

  @Test
  void theCheckOfWritesChangesNothingAndFailsOnAReadOnlyStore() throws IOException {
    try (TestServer server = TestServer.start(directory)) {
      URI check = server.uri().resolve("/healthz?write");
      assertThat(TestServer.send("GET", check, "").statusCode()).isEqualTo(200);
      assertThat(scrape(server)).containsEntry("loam_revision", 0.0);
      assertThat(directory).isDirectoryNotContaining("glob:**/probe*");
    }
    Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("r-x------"));
    try (TestServer server = TestServer.start(directory)) {
      assertThat(server.get("/healthz").statusCode()).isEqualTo(200);
      assertThat(ServerFixture.problem(503, server.get("/healthz?write")))
          .doesNotContain(directory.toString());
    } finally {
      Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwx------"));
    }
  }

  private TestServer node(String id, String peers) {
    return TestServer.start(
        directory.resolve(id), "--node=" + id, peers, "--bootstrap", "--election-timeout=700ms");
  }

  private static List<String> down(TestServer node) {
    return ServerFixture.json(node.get("/v1/cluster")).fetch("members").asList().stream()
        .filter(member -> !member.fetch("up").asBoolean())
        .map(member -> member.fetch("id").asString())
        .toList();
  }

  @Test
  void everyNodeShowsWhoIsDownEvenWithoutAMajority() throws IOException {
    List<String> ids = List.of("n1", "n2", "n3");
    String peers =
        ids.stream()
            .map(id -> id + "=127.0.0.1:" + Ports.free())
            .collect(joining(",", "--peers=", ""));
    List<TestServer> nodes =
        ids.stream()
            .map(
                id ->
                    CompletableFuture.supplyAsync(
                        () -> node(id, peers), task -> new Thread(task).start()))
            .toList()
            .stream()
            .map(CompletableFuture::join)
            .toList();
    TestServer leader = nodes.get(0);
    TestServer follower = nodes.get(1);
    try (leader;
        follower;
        TestServer third = nodes.get(2)) {
      for (TestServer node : nodes) {
        eventually(() -> assertThat(node.get("/healthz?write").statusCode()).isEqualTo(200));
      }
      eventually(
          () ->
              assertThat(leader.send("POST", "/v1/cluster/leader", "\"n1\"").statusCode())
                  .isEqualTo(204));
      eventually(() -> assertThat(down(follower)).isEmpty());
      String made = leader.send("POST", "/v1/tokens", "{\"metrics_only\":true}").body();
      String[] scraper = {"Authorization", "Bearer " + Value.parse(made).fetch("token").asString()};

      third.close();
      assertThat(down(follower)).containsExactly("n3");
      leader.send("PUT", "/v1/tree/a", "1");
      assertThat(down(leader)).containsExactly("n3");
      eventually(
          () ->
              assertThat(scrape(leader))
                  .containsEntry("loam_cluster_follower_up{follower=n3}", 0.0));
      Map<String, Double> samples = scrape(leader, scraper);
      assertThat(samples)
          .containsEntry("loam_cluster_is_leader", 1.0)
          .containsEntry("loam_cluster_follower_up{follower=n2}", 1.0);
      assertThat(samples.get("loam_cluster_follower_lag_entries{follower=n3}")).isPositive();
      assertThat(samples.get("loam_commit_duration_seconds_count")).isPositive();

      leader.close();
      assertThat(down(follower)).containsExactly("n1", "n3");
      assertThat(scrape(follower, scraper).get("loam_revision")).isPositive();
      assertThat(follower.get("/healthz?write").statusCode()).isEqualTo(503);
    }
  }
}
