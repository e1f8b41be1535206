package dev.loam.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Value;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What every route makes of its query and of the numbers in its body. */
class ParametersTest extends ServerFixture {
  @Override
  String[] arguments() {
    return new String[] {"--speedy=0"};
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          GET    | /v1/tree/a?keys=false          |
          GET    | /v1/tree/a?keys=0&limit=1      |
          GET    | /v1/tree/a?keys&keys           |
          GET    | /v1/tree/a?keys&limit=-1       |
          GET    | /v1/tree/a?stale=false         |
          GET    | /v1/tree/a?stat=no             |
          GET    | /v1/tree/a?key=b               |
          DELETE | /v1/tree/a?policy=false        |
          DELETE | /v1/tree?key=a&key=            |
          POST   | /v1/tree/n?incr=false          |
          POST   | /v1/tree/a/list?pop=false      |
          POST   | /v1/tree/a?expire=false        |
          GET    | /v1/topics/a?subscribers=false |
          GET    | /v1/topics/a?deliveries=false  |
          GET    | /v1/topics?deliveries=false    |
          GET    | /v1/topics/a?after=-1          |
          GET    | /v1/watch/a?after=-1           |
          POST   | /v1/locks/a?renew=false        | {'id':'x'}
          POST   | /v1/locks/a?finish=false       | {'id':'x'}
          POST   | /v1/locks/a                    | {'verb':'claim','attempts':-1}
          POST   | /v1/query?key=a                | ['b','=','1']
          POST   | /v1/txn?rehearse=false         | {}
          POST   | /v1/txn                        | {'conditions':[{'key':['a'],'revision':-1}]}
          POST   | /v1/txn                        | {'conditions':[{'key':['a'],'exists':'no'}]}
          POST   | /v1/txn                        | {'operations':[{'op':'keys','key':[],'limit':-1}]}
          POST   | /console/api/save              | {'key':['a'],'revision':-1,'value':1}
          """)
  void whatIsNotUnderstoodIsRefused(String method, String target, String body) throws IOException {
    long revision = store.put(Key.of("a"), Value.parse(quoted("{'b':1,'list':[1]}")));

    try (RawHttp http = connect()) {
      http.send(RawHttp.request(method, target, body == null ? "" : quoted(body)));
      assertThat(http.head().status()).isEqualTo(400);
    }
    assertThat(json(server.get("/console/api/revision")).asLong()).isEqualTo(revision);
  }

  @Test
  void aBadStartIsRefusedAlsoWhereTheHeaderOverridesIt() throws IOException {
    try (RawHttp http = connect()) {
      http.send("GET /v1/watch?after=-1 HTTP/1.1\r\nLast-Event-ID: 0\r\n" + RawHttp.USUAL + "\r\n");
      assertThat(http.head().status()).isEqualTo(400);
    }
  }

  @Test
  void aSpeedyWriteTakesNoParameters() {
    URI target = server.uri("speedy").resolve("/kv/?ttl=5");

    problem(400, TestServer.send("POST", target, quoted("{'key':'a','value':1}")));
    assertThat(store.keys()).isEmpty();
  }

  @Test
  void theKeyMayBeGivenInTheQuery() {
    String target = "/v1/tree?key=a%2Fb&key=..";
    server.send("PUT", target + "&ttl=1h", quoted("{'x':1,'y':2}"));

    assertThat(store.keys(Key.of("a/b", ".."))).containsExactly("x", "y");
    HttpResponse<String> page = server.get(target + "&keys&limit=1");
    String link = page.headers().firstValue("Link").orElseThrow();
    assertThat(server.get("/v1/tree" + link.substring(1, link.indexOf('>'))).body())
        .isEqualTo(quoted("{'keys':['y'],'next':null}"));
  }
}
