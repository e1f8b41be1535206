package dev.loam.e2e;

import static dev.loam.internal.webhooks.Receiver.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Speedy KV's and Humus's own examples, with curl against {@code loam-server}. */
class SpeedyHumusTest {
  @RegisterExtension final Sandbox box = new Sandbox();

  @Test
  void curlReachesBothDoorsAndTheLogShowsNoValue() {
    Extras.assume("curl");
    LoamServer server = LoamServer.start(box, "--speedy=0", "--humus=0", "--log-level=debug");
    box.environment().put("SPEEDY", "localhost:" + server.port("speedy"));
    box.environment().put("HUMUS", "localhost:" + server.port("humus"));
    String printed =
        box.bash(
                """
                set -e
                curl() { command curl -fsS --noproxy '*' -w ' %{http_code}\\n' "$@"; }
                curl -X POST $SPEEDY/kv/ -H 'Content-Type: text/plain' -o /dev/null \\
                     -d '{"key": "light", "value": "300000 km/s", "type": 2, "expiry": 30}'
                curl $SPEEDY/kv/light | sed 's/"expires":"[^"]*"/"expires":TIME/'
                loam kv light
                curl -X DELETE $SPEEDY/kv/light
                curl $HUMUS/path/to/the/entity -d '{"attribute": "value"}'
                curl $HUMUS/path/to/the/entity -d '{"attribute": "value2"}'
                curl $HUMUS/path/to/another/one -d '{"attribute": "value3"}'
                curl $HUMUS/path
                curl $HUMUS/path/to/another/one
                curl "$HUMUS/brief?lifetime=10ms" -d '{"attribute": "value4"}'
                """)
            .ok();
    assertThat(printed.lines().map(String::strip))
        .containsExactly(
            "201",
            "{\"expires\":TIME,\"key\":\"light\",\"type\":2,\"value\":\"300000 km/s\"} 200",
            "300000 km/s",
            "204",
            "OK 201",
            "OK 201",
            "OK 201",
            "[{\"attribute\":\"value\"},{\"attribute\":\"value2\"},{\"attribute\":\"value3\"}] 200",
            "[{\"attribute\":\"value3\"}] 200",
            "OK 201");
    eventually(() -> server.running().err().contains("expired entity humus brief"));
    assertThat(server.running().err())
        .containsPattern("created entity \\d+ at humus path to the entity")
        .containsPattern("renewed entity \\d+ through humus path to another one")
        .doesNotContain("attribute", "km/s");
  }

  @Test
  void aBadLifetimeInTheEnvironmentStopsTheServer() {
    box.environment().put("HUMUS_LIFETIME", "-1");
    assertThat(LoamServer.launch(box, "--humus=0").await().failure(2)).contains("HUMUS_LIFETIME");
    assertThat(box.store()).doesNotExist();
  }
}
