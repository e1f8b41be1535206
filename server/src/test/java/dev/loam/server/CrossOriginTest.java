package dev.loam.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.Value;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CrossOriginTest extends ServerFixture {
  private static final String APP = "https://app.example";
  private static final String ALLOWED = "Access-Control-Allow-Origin";

  @Override
  String[] arguments() {
    return new String[] {"--allow-origin", "HTTPS://App.Example:443/", "--speedy=0"};
  }

  private HttpResponse<String> preflight(URI uri, String origin) {
    return TestServer.send(
        "OPTIONS", uri, "", "Origin", origin, "Access-Control-Request-Method", "PUT");
  }

  private String ticketUrl(String token, String url) {
    String body = Value.object(Map.of("url", Value.of(url))).toJson();
    return json(server.send("POST", "/v1/tickets", body, "Authorization", "Bearer " + token))
        .fetch("url")
        .asString();
  }

  private RawHttp open(String url) throws IOException {
    return connect().send("GET " + url + " HTTP/1.1\r\nHost: h\r\nOrigin: " + APP + "\r\n\r\n");
  }

  private int statusOf(String url) throws IOException {
    try (RawHttp http = open(url)) {
      return http.head().status();
    }
  }

  @Test
  void aNamedOriginIsAnsweredAndStillNeedsAToken() {
    URI key = server.uri().resolve("/v1/tree/a");
    HttpResponse<String> asked = preflight(key, APP);
    assertThat(asked.statusCode()).isEqualTo(204);
    assertThat(asked.headers().firstValue("Access-Control-Allow-Headers").orElseThrow())
        .contains("Authorization");

    HttpResponse<String> bare = TestServer.send("PUT", key, "1", "Origin", APP);
    problem(401, bare);
    HttpResponse<String> put =
        server.send("PUT", "/v1/tree/a", '"' + "x".repeat(500_000) + '"', "Origin", APP);
    HttpResponse<String> streamed = server.get("/v1/tree/a", "Origin", APP);
    assertThat(streamed.headers().firstValue("Transfer-Encoding")).hasValue("chunked");
    for (HttpResponse<String> response : List.of(asked, bare, put, streamed)) {
      assertThat(response.headers().allValues(ALLOWED)).containsExactly(APP);
      assertThat(response.headers().allValues("Vary")).containsExactly("Origin");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"http://app.example", APP + ":8443", APP + ".other.example", "null", "*"})
  void anotherOriginGetsNothing(String origin) {
    for (HttpResponse<String> response :
        List.of(
            preflight(server.uri().resolve("/v1/tree/a"), origin),
            server.send("PUT", "/v1/tree/a", "1", "Origin", origin))) {
      problem(403, response);
      assertThat(response.headers().firstValue(ALLOWED)).isEmpty();
    }
    assertThat(store.get(Key.of("a"))).isEmpty();
  }

  @Test
  void theBorrowedProtocolsStayClosed() {
    problem(403, preflight(server.uri("speedy").resolve("/"), APP));
  }

  @Test
  void everyOriginCanBeAllowedOnlyWithTokens(@TempDir Path directory) throws IOException {
    assertThatThrownBy(() -> TestServer.start(directory, "--no-auth", "--allow-origin=*"))
        .hasMessageContaining("--no-auth");
    try (TestServer any = TestServer.start(directory, "--allow-origin=*")) {
      assertThat(any.get("/v1/tree", "Origin", APP).headers().firstValue(ALLOWED)).hasValue("*");
    }
    try (TestServer open = TestServer.start(directory, "--no-auth", "--allow-origin", APP)) {
      URI tree = open.uri().resolve("/v1/tree");
      json(TestServer.send("GET", tree, "", "Origin", APP, "Sec-Fetch-Site", "cross-site"));
      problem(403, TestServer.send("GET", tree, "", "Sec-Fetch-Site", "cross-site"));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"app.example", "https://*.example", APP + "/page", "null", "", APP + "\r\nA: b"})
  void whatIsNoOriginIsRefusedBeforeTheStoreIsMade(String origin, @TempDir Path directory) {
    assertThatThrownBy(() -> TestServer.start(directory.resolve("s"), "--allow-origin=" + origin))
        .hasMessageContaining("--allow-origin takes");
    assertThat(directory.resolve("s")).doesNotExist();
  }

  @Test
  void aTicketOpensItsStreamWithItsTokensAccess() throws IOException {
    Value made = Value.parse(server.send("POST", "/v1/tokens", "{\"key\":[\"é\"]}").body());
    String token = made.fetch("token").asString();
    String url = ticketUrl(token, "/v1/watch/é").replace("é", "%C3%A9");
    assertThat(url).doesNotContain(token);
    assertThat(statusOf(url + "&after=0")).isEqualTo(200);
    assertThat(statusOf(ticketUrl(token, "/v1/watch/other"))).isEqualTo(403);

    try (RawHttp http = open(url)) {
      assertThat(http.head().headers()).containsEntry("access-control-allow-origin", APP);
      http.event();
      store.put(Key.of("é"), Value.of("seen"));
      assertThat(http.event().get("data")).contains("seen");

      server.send("DELETE", "/v1/tokens?id=" + made.fetch("id").asString(), "");
      store.put(Key.of("é"), Value.of("unseen"));
      assertThat(http.rest()).doesNotContain("unseen");
    }
    assertThat(statusOf(url)).isEqualTo(401);
  }

  @Test
  void aTicketOpensNothingElse() throws IOException {
    String url = ticketUrl(TestServer.TOKEN, "/v1/topics/a");
    assertThat(statusOf(url)).isEqualTo(200);
    for (String other :
        List.of(
            url.replace("topics/a", "topics/b"),
            url.replace("topics", "tree"),
            url + "&subscribers",
            url.replace("ticket=", "ticket=AAAA"),
            "/v1/topics/a?ticket=",
            "/v1/topics/a?ticket=!",
            "/v1/topics/a?ticket=" + TestServer.TOKEN)) {
      assertThat(statusOf(other)).as(other).isEqualTo(401);
    }
    problem(401, TestServer.send("POST", server.uri().resolve(url), "1"));
    problem(400, server.send("POST", "/v1/tickets", "{\"url\":\"/v1/wire\"}"));
  }
}
