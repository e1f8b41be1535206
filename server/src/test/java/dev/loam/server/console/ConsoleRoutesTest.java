package dev.loam.server.console;

import static dev.loam.internal.webhooks.Receiver.eventually;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.server.TestServer;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConsoleRoutesTest {
  private static final String TABLE =
      "{\"key\":[\"KEY\"],\"where\":[],\"fields\":[],\"sort\":\"\",\"reverse\":false,\"cursor\":\"\"}";

  @AutoClose private TestServer server;

  @BeforeEach
  void start(@TempDir Path store) {
    server = TestServer.start(store);
  }

  @Test
  void theFilesNeedNoTokenAndTheDataDoes() {
    HttpResponse<String> page = TestServer.send("GET", server.uri().resolve("/"), "");
    assertThat(page.body()).contains("<title>Loam</title>");
    assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
        .contains("default-src 'none'", "trusted-types 'none'")
        .doesNotContain("unsafe");
    assertThat(server.get("/console/..%2Fopenapi%2Fbase.json").statusCode()).isEqualTo(404);
    assertThat(server.get("/console/absent.js").statusCode()).isEqualTo(404);
    assertThat(TestServer.send("POST", server.uri().resolve("/console/api/node"), "{\"key\":[]}"))
        .extracting(HttpResponse::statusCode)
        .isEqualTo(401);
  }

  @Test
  void pagesAndSearchesMissNothingAndRepeatNothing() {
    List<String> names = IntStream.range(100, 220).mapToObj(i -> "n" + i).toList();
    String member = "\"%s\":{\"a\":[{\"b\":\"a NEEDLE\"}],\"needles\":1,\"z\":0}";
    put("wide", names.stream().map(member::formatted).collect(joining(",", "{", "}")));

    List<String> paged = new ArrayList<>();
    for (Value from = Value.of(""); !from.equals(Value.NULL); ) {
      Value page = call("page", "{\"key\":[\"wide\"],\"from\":" + from.toJson() + "}");
      List<Value> members = page.fetch("members").asList();
      assertThat(members).hasSizeLessThanOrEqualTo(TreeBrowser.PAGE_MEMBERS);
      members.forEach(each -> paged.add(each.fetch("name").asString()));
      from = page.fetch("next");
    }
    assertThat(paged).isEqualTo(names);

    assertThat(search("Needle")).hasSize(2 * names.size()).doesNotHaveDuplicates();
  }

  @Test
  void aSearchGoesOnInsideItemsAndTheirLists() {
    String item = "{\"tags\":[" + "\"hay\",\"pin\",".repeat(35) + "0]}";
    put("log", "[" + String.join(",", Collections.nCopies(4, item)) + "]");
    assertThat(search("pin"))
        .hasSize(4 * 35)
        .doesNotHaveDuplicates()
        .endsWith(Key.of("log", "3", "tags", "69").toValue());
  }

  @Test
  void aListIsPagedByIndexFromEitherEnd() {
    put("list", IntStream.range(0, 120).boxed().toList().toString());
    Map<String, String> firstItems =
        Map.of("from\":\"", "0", "from\":\"-3", "117", "before\":\"70", "20", "before\":\"x", "70");
    firstItems.forEach(
        (place, first) -> {
          Value page = call("page", "{\"key\":[\"list\"],\"" + place + "\"}");
          assertThat(page.fetch("members").asList().get(0).fetch("preview").asString())
              .isEqualTo(first);
        });
  }

  @Test
  void aTableGuessesItsColumnsAndCutsItsCells() {
    put("mixed", "{\"a\":{\"x.y\":1.10,\"\":0},\"b\":\"" + "z".repeat(999) + "\"}");
    Value table = call("table", TABLE.replace("KEY", "mixed"));
    assertThat(table.fetch("columns")).isEqualTo(Value.list(Value.of("."), Value.of("x\\.y")));
    List<Value> rows = table.fetch("rows").asList();
    assertThat(rows.get(0).fetch("cells").asList().get(1).fetch("json").asString())
        .isEqualTo("1.10");
    assertThat(rows.get(1).fetch("cells").toJson())
        .hasSizeLessThan(250)
        .endsWith("…\",\"type\":\"string\"},null]");
  }

  @Test
  void thePageBeforeANameEndsJustBeforeIt() {
    Random random = new Random(20);
    TreeSet<String> names = new TreeSet<>();
    while (names.size() < 400) {
      // Few letters make many names that are the start of another.
      String name = "";
      for (int length = 1 + random.nextInt(6); length > 0; length--) {
        name += "\0ab€".charAt(random.nextInt(4));
      }
      names.add(name);
    }
    put("wide", Value.object(names.stream().collect(toMap(name -> name, Value::of))).toJson());
    for (String name : names) {
      List<String> earlier = List.copyOf(names.headSet(name));
      int start = earlier.size() - TreeBrowser.PAGE_MEMBERS;
      Value page = call("page", "{\"key\":[\"wide\"],\"before\":" + Value.of(name).toJson() + "}");
      assertThat(page.fetch("from").asString()).isEqualTo(start <= 0 ? "" : earlier.get(start));
    }
  }

  @Test
  void nothingRenewsAnIdleNode() {
    put("visit?idle=1h", "{\"page\":\"home\"}");
    Instant deadline = expires("visit");
    eventually(() -> Instant.now().plusSeconds(3600).isAfter(deadline.plusMillis(2)));
    call("page", "{\"key\":[\"visit\"],\"from\":\"\"}");
    call("node", "{\"key\":[\"visit\",\"page\"]}");
    call("table", TABLE.replace("KEY", "visit"));
    call("search", "{\"key\":[\"visit\"],\"text\":\"home\",\"after\":[\"visit\"]}");
    assertThat(call("query", "[\"visit\",\"page\"]").fetch("text").asString()).isEqualTo("home\n");

    // Renewals are stored in batches, so wait for a later one to arrive.
    put("control?idle=1h", "1");
    Instant before = expires("control");
    eventually(
        () ->
            server.get("/v1/tree/control").statusCode() == 200
                && expires("control").isAfter(before));
    assertThat(expires("visit")).isEqualTo(deadline);
  }

  @Test
  void savingKeepsLifetimesAndRefusesAStaleRevision() {
    put("cart/item?ttl=1h", "1");
    Instant deadline = expires("cart/item");
    Value revision = call("node", "{\"key\":[\"cart\"]}").fetch("revision");
    String edit = "{\"key\":[\"cart\"],\"revision\":" + revision + ",\"value\":{\"item\":1.10}}";
    assertThat(server.send("POST", "/console/api/save", edit).statusCode()).isEqualTo(200);
    assertThat(server.get("/v1/tree/cart").body()).isEqualTo("{\"item\":1.10}");
    assertThat(expires("cart/item")).isEqualTo(deadline);
    assertThat(server.send("POST", "/console/api/save", edit).statusCode()).isEqualTo(412);
  }

  @Test
  void aLargeValueIsCutBetweenCharacters() {
    put("large", "\"" + "€".repeat(TreeBrowser.TEXT_BYTES) + "\"");
    for (Value cut : List.of(call("node", "{\"key\":[\"large\"]}"), call("query", "[\"large\"]"))) {
      assertThat(cut.fetch("whole").asBoolean()).isFalse();
      assertThat(cut.fetch("text").asString()).matches("\"?€+");
    }
  }

  @Test
  void aPastedLoamIsACommandUnlessItCanOnlyBeAName() {
    assertThat(call("words", "{\"line\":\"loam a = 'b c'\"}").toJson())
        .isEqualTo("{\"commandLength\":1,\"words\":[\"loam\",\"a\",\"=\",\"b c\"]}");
    assertThat(call("words", "{\"line\":\"loam = 1\"}").fetch("commandLength").asLong()).isZero();
    put("loam", "{}");
    assertThat(call("words", "{\"line\":\"loam a\"}").fetch("commandLength").asLong()).isZero();
  }

  @Test
  void aDownloadHasEveryMatchAndNoFormula() {
    put("sheet", "[" + "{\"x\":\"=1+\\\"a\\\"\"},".repeat(99) + "{\"x\":-1.10},{}]");
    String find = TABLE.replace("KEY", "sheet").replace("\"fields\":[]", "\"fields\":[\"x\"]");
    assertThat(server.send("POST", "/console/api/csv", find).body().lines())
        .hasSize(102)
        .startsWith("\":name\",\"x\"", "\"0\",\"'=1+\"\"a\"\"\"")
        .endsWith("\"99\",\"-1.10\"", "\"100\",\"\"");
  }

  @Test
  void aDownloadOfNoNamedColumnsHasAllThatAnyMatchHas() {
    put("sheet", "[" + "{\"a\":1},".repeat(99) + "{\"=b.c\":2,\":name\":3},4]");
    assertThat(server.send("POST", "/console/api/csv", TABLE.replace("KEY", "sheet")).body())
        .startsWith("\":name\",\".\",\"'=b.c\",\"\\:name\",\"a\"\n\"0\",\"\",\"\",\"\",\"1\"\n")
        .endsWith("\"99\",\"\",\"2\",\"3\",\"\"\n\"100\",\"4\",\"\",\"\",\"\"\n");
  }

  @Test
  void aCommitsDifferenceNamesOnlyWhatHasChanged() {
    put("doc", "{\"gone\":1,\"list\":[1,2,3],\"same\":{\"a\":1}}");
    server.send("PUT", "/v1/tree/doc", "{\"list\":[1,2.0],\"new\":[],\"same\":{\"a\":1}}");
    assertThat(lastDifference("doc"))
        .containsExactly(
            "doc.gone: 1 > -", "doc.list.1: 2 > 2.0", "doc.list.2: 3 > -", "doc.new: - > []");
    server.send("POST", "/v1/tree/doc/list?shift", "");
    assertThat(lastDifference("doc")).containsExactly("doc.list: 1 > -");
    server.send("PUT", "/v1/tree/doc/list", Collections.nCopies(999, 0).toString());
    assertThat(lastDifference("doc")).hasSize(Difference.MOST_ENTRIES);
  }

  @Test
  void theItemsAfterOneThatCameOrWentAreNoDifference() {
    put("row", "[0,1,2,3,4,5,[6,7,8]]");
    server.send("DELETE", "/v1/tree/row/1", "");
    assertThat(lastDifference("row")).containsExactly("row.1: 1 > -");
    server.send("PUT", "/v1/tree/row", "[9,0,2,3,4,5,[6,7,8]]");
    assertThat(lastDifference("row")).containsExactly("row.0: - > 9");
    server.send("DELETE", "/v1/tree/row/6/0", "");
    assertThat(lastDifference("row")).containsExactly("row.6.0: 6 > -");
    String delete = "{\"op\":\"delete\",\"key\":[\"row\",\"2\"]}";
    server.send("POST", "/v1/txn", "{\"operations\":[%1$s,%1$s]}".formatted(delete));
    assertThat(lastDifference("row")).containsExactly("row.2: 2 > -", "row.3: 3 > -");
    server.send("PUT", "/v1/tree/row", "[4,5,[7,1],2]");
    assertThat(lastDifference("row"))
        .containsExactly("row.0: 9 > -", "row.1: 0 > -", "row.2.1: 8 > 1", "row.3: - > 2");
    server.send("POST", "/v1/tree/row?expire=1h", "");
    assertThat(lastDifference("row")).containsExactly("row: lifetime sticky > lifetime ttl 1h");
  }

  @Test
  void aRevertsPreviewLeavesOutWhatItWouldSpare() {
    server.send("PUT", "/v1/tree/site/cache?policy", "{\"history\":false}");
    put("site/cache", "1");
    put("site/port", "80");
    Value before = call("node", "{\"key\":[\"site\"]}").fetch("revision");
    server.send("PUT", "/v1/tree/site/port", "81");
    server.send("POST", "/v1/locks/site/setup", "{\"verb\":\"once\",\"id\":\"r1\"}");
    String asked = "{\"key\":[\"site\"],\"to\":\"" + before + "\"}";
    assertThat(call("revert-preview", asked).toJson())
        .contains("port", "\"keepsAll\":false")
        .doesNotContain("setup", "cache");
    String ofStep = asked.replace("]", ",\"setup\"]");
    assertThat(server.send("POST", "/console/api/revert-preview", ofStep).body())
        .contains("never rewound");
  }

  @Test
  void aLimitedTokenSeesNoPastBeyondItsSubtreeOrItsCreation() {
    put("team/plan", "\"old secret\"");
    server.send("PUT", "/v1/tree/team/plan", "\"open\"");
    Value written = call("node", "{\"key\":[\"team\"]}").fetch("revision");
    Value token = Value.parse(server.send("POST", "/v1/tokens", "{\"key\":[\"team\"]}").body());
    String bearer = "Bearer " + token.fetch("token").asString();
    Map<String, String> asked =
        Map.of(
            "commit", "\"revision\":" + written,
            "node", "\"at\":\"" + (written.asLong() - 1) + "\"",
            "revert-preview", "\"to\":\"" + (written.asLong() - 1) + "\"");
    asked.forEach(
        (route, point) -> {
          String path = "/console/api/" + route;
          String own = "{\"key\":[\"team\"]," + point + "}";
          assertThat(server.send("POST", path, own).body()).contains("old secret");
          assertThat(server.send("POST", path, own, "Authorization", bearer).statusCode())
              .isEqualTo(400);
          assertThat(
                  server
                      .send("POST", path, own.replace("team", "x"), "Authorization", bearer)
                      .statusCode())
              .isEqualTo(403);
        });
  }

  private List<String> lastDifference(String name) {
    String key = "{\"key\":[\"" + name + "\"]";
    Value revision = call("history", key + "}").fetch("commits").asList().get(0).fetch("revision");
    Function<Value, String> side = json -> json.equals(Value.NULL) ? "-" : json.asString();
    return call("commit", key + ",\"revision\":" + revision + "}")
        .fetch("entries")
        .asList()
        .stream()
        .map(
            entry ->
                "%s: %s > %s"
                    .formatted(
                        entry.fetch("key").asList().stream()
                            .map(Value::asString)
                            .collect(joining(".")),
                        side.apply(entry.fetch("before")),
                        side.apply(entry.fetch("after"))))
        .toList();
  }

  private List<Value> search(String text) {
    List<Value> found = new ArrayList<>();
    for (Value after = Value.list(); !after.equals(Value.NULL); ) {
      Value stretch =
          call(
              "search",
              "{\"key\":[],\"text\":\"%s\",\"after\":%s}".formatted(text, after.toJson()));
      List<Value> hits = stretch.fetch("hits").asList();
      assertThat(hits).hasSizeLessThanOrEqualTo(Search.MOST_HITS);
      hits.forEach(hit -> found.add(hit.fetch("key")));
      after = stretch.fetch("next");
    }
    return found;
  }

  private Value call(String route, String body) {
    HttpResponse<String> response = server.send("POST", "/console/api/" + route, body);
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return Value.parse(response.body());
  }

  private void put(String path, String json) {
    assertThat(server.send("PUT", "/v1/tree/" + path, json).statusCode()).isEqualTo(201);
  }

  private Instant expires(String path) {
    Value stat = Value.parse(server.get("/v1/tree/" + path + "?stat").body());
    return Instant.parse(stat.fetch("expires").asString());
  }
}
