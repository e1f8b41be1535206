package dev.loam.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Value;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Each limit on finds, indexes, jobs, tables and copies, at it and past it, with heaps of 256 MB.
 */
class FeatureLimitsTest {
  private static final Sandbox BOX = new Sandbox();
  private static final String DONE = "done";
  private static Doors doors;

  @BeforeAll
  static void serve() {
    BOX.environment().put("LOAM_JAVA_OPTS", "-Xmx256m");
    doors = Doors.start(BOX);
  }

  @AfterAll
  static void stop() throws IOException {
    try (BOX) {
      doors.server().stop().ok();
    }
  }

  @Test
  void finds() {
    assertThat(query("found", "--set", "{\"a\":{\"n\":1}}")).isEqualTo(DONE);
    assertLimit(
        1000,
        "1,000",
        n ->
            find(
                Stream.generate(() -> Stream.of("--where", "n=1"))
                    .limit(n)
                    .flatMap(pair -> pair)
                    .toArray(String[]::new)));
    assertLimit(1000, "1,000", n -> find("--fields", series(n, "f%d")));
    assertLimit(1024, "1,024", n -> find("--sort", "f".repeat(n)));
    assertLimit(1024, "1 KiB", n -> find("--where", "n~" + "?".repeat(n)));
  }

  @Test
  void indexes() {
    for (String kind : new String[] {"index", "unique"}) {
      String policy = "{\"" + kind + "\":[%s]}";
      assertLimit(16, "16", n -> query(kind, "--policy", policy.formatted(series(n, "\"f%d\""))));
      assertLimit(
          6, "6", n -> query(kind, "--policy", policy.formatted("[" + series(n, "\"f%d\"") + "]")));
    }
    assertThat(query("tagged", "--policy", "{\"index\":[\"t\",[\"a\",\"b\"]]}")).isEqualTo(DONE);
    assertLimit(10_000, "10,000", n -> put("tagged/one", "{\"t\":[" + series(n, "%d") + "]}"));
    String pairs = "{\"a\":[" + series(100, "%d") + "],\"b\":[%s]}";
    assertLimit(100, "10,000", n -> put("tagged/two", pairs.formatted(series(n, "%d"))));
  }

  @Test
  void jobs() {
    assertLimit(1000, "1,000", n -> lease("slots" + n, "lock", "\"slots\":" + n));
    assertLimit(
        1_000_000, "1,000,000", n -> lease("rate" + n, "rate", "\"rate\":\"" + n + "/1h\""));
    assertLimit(
        64 << 10, "64 KiB", n -> lease("held" + n, "hold", "\"value\":\"" + "x".repeat(n) + "\""));
    assertLimit(
        1000,
        "1,000",
        n -> lease("cron" + n, "schedule", "\"schedule\":\"0" + " ".repeat(n - 8) + "* * * *\""));
    IntFunction<String> rate = n -> lease("rates", "rate", "\"rate\":\"1000/" + n + "h\"");
    IntStream.range(1, 64).forEach(n -> assertThat(rate.apply(n)).isEqualTo(DONE));
    assertLimit(64, "64", rate);
  }

  @Test
  void pagesOfStatusAndFailures() {
    assertLimit(10_000, "10000", n -> send("GET", "/v1/status?limit=" + n, ""));
    assertLimit(1000, "1000", n -> send("GET", "/v1/queues/q?failures&limit=" + n, ""));
  }

  @Test
  void tables() {
    assertLimit(
        16_384,
        "16,384",
        n -> {
          BOX.write("wide.csv", series(n, "c%d") + "\n" + series(n, "%d") + "\n");
          return shell("loam wide" + n + " --import wide.csv");
        });
    assertLimit(
        16_384,
        "16,384",
        n -> {
          assertThat(put("rows", "[{" + series(n, "\"c%d\":1") + "}]")).isEqualTo(DONE);
          return shell("loam rows --export csv >/dev/null");
        });
  }

  /** A source that has grown too large to copy can still be moved, deleted and brought back. */
  @Test
  @Tag("long")
  void copies() {
    String part = "{" + series(1000, "\"m%d\":\"" + "x".repeat(8000) + "\"") + "}";
    for (int i = 0; i < 20; i++) {
      assertThat(put("large/p" + i, part)).isEqualTo(DONE);
      if (i == 13) {
        assertThat(query("large", "--copy", "below")).isEqualTo(DONE);
        assertThat(query("-r", "below", "--del")).isEqualTo(DONE);
        assertThat(shell("loam large --copy below && loam -r below --del")).isEqualTo(DONE);
      }
    }
    assertThat(query("large", "--copy", "above")).contains("half of the server's heap");
    assertThat(shell("loam large --copy above")).contains("half of the heap");
    assertThat(doors.send("http", "GET", "/v1/tree/above", "").statusCode()).isEqualTo(404);
    assertThat(query("large", "--move", "moved")).isEqualTo(DONE);
    assertThat(query("-r", "moved", "--del")).isEqualTo(DONE);
    assertThat(query("moved", "--undo")).isEqualTo(DONE);
    assertThat(BOX.bash("loam moved p19 m999 | wc -c").ok().strip()).isEqualTo("8001");
    BOX.loam("--check").ok();
  }

  private static void assertLimit(int most, String named, IntFunction<String> attempt) {
    assertThat(attempt.apply(most)).isEqualTo(DONE);
    assertThat(attempt.apply(most + 1)).contains(named).hasSizeLessThan(400);
  }

  /** Returns the pattern with each number below the count, joined by commas. */
  private static String series(int count, String pattern) {
    return IntStream.range(0, count).mapToObj(pattern::formatted).collect(joining(","));
  }

  private static String find(String... options) {
    return query(
        Stream.concat(Stream.of("found", "--find"), Stream.of(options)).toArray(String[]::new));
  }

  private static String query(String... words) {
    return send(
        "POST",
        "/v1/query",
        Value.list(Stream.of(words).map(Value::of).toArray(Value[]::new)).toJson());
  }

  private static String put(String path, String json) {
    return send("PUT", "/v1/tree/" + path, json);
  }

  private static String lease(String name, String verb, String members) {
    return send("POST", "/v1/locks/" + name, "{\"verb\":\"" + verb + "\"," + members + "}");
  }

  /** Returns {@link #DONE}, or the refusal. */
  private static String send(String method, String path, String body) {
    HttpResponse<String> response = doors.send("http", method, path, body);
    return response.statusCode() < 300 ? DONE : response.body();
  }

  private static String shell(String script) {
    Result result = BOX.bash(script);
    return result.status() == 0 ? DONE : result.failure(2);
  }
}
