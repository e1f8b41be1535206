package dev.loam.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Value;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FindRoutesTest extends ServerFixture {
  private static final Key KEY = Key.of("p");
  private static final String P = "/v1/tree/p";

  @BeforeEach
  void stock() {
    server.send("DELETE", P + "?policy", "");
    store.put(KEY, Value.parse(quoted("{'a':{'k':'x','n':3},'b':{'k':'x','n':20},'c':{'k':'y'}}")));
  }

  @Test
  void aCursorLeadsToTheNextPage() {
    String find = P + "?find&where=k%3Dx&where=n%3E1&sort=n&reverse&limit=1&fields=n,:name";
    Value first = json(server.get(find));
    assertThat(first.fetch("members").toJson())
        .isEqualTo(quoted("[{'name':'b','value':{':name':'b','n':20}}]"));
    String next = first.fetch("next").asString();
    assertThat(server.get(find + "&cursor=" + next).body())
        .isEqualTo(quoted("{'members':[{'name':'a','value':{':name':'a','n':3}}],'next':null}"));
    assertThat(problem(400, server.get(P + "?find&sort=k&cursor=" + next))).contains("cursor");
  }

  @Test
  void matchesAreCountedExplainedAndDeleted() {
    assertThat(server.get(P + "?find&where=n&count").body()).isEqualTo("{\"count\":2}");
    assertThat(server.get(P + "?find&explain").body()).isEqualTo(quoted("{'explain':'scan'}"));
    assertThat(server.send("DELETE", P + "?find&where=n", "").body()).isEqualTo("{\"deleted\":2}");
    assertThat(store.keys(KEY)).containsExactly("c");
  }

  @Test
  void badInputIsRefusedAndChangesNothing() {
    assertThat(problem(400, server.get(P + "?find&where=%3Dx"))).contains("is no test");
    assertThat(problem(400, server.get(P + "?find&limit=-1"))).contains("whole number");
    assertThat(problem(400, server.send("DELETE", P + "?find&wher=n", ""))).contains("wher");
    problem(400, server.send("DELETE", "/v1/tree?find", ""));
    problem(409, server.get(P + "/a/n?find"));
    assertThat(store.keys(KEY)).hasSize(3);
  }

  @Test
  void aLongAnswerIsStreamedAndAnIndexIsReadyWithItsReply() {
    Map<String, Value> members = new HashMap<>();
    for (int i = 0; i < 10_000; i++) {
      members.put("m" + i, Value.of(i));
    }
    store.put(KEY, Value.object(members));
    assertThat(server.send("PUT", P + "?policy", "{\"unique\":[\".\"]}").statusCode())
        .isEqualTo(204);
    assertThat(server.get(P + "?find&sort=.&explain").body())
        .contains("index")
        .doesNotContain("built");
    assertThat(json(server.get(P + "?find&sort=.")).fetch("members").asList()).hasSize(10_000);

    HttpResponse<String> refused = server.send("PUT", P + "/new", "77");
    assertThat(problem(409, refused)).contains("m77");
    assertThat(Value.parse(refused.body()).fetch("kind").asString()).isEqualTo("duplicate");
  }

  @Test
  void aTransactionCanDependOnAFindsAnswer() {
    String find = "'where':['k=x'],'sort':'n','reverse':true,'limit':1";
    Value results =
        json(txn("'operations':[{'op':'find','key':['p'],%s},{'op':'tag','key':['p'],%<s}]", find))
            .fetch("results");
    assertThat(results.asList().get(0).toJson()).contains(quoted("'name':'b'"));
    String tag = results.asList().get(1).fetch("value").asString();
    String commit = "'conditions':[{'key':['p'],'find':{" + find + "},%s}]";

    store.put(KEY.child("a").child("n"), Value.of(4));
    json(txn(commit, "'tag':'" + tag + "'"));
    store.put(KEY.child("a").child("n"), Value.of(40));
    problem(412, txn(commit, "'tag':'" + tag + "'"));
    json(txn(commit, "'count':1"));
    problem(412, txn(commit, "'count':0"));
  }

  private HttpResponse<String> txn(String members, String part) {
    return server.send("POST", "/v1/txn", quoted("{" + members.formatted(part) + "}"));
  }
}
