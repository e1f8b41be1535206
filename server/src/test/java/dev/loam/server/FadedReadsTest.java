package dev.loam.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.FakeClock;
import dev.loam.Value;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FadedReadsTest {
  private InProcessDoors doors;

  private HttpResponse<String> send(String method, String target, String body) {
    return TestServer.send(method, doors.uri.resolve("/v1/tree" + target), body);
  }

  @ParameterizedTest
  @CsvSource({
    "/a/b/x, %s, 100",
    "/a/b/x, %s, 200000",
    "/a/b/x, [%s], 100",
    "/a/b/x/y, '{\"y\":%s}', 100",
    "/a, %s, 100"
  })
  void onlyABodyThatIsTheStoredValueHasATag(
      String read, String shape, int length, @TempDir Path store) {
    FakeClock clock = new FakeClock();
    try (InProcessDoors opened = new InProcessDoors(store, clock)) {
      doors = opened;
      send("PUT", "/a/b?policy", "{\"idle\":\"1h\",\"fade\":true}");
      send("PUT", "/a/b/x", shape.formatted(Value.of("x".repeat(length)).toJson()));
      send("PUT", "/a/plain?ttl=1d", "1");
      clock.advance(Duration.ofMillis(1));
      HttpResponse<String> whole = send("GET", read, "");
      clock.advance(Duration.ofMinutes(55));
      HttpResponse<String> exported = send("GET", read + "?export", "");
      HttpResponse<String> faded = send("GET", read, "");

      assertThat(whole.body()).isEqualTo(exported.body()).isNotEqualTo(faded.body());
      assertThat(ServerFixture.etag(whole)).isEqualTo(ServerFixture.etag(exported));
      assertThat(faded.statusCode()).isEqualTo(200);
      assertThat(faded.headers().firstValue("ETag")).isEmpty();
    }
  }
}
