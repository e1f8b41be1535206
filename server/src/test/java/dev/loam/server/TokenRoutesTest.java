package dev.loam.server;

import static dev.loam.internal.client.BackedStore.backendOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.machine.Access;
import dev.loam.server.api.Description;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TokenRoutesTest extends ServerFixture {
  private Value create(String body) {
    HttpResponse<String> response = server.send("POST", "/v1/tokens", quoted(body));
    assertThat(response.statusCode()).as(response.body()).isEqualTo(201);
    return Value.parse(response.body());
  }

  private HttpResponse<String> as(Value token, String method, String path, String body) {
    String bearer = "Bearer " + token.fetch("token").asString();
    return server.send(method, path, quoted(body), "Authorization", bearer);
  }

  @Test
  void aTokenIsCreatedListedAndRevoked() {
    Value made = create("{'key':['listed'],'name':'ci <b>','ttl':'1h','read_only':true}");
    Value listed = json(server.get("/v1/tokens?key=listed")).asList().get(0);
    assertThat(listed.asMap())
        .containsOnlyKeys("id", "key", "read_only", "created", "name", "expires");
    assertThat(made.asMap()).containsAllEntriesOf(listed.asMap());
    assertThat(Instant.parse(listed.fetch("expires").asString()))
        .isEqualTo(Instant.parse(listed.fetch("created").asString()).plusSeconds(3600));
    problem(404, as(made, "GET", "/v1/tree/listed", ""));
    problem(403, as(made, "PUT", "/v1/tree/listed", "1"));

    String path = "/v1/tokens?id=" + made.fetch("id").asString();
    problem(403, as(made, "GET", "/v1/tokens", ""));
    problem(403, as(made, "POST", "/v1/tokens", "{'key':['listed']}"));
    problem(403, as(made, "DELETE", path, ""));
    assertThat(server.send("DELETE", path, "").statusCode()).isEqualTo(204);
    problem(401, as(made, "GET", "/v1/tree/listed", ""));
    problem(404, server.send("DELETE", path, ""));
  }

  @Test
  void aTokenCreatesNoneThatOutlivesIt() {
    Value parent = create("{'key':[],'ttl':'1h'}");
    for (String ttl : List.of("", ",'ttl':'2h'", ",'ttl':'1m'")) {
      Value child = Value.parse(as(parent, "POST", "/v1/tokens", "{'key':[]" + ttl + "}").body());
      Instant created = Instant.parse(child.fetch("created").asString());
      assertThat(Instant.parse(child.fetch("expires").asString()))
          .isEqualTo(
              ttl.contains("1m")
                  ? created.plusSeconds(60)
                  : Instant.parse(parent.fetch("expires").asString()));
    }
    try (Store remote = Loam.connect(server.uri(), parent.fetch("token").asString())) {
      backendOf(remote)
          .execute(new TokenCommands.Create(Token.of("heir"), new Access(Key.of("heir"), false)));
    }
    assertThat(json(server.get("/v1/tokens?key=heir")).asList().get(0).fetch("expires"))
        .isEqualTo(parent.fetch("expires"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "{'name':'no key'}",
        "{'key':[],'name':''}",
        "{'key':[],'name':'a\\nb'}",
        "{'key':[],'ttl':'0s'}",
        "{'key':[],'ttl':'30'}",
        "{'key':[],'readonly':true}",
        "{'key':[],'read_only':'true'}",
        "{'key':['a'],'metrics_only':true}"
      })
  void aBadRequestMakesNoToken(String body) {
    Value before = json(server.get("/v1/tokens"));
    problem(400, server.send("POST", "/v1/tokens", quoted(body)));
    assertThat(json(server.get("/v1/tokens"))).isEqualTo(before);
  }

  @Test
  void aTokenForTheMetricsOpensNoOtherRoute() {
    Value token = create("{'metrics_only':true}");
    assertThat(as(token, "GET", "/metrics", "").body()).contains("loam_requests_total");
    Description.document()
        .fetch("paths")
        .asMap()
        .forEach(
            (path, methods) ->
                methods
                    .asMap()
                    .forEach(
                        (name, operation) -> {
                          if (operation.get("responses").isPresent()
                              && operation.get("security").isEmpty()
                              && !path.equals("/metrics")) {
                            String method = name.toUpperCase(Locale.ROOT);
                            assertThat(
                                    problem(403, as(token, method, path.replace("{key}", "a"), "")))
                                .contains("metrics");
                          }
                        }));
  }

  @Test
  void anExpiredTokenEndsItsStream() throws IOException {
    Value token = create("{'key':['brief'],'ttl':'2s'}");
    String request = RawHttp.request("GET", "/v1/watch/brief", "");
    try (RawHttp http = connect()) {
      http.send(request.replace(TestServer.TOKEN, token.fetch("token").asString()));
      assertThat(http.head().status()).isEqualTo(200);
      http.rest();
    }
    assertThat(Instant.now()).isAfterOrEqualTo(Instant.parse(token.fetch("expires").asString()));
    assertThat(problem(401, as(token, "GET", "/v1/tree/brief", ""))).contains("expired");
    assertThat(json(server.get("/v1/tokens?key=brief")).asList()).isEmpty();
  }
}
