package dev.loam.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Value;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TreeRoutesTest extends ServerFixture {
  private static final String A = "/v1/tree/a";

  private int status(String method, String path, String body, String... headers) {
    return server.send(method, path, quoted(body), headers).statusCode();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "false",
        "0",
        "\"\"",
        "null",
        "[]",
        "{}",
        "[1]",
        "1.10",
        "123456789012345678901234567890",
        "\"é😀\\n\"",
        "{\"$bytes\":\"/w==\"}",
        "\"!ref\""
      })
  void valuesComeBackExactly(String json) {
    assertThat(server.send("PUT", A, json).statusCode()).isEqualTo(201);
    assertThat(server.get(A).body()).isEqualTo(json);
    assertThat(store.get(Key.of("a"))).hasValue(Value.parse(json));
  }

  @Test
  void itemsAreReachedSlicedAndTrimmed() {
    status("PUT", A, "[0,{'n':1},2,3]");
    String tag = etag(server.get(A + "/1/n"));
    assertThat(status("PUT", A + "/-3/n", "5", "If-Match", tag)).isEqualTo(204);
    assertThat(status("DELETE", A + "/0", "", "If-Match", tag)).isEqualTo(412);
    problem(404, server.get(A + "/4"));
    problem(400, server.send("PUT", A + "/4", "1"));
    assertThat(server.get(A + "?slice&from=1&to=-1").body()).isEqualTo("[{\"n\":5},2]");
    problem(400, server.get(A + "?slice&from=x"));
    assertThat(server.send("POST", A + "?trim=1", "").body()).isEqualTo("3");
    assertThat(server.get(A).body()).isEqualTo("[3]");
  }

  @Test
  void aKeyIsMovedAndCopied() {
    status("PUT", A, "1");
    assertThat(status("POST", A + "?copy", "['b']")).isEqualTo(201);
    assertThat(status("POST", A + "?move", "['b']")).isEqualTo(409);
    assertThat(status("POST", A + "?move", "['a','x']")).isEqualTo(400);
    assertThat(status("POST", A + "?move&replace", "['b']")).isEqualTo(204);
    assertThat(status("POST", A + "?move", "['c']")).isEqualTo(404);
    String txn =
        "{'operations':[{'op':'copy','key':['b'],'target':['c']},{'op':'move','key':['c'],'target':['b'],'replace':true}]}";
    assertThat(status("POST", "/v1/txn", txn)).isEqualTo(200);
    assertThat(store.keys()).containsExactly("b");
  }

  @Test
  void aKeyIsCreatedReplacedAndDeleted() {
    assertThat(problem(404, server.get(A))).contains("a");
    assertThat(status("PUT", A, "1")).isEqualTo(201);
    HttpResponse<String> replaced = server.send("PUT", A, "2");
    assertThat(replaced.statusCode()).isEqualTo(204);
    assertThat(etag(replaced))
        .isEqualTo(etag(server.get(A)))
        .isEqualTo("\"" + store.entry(Key.of("a")).orElseThrow().revision() + "\"");
    problem(409, server.send("PUT", A + "/b", "1"));
    assertThat(status("DELETE", A, "")).isEqualTo(204);
    problem(404, server.send("DELETE", A, ""));
  }

  @Test
  void namesArePercentEncoded() {
    status("PUT", "/v1/tree/a%2Fb/c+d%20%C3%A9/%2E%2E", "1");
    assertThat(store.get(Key.of("a/b", "c+d é", ".."))).hasValue(Value.of(1));
    problem(400, server.send("PUT", "/v1/tree/%FF", "1"));
  }

  @ParameterizedTest
  @CsvSource({
    "PUT,/a/",
    "DELETE,/a/",
    "PATCH,/a/",
    "POST,/a/",
    "DELETE,//a",
    "DELETE,/",
    "DELETE,''",
    "PUT,''",
    "PUT,/a?tll=5m",
    "PUT,/a?ttl=5",
    "PUT,/a?ttl=-5s",
    "PUT,/a?ttl=",
    "PUT,/a?ttl=0s",
    "PUT,/a?ttl=1s&idle=1s",
    "PUT,/a?ttl=1s&ttl=2s",
    "PUT,/a?policy=false",
    "DELETE,/a?keys",
    "POST,/a?expire"
  })
  void aSlipChangesNothing(String method, String path) {
    store.put(Key.of("a", "b"), Value.of(1));
    problem(400, server.send(method, "/v1/tree" + path, "{}"));
    assertThat(server.get("/v1/tree/").body()).isEqualTo(quoted("{'a':{'b':1}}"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "{", "1 2", "NaN", "\"", "\"a\" \"b\"", "\"a\nb\"", "\"a\\\"", "\"\\ud800\""})
  void malformedJsonIsRefused(String body) {
    problem(400, server.send("PUT", A, body));
    assertThat(store.get(Key.of("a"))).isEmpty();
  }

  @Test
  void theLastMemberOfOneNameIsStored() {
    server.send("PUT", A, quoted("{'b':1,'b':2}"));
    assertThat(server.get(A).body()).isEqualTo(quoted("{'b':2}"));
  }

  @Test
  void writesFollowTheirConditions() {
    problem(412, server.send("PUT", A, "0", "If-Match", "*"));
    problem(412, server.send("PUT", A, "0", "If-Match", "\"0\""));
    String first = etag(server.send("PUT", A, "1", "If-None-Match", "*"));
    problem(412, server.send("PUT", A, "0", "If-None-Match", "*"));
    problem(412, server.send("PUT", A, "0", "If-Match", "W/" + first));
    problem(412, server.send("PUT", A, "0", "If-None-Match", "\"x\", W/" + first));
    problem(400, server.send("PUT", A, "0", "If-Match", "\"1"));
    String second = etag(server.send("PUT", A, "2", "If-Match", "\"x,y\", " + first));
    for (String method : List.of("PUT", "PATCH", "POST", "DELETE")) {
      problem(412, server.send(method, A, "0", "If-Match", first));
    }
    assertThat(server.get(A).body()).isEqualTo("2");
    assertThat(status("DELETE", A, "", "If-Match", second)).isEqualTo(204);
  }

  @Test
  void aCachedCopyIsGoodUntilSomethingBeneathChangesOrExpires() {
    status("PUT", A, "{'b':1}");
    String tag = etag(server.get(A));
    assertThat(server.get(A, "If-None-Match", "W/" + tag).statusCode()).isEqualTo(304);
    String withTtl = etag(server.send("PUT", A + "/c?ttl=50ms", "2"));
    problem(412, server.get(A, "If-Match", tag));
    await().atMost(Duration.ofMinutes(1)).until(() -> server.get(A + "/c").statusCode() == 404);
    assertThat(server.get(A, "If-None-Match", withTtl).body()).isEqualTo(quoted("{'b':1}"));
    problem(412, server.send("PUT", A, "0", "If-Match", withTtl));
  }

  /** The examples of RFC 7396, appendix A. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'a':'b'}           | {'a':'c'}                 | {'a':'c'}
      {'a':'b'}           | {'b':'c'}                 | {'a':'b','b':'c'}
      {'a':'b'}           | {'a':null}                | {}
      {'a':'b','b':'c'}   | {'a':null}                | {'b':'c'}
      {'a':['b']}         | {'a':'c'}                 | {'a':'c'}
      {'a':'c'}           | {'a':['b']}               | {'a':['b']}
      {'a':{'b':'c'}}     | {'a':{'b':'d','c':null}}  | {'a':{'b':'d'}}
      {'a':[{'b':'c'}]}   | {'a':[1]}                 | {'a':[1]}
      ['a','b']           | ['c','d']                 | ['c','d']
      {'a':'b'}           | ['c']                     | ['c']
      {'a':'foo'}         | null                      | null
      {'a':'foo'}         | 'bar'                     | 'bar'
      {'e':null}          | {'a':1}                   | {'a':1,'e':null}
      [1,2]               | {'a':'b','c':null}        | {'a':'b'}
      {}                  | {'a':{'bb':{'ccc':null}}} | {'a':{'bb':{}}}
      """)
  void patchesMerge(String before, String patch, String after) {
    status("PUT", A, before);
    HttpResponse<String> patched = server.send("PATCH", A, quoted(patch));
    assertThat(server.get(A).body()).isEqualTo(quoted(after));
    assertThat(etag(patched)).isEqualTo(etag(server.get(A)));
  }

  @Test
  void theOtherKindOfPatchIsRefused() {
    problem(415, server.send("PATCH", A, "[]", "Content-Type", "application/json-patch+json"));
  }

  @Test
  void listsAndCountersAreEditedInPlace() {
    assertThat(status("POST", A, "[1]")).isEqualTo(201);
    assertThat(status("POST", A + "?each", "[2,3,4]")).isEqualTo(204);
    status("POST", A + "?front", "0");
    assertThat(status("POST", A + "?remove", "3")).isEqualTo(204);
    problem(404, server.send("POST", A + "?remove", "3"));
    assertThat(server.send("POST", A + "?pop", "").body()).isEqualTo("4");
    assertThat(server.send("POST", A + "?shift", "").body()).isEqualTo("0");
    assertThat(server.get(A).body()).isEqualTo("[[1],2]");
    problem(404, server.send("POST", "/v1/tree/n?pop", ""));
    assertThat(server.send("POST", "/v1/tree/n?incr", "").body()).isEqualTo("1");
    assertThat(server.send("POST", "/v1/tree/n?incr=-5", "").body()).isEqualTo("-4");
    problem(400, server.send("POST", "/v1/tree/n?incr=x", ""));
  }

  @Test
  void membersComeInPages() {
    status("PUT", A, "{'a':1,'b &+':2,'c':3}");
    HttpResponse<String> first = server.get(A + "?keys&limit=2");
    assertThat(first.body()).isEqualTo(quoted("{'keys':['a','b &+'],'next':'b &+'}"));
    String next = first.headers().firstValue("Link").orElseThrow().replaceAll("<(.*)>.*", "$1");
    assertThat(server.get(A + next).body()).isEqualTo(quoted("{'keys':['c'],'next':null}"));
    problem(400, server.get(A + "?keys&limit=10001"));
    problem(409, server.get(A + "/a?keys"));
    problem(404, server.get(A + "/z?keys"));
  }

  @Test
  void lifetimesAreGivenChangedAndShown() {
    status("PUT", A + "?ttl=1h", "1");
    assertThat(lifetimeOfA()).isEqualTo(Lifetime.ttl(Duration.ofHours(1)));
    status("POST", A + "?expire&idle=2h", "");
    assertThat(json(server.get(A + "?entry")).asMap())
        .containsEntry("lifetime", Value.of("idle"))
        .containsEntry("duration", Value.of("2h"))
        .containsEntry("value", Value.of(1));
    assertThat(status("POST", A + "?expire=never", "")).isEqualTo(204);
    assertThat(lifetimeOfA()).isEqualTo(Lifetime.sticky());
    problem(404, server.send("POST", "/v1/tree/b?expire=1s", ""));
    assertThat(problem(413, server.send("PUT", A + "?ttl=99999999999d", "2"))).contains("years");
  }

  private Lifetime lifetimeOfA() {
    return store.entry(Key.of("a")).orElseThrow().lifetime();
  }

  @Test
  void onlyAReadOfTheValueRenews() {
    status("PUT", A + "?idle=1h", "1");
    status("PUT", "/v1/tree/b?idle=1h", "1");
    Value endOfA = json(server.get(A + "?stat")).fetch("expires");
    Value endOfB = json(server.get("/v1/tree/b?stat")).fetch("expires");
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              server.get(A + "?export");
              server.get("/v1/tree/b");
              return !json(server.get("/v1/tree/b?stat")).fetch("expires").equals(endOfB);
            });
    assertThat(json(server.get(A + "?stat")).fetch("expires")).isEqualTo(endOfA);
  }

  @Test
  void aPolicyGivesNewMembersTheirLifetime() {
    assertThat(status("PUT", "/v1/tree/p?policy", "{'ttl':'5m'}")).isEqualTo(204);
    problem(400, server.send("PUT", "/v1/tree/p?policy", quoted("{'tll':'1m'}")));
    assertThat(server.get("/v1/tree/p?policy").body()).isEqualTo(quoted("{'ttl':'5m'}"));
    status("PUT", "/v1/tree/p/x", "1");
    assertThat(json(server.get("/v1/tree/p/x?stat")).fetch("duration")).isEqualTo(Value.of("5m"));
    status("DELETE", "/v1/tree/p?policy", "");
    assertThat(server.get("/v1/tree/p?policy").body()).isEqualTo("{}");
  }

  @Test
  void aWriteWithAnIdempotencyKeyAppliesOnce() {
    for (int i = 0; i < 2; i++) {
      assertThat(status("POST", A, "1", "Idempotency-Key", "k")).isEqualTo(201);
      assertThat(
              server
                  .send("POST", "/v1/query", quoted("['n','--incr']"), "Idempotency-Key", "q")
                  .body())
          .isEqualTo("1\n");
    }
    problem(400, server.send("POST", A, "2", "Idempotency-Key", "k"));
    problem(413, server.send("POST", A, "2", "Idempotency-Key", "k".repeat(256)));
    assertThat(server.get(A).body()).isEqualTo("[1]");
  }

  @Test
  void aQueryPrintsWhatTheShellPrints() {
    status("POST", "/v1/query", "['a','b','=','x']");
    assertThat(server.send("POST", "/v1/query", quoted("['a']")).body()).isEqualTo("{'b': 'x'}\n");
    problem(404, server.send("POST", "/v1/query", quoted("['-s','z']")));
    problem(409, server.send("POST", "/v1/query", quoted("['a','--del']")));
    problem(400, server.send("POST", "/v1/query", quoted("['a',1]")));
    problem(400, server.send("POST", "/v1/query", quoted("['--store','elsewhere','a']")));
    problem(400, server.send("POST", "/v1/query", quoted("['a','--import','file']")));
  }

  @Test
  void aTransactionIsOneCommit() {
    Value reply =
        json(
            server.send(
                "POST",
                "/v1/txn",
                quoted(
                    """
        {'conditions':[{'key':['a'],'exists':false},{'key':['n'],'revision':0}],
         'operations':[{'op':'put','key':['a'],'value':null},{'op':'increment','key':['n']},
           {'op':'append','key':['l'],'values':[1,2]},{'op':'shift','key':['l']},
           {'op':'get','key':['a']},{'op':'get','key':['z']}]}""")));
    assertThat(reply.fetch("results").toJson())
        .isEqualTo(quoted("[{},{'value':1},{},{'value':1},{'value':null},{}]"));
    assertThat(etag(server.get(A)))
        .isEqualTo(etag(server.get("/v1/tree/l")))
        .isEqualTo("\"" + reply.fetch("revision") + "\"");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      412 | ],'conditions':[{'key':['a'],'exists':false}]
      409 | ,{'op':'put','key':['a','b'],'value':1}]
      400 | ],'condition':[{'key':['a'],'exists':false}]
      400 | ,{'op':'put','key':['a'],'value':1,'tll':'1s'}]
      400 | ,{'op':'put','key':'a','value':1}]
      400 | ,{'op':'delete','key':[]}]
      400 | ,{'op':'drop','key':['a']}]
      400 | ,7]
      """)
  void aTransactionThatFailsChangesNothing(int status, String rest) {
    store.put(Key.of("a"), Value.of(1));
    String body = "{'operations':[{'op':'put','key':['b'],'value':1}" + rest + "}";
    problem(status, server.send("POST", "/v1/txn", quoted(body)));
    assertThat(server.get("/v1/tree").body()).isEqualTo(quoted("{'a':1}"));
  }

  @Test
  void aRehearsalGivesTheReplyAndCommitsNothing() {
    String body = quoted("{'operations':[{'op':'increment','key':['a']},{'op':'keys','key':[]}]}");
    assertThat(json(server.send("POST", "/v1/txn?rehearse", body)).fetch("results").toJson())
        .isEqualTo(quoted("[{'value':1},{'value':['a']}]"));
    problem(404, server.get(A));
  }

  @Test
  void aLongValueIsStreamedWithItsTag() {
    String list = Value.list(IntStream.range(0, 20_000).mapToObj(Value::of).toList()).toJson();
    String tag = etag(server.send("PUT", A, list));
    HttpResponse<String> read = server.get(A);
    assertThat(read.headers().firstValue("Transfer-Encoding")).hasValue("chunked");
    assertThat(read.body()).isEqualTo(list);
    assertThat(etag(read)).isEqualTo(tag);
    assertThat(server.send("POST", "/v1/query", quoted("['a']")).body()).hasLineCount(20_000);
    assertThat(
            server
                .send("POST", "/v1/txn", quoted("{'operations':[{'op':'get','key':['a']}]}"))
                .body())
        .contains(list);
  }

  @Test
  void limitsAreExactAndNamed() {
    assertThat(status("PUT", "/v1/tree/" + "%C3%A9".repeat(2048), "1")).isEqualTo(201);
    assertThat(problem(413, server.send("PUT", "/v1/tree/" + "n".repeat(4097), "1")))
        .contains("4 KiB");
    assertThat(status("PUT", "/v1/tree" + "/d".repeat(256), "1")).isEqualTo(201);
    assertThat(problem(413, server.send("PUT", "/v1/tree" + "/e".repeat(256), "[1]")))
        .contains("256");
    assertThat(problem(413, server.send("PUT", A, "[".repeat(100_000)))).contains("256");
    assertThat(status("PUT", A, "9".repeat(1000))).isEqualTo(201);
    assertThat(problem(413, server.send("PUT", A, "9".repeat(1001)))).contains("1,000 digits");
  }

  @Test
  void noRouteGoesOnAsThoughAConditionHeld() {
    String tag = etag(server.send("PUT", "/v1/tree/a", "1"));
    String put = quoted("{'operations':[{'op':'put','key':['a'],'value':2}]}");

    problem(400, server.send("POST", "/v1/txn", put, "If-Match", "\"999\""));
    problem(400, server.send("POST", "/v1/query", quoted("['a','=','2']"), "If-None-Match", "*"));
    problem(400, server.get("/v1/tree?keys", "If-Match", tag));
    problem(412, server.get("/v1/tree/a?stat", "If-Match", "\"999999\""));
    assertThat(etag(server.get("/v1/tree/a?stat", "If-Match", tag))).isEqualTo(tag);
    assertThat(server.get("/v1/tree?keys", "If-None-Match", tag).statusCode()).isEqualTo(200);
  }

  @Test
  void aWriteOnConditionOfSeveralRevisionsKeepsTheDeadline() {
    String tag = etag(server.send("PUT", A + "?ttl=1h", "1"));
    Value deadline = json(server.get(A + "?stat")).fetch("expires");

    assertThat(status("PUT", A, "2", "If-Match", "\"999999999\", " + tag)).isEqualTo(204);
    assertThat(status("PUT", A, "3", "If-None-Match", tag)).isEqualTo(204);
    assertThat(json(server.get(A + "?stat")).fetch("expires")).isEqualTo(deadline);
  }
}
