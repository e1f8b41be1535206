package dev.loam.server;

import static dev.loam.internal.client.BackedStore.backendOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.machine.Access;
import java.io.IOException;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Which of a server's doors make references, and how far those reach. */
class ReferenceRoutesTest extends ServerFixture {
  @BeforeEach
  void fill() {
    store.put(Key.of("payroll", "ada"), Value.of("secret"));
  }

  private HttpResponse<String> send(String method, String path, String body, String... headers) {
    return server.send(method, path, quoted(body), headers);
  }

  @Test
  void aBodyIsData() {
    send("PUT", "/v1/tree/a/put", "'!payroll'");
    send("PATCH", "/v1/tree/a", "{'patch':'!payroll'}");
    send("POST", "/v1/tree/a/post", "'!payroll'");
    send("POST", "/v1/txn", "{'operations':[{'op':'put','key':['a','txn'],'value':'!payroll'}]}");
    for (String name : new String[] {"put", "patch", "post", "txn"}) {
      assertThat(store.query("a", name)).as(name).isEqualTo("!payroll\n");
    }
    assertThat(server.get("/v1/tree/a/put").body()).isEqualTo("\"!payroll\"");
    assertThat(json(server.get("/v1/tree/a/put?stat")).asMap())
        .containsEntry("size", Value.of(8))
        .doesNotContainKeys("reference", "reach");
  }

  @Test
  void aReferenceIsAskedForAndOutlastsAConditionalWrite() {
    assertThat(send("PUT", "/v1/tree/a/put?reference&ttl=1h", "['payroll','ada']").statusCode())
        .isEqualTo(201);
    String operation = "{'op':'reference','key':['a','txn'],'target':['a','put']}";
    assertThat(json(send("POST", "/v1/txn", "{'operations':[" + operation + "]}")).fetch("results"))
        .hasToString("[{}]");
    HttpResponse<String> read = server.get("/v1/tree/a");
    assertThat(read.body()).isEqualTo(quoted("{'put':'!payroll ada','txn':'!a put'}"));
    assertThat(send("PUT", "/v1/tree/a", read.body(), "If-Match", etag(read)).statusCode())
        .isEqualTo(204);

    assertThat(store.query("a", "txn")).isEqualTo("secret\n");
    assertThat(server.get("/v1/tree/a/put?entry").body())
        .contains("\"reference\":true", "\"lifetime\":\"ttl\"");
    assertThat(problem(400, send("PUT", "/v1/tree/b?reference", "'payroll'"))).contains("list");
  }

  @Test
  void aTokensReferenceStaysInItsSubtreeWhoeverFollowsIt() {
    String secret = Token.newSecret();
    Access sensors = new Access(Key.of("sensors"), false);
    backendOf(store).execute(new TokenCommands.Create(Token.of(secret), sensors));
    String[] limited = {"Authorization", "Bearer " + secret};
    send("POST", "/v1/query", "['sensors','name','=','!payroll']", limited);
    send("PUT", "/v1/tree/sensors/alias?reference", "['sensors','name']", limited);
    problem(403, send("PUT", "/v1/tree/sensors/out?reference", "['payroll']", limited));

    assertThat(store.query("sensors", "alias")).isEqualTo("!payroll\n");
    assertThat(problem(409, send("POST", "/v1/query", "['sensors','name','ada','=','1']")))
        .contains("could not reach payroll ada");
    assertThat(json(server.get("/v1/tree/sensors/alias?stat")).fetch("reach"))
        .hasToString("[\"sensors\"]");
  }

  @Test
  void theApocryphaListenersReferencesStayInItsSubtree() throws IOException {
    try (ApocryphaClient client = connectApocrypha()) {
      client.ask("payroll", "=", "own");
      client.ask("link", "=", "!payroll");
      store.put(Key.of("apocrypha", "note"), Value.of("!payroll"));
      assertThat(client.ask("link") + client.ask("note")).isEqualTo("own\n!payroll\n");
    }
    assertThat(store.query("apocrypha", "link")).isEqualTo("!payroll\n");
  }
}
