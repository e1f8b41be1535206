package dev.loam.server.locks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Value;
import dev.loam.server.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JobRoutesTest {
  private static TestServer server;

  @BeforeAll
  static void start(@TempDir Path directory) {
    server = TestServer.start(directory.resolve("store"));
  }

  @AfterAll
  static void stop() throws IOException {
    server.close();
  }

  @Test
  void runsAndStatusTellOfAFailure() {
    post("report/a", "'verb':'once','id':'a'", 200);
    post("report/a?finish", "'id':'a','ending':'failed','exit':3,'output':'no disk'", 200);
    post("report/b", "'id':'b','holder':'me'", 200);

    Value run = get("runs/report/a").fetch("runs").asList().get(0);
    assertThat(run.asMap())
        .containsEntry("exit", Value.of(3))
        .containsEntry("output", Value.of("no disk"));
    assertThat(get("status/report").fetch("steps").asList())
        .extracting(step -> step.fetch("state").asString())
        .containsExactly("failed", "running");
    assertThat(get("status/report?failed&since=1h").fetch("steps").asList())
        .extracting(step -> step.fetch("key").toJson())
        .containsExactly("[\"report\",\"a\"]");
    assertThat(get("status/report?limit=1").fetch("more")).isEqualTo(Value.of(true));
    assertThat(get("status").fetch("steps").asList()).hasSizeGreaterThanOrEqualTo(2);
    assertThat(server.get("/v1/status?limit=0").statusCode()).isEqualTo(400);
    assertThat(server.get("/v1/status?since=soon").statusCode()).isEqualTo(400);
  }

  @Test
  void aScheduleTellsWhenItIsDueAndCanBeForced() {
    String step = "'verb':'schedule','schedule':'@yearly','tz':'Asia/Tokyo'";
    Value skip = post("yearly", step, 200);
    assertThat(skip.fetch("outcome")).isEqualTo(Value.of("skip"));
    assertThat(skip.fetch("dueInMillis").asLong()).isPositive();
    assertThat(get("tree/yearly/next").asString()).endsWith("-12-31T15:00:00.000Z");
    assertThat(post("yearly", step + ",'force':true", 200).fetch("outcome"))
        .isEqualTo(Value.of("run"));
  }

  @Test
  void aRateRefusesOrTellsAWaiterHowLong() {
    String step = "'verb':'rate','rate':'1/1h'";
    post("rate", step, 200);
    post("rate", step, 409);
    assertThat(post("rate", step + ",'wait':true,'id':'w'", 200).fetch("dueInMillis").asLong())
        .isBetween(1L, 3_600_000L);
  }

  @Test
  void aHeldValuePassesToTheWaiterWhoseRequestIsOpen() {
    post("leader", "'verb':'hold','value':{'n':1},'id':'a','lease':'1h'", 200);
    String second = "'verb':'hold','value':'two','id':'b','wait':true,'waitFor':";
    assertThat(post("leader", second + "'50ms'", 200).fetch("outcome"))
        .isEqualTo(Value.of("waiting"));
    CompletableFuture<Value> turn =
        CompletableFuture.supplyAsync(
            () -> post("leader", second + "'1h'", 200), task -> new Thread(task).start());
    assertThat(get("tree/leader/n")).isEqualTo(Value.of(1));
    post("leader?finish", "'id':'a'", 200);
    assertThat(turn.orTimeout(1, TimeUnit.MINUTES).join().fetch("outcome"))
        .isEqualTo(Value.of("run"));
    assertThat(get("tree/leader")).isEqualTo(Value.of("two"));
  }

  @Test
  void slotsAdmitSoMany() {
    post("slots", "'slots':2", 200);
    post("slots", "'slots':2", 200);
    post("slots", "'slots':2", 409);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'slots':0",
        "'verb':'once','slots':2",
        "'verb':'rate','rate':'5'",
        "'verb':'hold'",
        "'value':1",
        "'verb':'schedule','schedule':'x'",
        "'verb':'schedule','schedule':'@daily','tz':'x'",
        "'waitFor':'1s'"
      })
  void badTermsAreRefusedAndChangeNothing(String members) {
    post("bad", members, 400);
    assertThat(server.get("/v1/tree/bad").statusCode()).isEqualTo(404);
  }

  private static Value get(String path) {
    return Value.parse(server.get("/v1/" + path).body());
  }

  private static Value post(String path, String members, int status) {
    var response =
        server.send("POST", "/v1/locks/" + path, ("{" + members + "}").replace('\'', '"'));
    assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
    return Value.parse(response.body());
  }
}
