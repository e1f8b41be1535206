package dev.loam.server;

import static dev.loam.internal.client.BackedStore.backendOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.machine.Access;
import dev.loam.server.api.Description;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccessTest extends ServerFixture {
  private static final String SECRET = "s3cret";

  @BeforeEach
  void fill() {
    store.put(
        Key.root(),
        Value.parse(
            quoted("{'mine':{'a':'1','refs':['theirs']},'theirs':{'x':'" + SECRET + "'}}")));
    store.putReference(Key.of("mine", "ref"), Key.of("theirs", "x"));
  }

  private String create(Access access) {
    String secret = Token.newSecret();
    backendOf(store).execute(new TokenCommands.Create(Token.of(secret), access));
    return secret;
  }

  private HttpResponse<String> as(String token, String method, String path, String body) {
    return server.send(method, path, quoted(body), "Authorization", "Bearer " + token);
  }

  @Test
  void everyRouteButHealthNeedsAToken() {
    Description.document()
        .fetch("paths")
        .asMap()
        .forEach(
            (path, methods) ->
                methods
                    .asMap()
                    .forEach(
                        (name, operation) -> {
                          if (operation.get("responses").isEmpty()
                              || operation.get("security").isPresent()) {
                            return;
                          }
                          String method = name.toUpperCase(Locale.ROOT);
                          String concrete = path.replace("{key}", "theirs");
                          HttpResponse<String> bare =
                              TestServer.send(method, URI.create(server.uri() + concrete), "1");
                          problem(401, bare);
                          assertThat(bare.headers().firstValue("WWW-Authenticate")).isPresent();
                          problem(401, as(TestServer.TOKEN + "x", method, concrete, "1"));
                        }));
    assertThat(TestServer.send("GET", server.uri().resolve("/healthz"), "").statusCode())
        .isEqualTo(200);
    assertThat(store.get(Key.of("theirs", "x"))).hasValue(Value.of(SECRET));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      GET    | /v1/tree                  |
      GET    | /v1/tree?keys             |
      GET    | /v1/tree/theirs/x         |
      GET    | /v1/tree/absent           |
      GET    | /v1/tree/mine%2F..        |
      GET    | /v1/tree/theirs/x?stat    |
      GET    | /v1/tree/theirs?export    |
      GET    | /v1/tree/theirs?policy    |
      PUT    | /v1/tree/theirs?policy    | {'ttl':'1s'}
      PUT    | /v1/tree/theirs/x         | 1
      PATCH  | /v1/tree                  | {'theirs':null}
      POST   | /v1/tree/theirs?expire=1s |
      DELETE | /v1/tree/theirs           |
      GET    | /v1/watch                 |
      GET    | /v1/watch/theirs?after=0  |
      GET    | /metrics                  |
      POST   | /v1/query                 | ['@','s3cret']
      POST   | /v1/query                 | ['mine','!refs','x']
      POST   | /v1/query                 | ['mine','!refs','x','=','1']
      POST   | /v1/txn                   | {'conditions':[{'key':['theirs'],'exists':true}]}
      POST   | /v1/txn                   | {'operations':[{'op':'get','key':['theirs']}]}
      POST   | /v1/txn                   | {'operations':[{'op':'pop','key':['theirs','x']}]}
      """)
  void aLimitedTokenStaysInItsSubtree(String method, String path, String body) {
    String token = create(new Access(Key.of("mine"), false));
    HttpResponse<String> response = as(token, method, path, body == null ? "" : body);
    assertThat(problem(403, response)).contains("limited to mine").doesNotContain(SECRET);
    assertThat(store.get(Key.of("theirs", "x"))).hasValue(Value.of(SECRET));
  }

  @Test
  void aLimitedTokenWorksWithinItsSubtreeButFollowsNoReferenceOut() {
    String token = create(new Access(Key.of("mine"), false));
    assertThat(as(token, "PUT", "/v1/tree/mine/a", "2").statusCode()).isEqualTo(204);
    assertThat(as(token, "GET", "/v1/tree/mine/a", "").body()).isEqualTo("2");
    assertThat(as(TestServer.TOKEN, "POST", "/v1/query", "['mine','ref']").body()).contains(SECRET);
    assertThat(as(token, "POST", "/v1/query", "['mine','ref']").body()).doesNotContain(SECRET);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      403 | PUT   | /v1/tree/theirs/x/in     | 1
      403 | PATCH | /v1/tree/theirs/x/in     | {'a':1}
      403 | POST  | /v1/tree/theirs/x/in     | 1
      403 | POST  | /v1/tree/theirs/x/in?incr |
      403 | POST  | /v1/query                | ['theirs','x','in','=','1']
      403 | POST  | /v1/locks/theirs/x/in    | {'verb':'once'}
      404 | GET   | /v1/tree/theirs/x/in     |
      200 | POST  | /v1/query                | ['theirs','x','in']
      """)
  void aLimitedTokenIsNotToldWhatStandsAboveItsSubtree(
      int status, String method, String path, String body) {
    String token = create(new Access(Key.of("theirs", "x", "in"), false));
    HttpResponse<String> response = as(token, method, path, body == null ? "" : body);

    assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
    assertThat(response.body()).doesNotContain("string", "text", "holds", SECRET);
  }

  @Test
  void aWatchShowsOnlyItsPartOfACommitAboveTheSubtree() throws IOException {
    try (RawHttp http = watch(create(new Access(Key.of("mine"), true)))) {
      fill();
      assertThat(http.event().get("data")).contains("refs").doesNotContain(SECRET);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      PUT    | /v1/tree/mine/a          | 2
      PATCH  | /v1/tree/mine            | {'a':null}
      POST   | /v1/tree/mine/refs       | 2
      POST   | /v1/tree/mine/refs?pop   |
      POST   | /v1/tree/mine?expire=1ms |
      PUT    | /v1/tree/mine?policy     | {'capacity':1}
      DELETE | /v1/tree/mine            |
      POST   | /v1/query                | ['mine','a','--pop']
      POST   | /v1/txn                  | {'operations':[{'op':'increment','key':['mine','a']}]}
      """)
  void aReadOnlyTokenChangesNothing(String method, String path, String body) {
    String token = create(new Access(Key.root(), true));
    String before = etag(as(token, "GET", "/v1/tree", ""));
    assertThat(problem(403, as(token, method, path, body == null ? "" : body)))
        .contains("read-only");
    assertThat(etag(server.get("/v1/tree"))).isEqualTo(before);
  }

  private RawHttp watch(String token) throws IOException {
    RawHttp http = connect();
    http.send(RawHttp.request("GET", "/v1/watch/mine", "").replace(TestServer.TOKEN, token)).head();
    http.event();
    return http;
  }

  @Test
  void revocationTakesEffectAtOnce() throws IOException {
    String token = create(Access.FULL);
    String read = RawHttp.request("GET", "/v1/tree/mine/a", "").replace(TestServer.TOKEN, token);
    try (RawHttp open = connect();
        RawHttp watching = watch(token)) {
      assertThat(open.send(read).receive().status()).isEqualTo(200);
      backendOf(store).execute(new TokenCommands.Revoke(Token.of(token).id()));
      store.put(Key.of("mine", "a"), Value.of(SECRET));
      assertThat(open.send(read).receive().status()).isEqualTo(401);
      assertThat(watching.rest()).doesNotContain(SECRET);
    }
  }

  @Test
  void aQuietWatchEndsWithItsToken() throws IOException {
    String token = create(Access.FULL);
    try (RawHttp watching = watch(token)) {
      backendOf(store).execute(new TokenCommands.Revoke(Token.of(token).id()));
      assertThat(watching.rest()).doesNotContain("changes");
    }
  }

  @Test
  void anIdempotencyKeyGivesNobodyElsesReply() {
    String body = quoted("['theirs','x','--pop']");
    server.send("POST", "/v1/query", body, "Idempotency-Key", "k");
    String bearer = "Bearer " + create(new Access(Key.of("mine"), false));
    problem(
        403,
        server.send("POST", "/v1/query", body, "Idempotency-Key", "k", "Authorization", bearer));
  }

  @Test
  void aForeignOriginIsRefusedEvenWithTheToken() {
    for (String origin : List.of("http://other.example", "null", "http://127.0.0.1:1")) {
      problem(403, server.send("DELETE", "/v1/tree/mine", "", "Origin", origin));
    }
    assertThat(server.get("/v1/tree/mine", "Origin", server.uri().toString()).statusCode())
        .isEqualTo(200);
  }

  @Test
  void withoutAuthenticationAForeignHostIsRefusedToo(@TempDir Path directory) throws IOException {
    Map<String, Integer> statuses =
        Map.of(
            "Host: other.example", 403,
            "Host: localhost.other.example:80", 403,
            "Host: 192.0.2.1", 403,
            "Host: localhost\r\nSec-Fetch-Site: cross-site\r\nSec-Fetch-Dest: image", 403,
            "Host: LOCALHOST:7373", 200,
            "Host: [::1]:7373", 200,
            "Host: box.example", 200);
    try (TestServer open = TestServer.start(directory, "--no-auth", "--allow-host=Box.example");
        RawHttp http = new RawHttp(open.address("http"))) {
      for (Map.Entry<String, Integer> headers : statuses.entrySet()) {
        http.send("GET /v1/tree HTTP/1.1\r\n" + headers.getKey() + "\r\n\r\n");
        assertThat(http.receive().status()).as(headers.getKey()).isEqualTo(headers.getValue());
      }
    }
  }

  @Test
  void theApocryphaListenerStaysInItsSubtree() throws IOException {
    try (ApocryphaClient client = connectApocrypha()) {
      client.ask("ref", "=", "!theirs x");
      assertThat(client.ask("ref") + client.ask("theirs") + client.ask("@", SECRET)).isEmpty();
      client.ask("--set", "{}");
      assertThat(client.ask("--tokens")).doesNotContain("read_only");
    }
    assertThat(store.get(Key.of("theirs", "x"))).hasValue(Value.of(SECRET));
  }
}
