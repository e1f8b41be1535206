package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loam.Value;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs {@code examples/devbot.sh} and {@code examples/migration}. */
class ScriptExamplesTest {
  private static final Path EXAMPLES = Sandbox.PROJECT.resolve("examples");
  private static final Path MIGRATION = EXAMPLES.resolve("migration");
  private static final String JAVA = System.getProperty("java.home") + "/bin/java";
  private static final String CLASS_PATH = System.getProperty("java.class.path");

  @TempDir static Path classes;

  @RegisterExtension final Sandbox box = new Sandbox();
  private final HttpClient http = HttpClient.newHttpClient();

  @BeforeAll
  static void compile() {
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(
                null,
                null,
                null,
                "-proc:none",
                "-cp",
                CLASS_PATH,
                "-d",
                classes.toString(),
                MIGRATION.resolve("Migration.java").toString(),
                MIGRATION.resolve("FlakyApi.java").toString());
    assertThat(status).isZero();
  }

  @Test
  void devbotRunsWhatIsDueAndHasWhatItRequires() {
    String events =
        """
        {"requirements": {"network": "test -e online"},
         "events": {
           "tidy up": {"action": "echo tidying", "interval": 3600},
           "nightly": {"action": "echo reporting", "schedule": "30 2 29 2 *"},
           "later": {"action": "echo early", "interval": 60, "when": 99999999999},
           "fetch": {"action": "echo fetching", "interval": "daily",
                     "require": "!devbot requirements network"}}}
        """;
    box.loam("devbot", "--set", events).ok();
    List<String> devbot = List.of(EXAMPLES.resolve("devbot.sh").toString());

    assertThat(box.start(devbot).await().ok()).isEqualTo("tidying\n");
    box.write("online", "");
    assertThat(box.start(devbot).await().ok()).isEqualTo("fetching\n");
    assertThat(box.loam("devbot", "runs", "fetch", "--runs").ok().lines())
        .satisfiesExactly(
            run -> assertThat(run).contains("\"output\":\"fetching\\n\""),
            run -> assertThat(run).contains("\"exit\":75"));
    assertThat(box.start(List.of(devbot.get(0), "--force", "nightly")).await().ok())
        .isEqualTo("reporting\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"shell", "java"})
  void aMigrationThatIsKilledLeavesEachRecordOnce(String language) throws Exception {
    String api = box.start(java("FlakyApi")).awaitOutput("\n").out().strip();
    String people = Files.readString(MIGRATION.resolve("people.csv"));
    box.write("people.csv", people);
    List<String> migration =
        language.equals("shell")
            ? List.of(MIGRATION.resolve("migrate.sh").toString(), "people.csv", api)
            : java("Migration", "people.csv", api, box.store().toString());

    Random random = new Random(6);
    for (int posted : new int[] {1, 3}) {
      killAfter(migration, api, posted, random);
    }
    runToItsEnd(migration);
    assertThat(managers(api))
        .containsExactly(
            "grace hopper: none",
            "barbara liskov: grace hopper",
            "leslie lamport: edsger dijkstra",
            "edsger dijkstra: grace hopper");

    box.write("people.csv", people + "40,gray,jim,12\n");
    runToItsEnd(migration);
    assertThat(managers(api)).hasSize(5).endsWith("jim gray: barbara liskov");
  }

  /** Kills it at a random moment around the recording of a post that the API has already taken. */
  private void killAfter(List<String> migration, String api, int posted, Random random)
      throws Exception {
    while (people(api).size() < posted) {
      try (Running run = box.start(migration)) {
        await()
            .atMost(Running.PATIENCE)
            .pollInterval(Duration.ofMillis(5))
            .until(() -> !run.process().isAlive() || people(api).size() >= posted);
        run.process().waitFor(random.nextInt(20), TimeUnit.MILLISECONDS);
        // The last line may be only half written.
        assertThat(run.err().replaceAll(".*503.*\n|.*\\z", "")).isEmpty();
      }
    }
  }

  private void runToItsEnd(List<String> migration) {
    Result result = box.start(migration).await();
    while (result.status() != 0) {
      assertThat(result.err()).contains("503");
      result = box.start(migration).await();
    }
  }

  private List<String> managers(String api) throws Exception {
    List<Value> people = people(api);
    List<String> lines = new ArrayList<>();
    for (Value person : people) {
      Value manager = person.fetch("manager");
      String other =
          manager.equals(Value.NULL) ? "none" : name(people.get((int) manager.asLong() - 1));
      lines.add(name(person) + ": " + other);
    }
    return lines;
  }

  private static String name(Value person) {
    return person.fetch("person").fetch("name").asString();
  }

  private List<Value> people(String api) throws Exception {
    HttpRequest request = HttpRequest.newBuilder(URI.create(api + "/people")).build();
    return http.send(request, HttpResponse.BodyHandlers.ofLines())
        .body()
        .map(Value::parse)
        .toList();
  }

  private static List<String> java(String... words) {
    List<String> command =
        new ArrayList<>(
            List.of(
                JAVA,
                "-XX:TieredStopAtLevel=1",
                "-Dsun.net.httpserver.nodelay=true",
                "-cp",
                classes + ":" + CLASS_PATH));
    command.addAll(List.of(words));
    return command;
  }
}
