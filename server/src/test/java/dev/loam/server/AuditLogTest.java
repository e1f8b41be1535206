package dev.loam.server;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.server.audit.AuditedBackend;
import dev.loam.server.http.Request;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class AuditLogTest {
  private static final String VALUE = "s3cret";
  private static final Key MINE = Key.of("mine");

  private Path file;
  private Path store;
  private TestServer server;
  private String token;
  private int linesRead;

  @BeforeAll
  void start(@TempDir Path directory) {
    file = directory.resolve("audit.jsonl");
    store = directory.resolve("store");
    server =
        TestServer.start(
            store,
            "--audit-log",
            file.toString(),
            "--apocrypha=0",
            "--speedy=0",
            "--humus=0",
            "--scalaris=0");
    String made = server.send("POST", "/v1/tokens", "{\"key\":[\"mine\"],\"name\":\"ci\"}").body();
    token = Value.parse(made).fetch("token").asString();
  }

  @BeforeEach
  void skipEarlierLines() throws IOException {
    newLines();
  }

  @AfterEach
  void noValueAndNoSecretIsLogged() throws IOException {
    assertThat(Files.readString(file)).doesNotContain(VALUE, token, TestServer.TOKEN);
  }

  @AfterAll
  void stop() throws IOException {
    server.close();
  }

  private List<Value> newLines() throws IOException {
    List<Value> lines =
        Files.readAllLines(file).stream().skip(linesRead).map(Value::parse).toList();
    linesRead += lines.size();
    return lines;
  }

  private List<String> summaries() throws IOException {
    return newLines().stream()
        .map(
            line ->
                Stream.of("listener", "token", "operation", "key", "outcome")
                    .map(name -> line.fetch(name).toJson().replace("\"", ""))
                    .collect(joining(" ")))
        .toList();
  }

  private int send(String method, String path, String body, String... headers) {
    List<String> all = new ArrayList<>(List.of(headers));
    all.addAll(List.of("Authorization", "Bearer " + token));
    String json = ServerFixture.quoted(body).replace("$", VALUE);
    return server.send(method, path, json, all.toArray(new String[0])).statusCode();
  }

  @Test
  void aLineSaysWhoWroteWhatAndTheKeyStaysText() throws IOException {
    String name = "a\n{\"forged\":1}\u001b[2J";
    Instant before = Instant.now().minusMillis(1);
    send("PUT", "/v1/tree/mine/" + Request.encode(name), "'$'");

    assertThat(newLines())
        .singleElement()
        .satisfies(
            line -> {
              assertThat(line.asMap())
                  .containsOnlyKeys(
                      "time",
                      "token",
                      "token_id",
                      "address",
                      "listener",
                      "operation",
                      "key",
                      "outcome");
              assertThat(line.fetch("key")).isEqualTo(MINE.child(name).toValue());
              assertThat(line.fetch("token_id").asString()).isEqualTo(Token.of(token).id());
              assertThat(line.fetch("address").asString()).matches("127\\.0\\.0\\.1:[0-9]+");
              assertThat(Instant.parse(line.fetch("time").asString()))
                  .isBetween(before, Instant.now());
            });
    assertThat(Files.readString(file)).doesNotContain("\u001b");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
  }

  @Test
  void eachWriteOverHttpHasALineAndNothingElseHas() throws IOException {
    send(
        "POST",
        "/v1/txn",
        "{'operations':[{'op':'put','key':['mine','a'],'value':'$'},{'op':'get','key':['mine']},{'op':'append','key':['mine','l'],'value':'$'}]}");
    send("POST", "/v1/query", "['mine','q','=','$']");
    send("POST", "/v1/tree/mine/n?incr", "", "Idempotency-Key", "k");
    send("PUT", "/v1/tree/mine/r?reference", "['mine','$']");
    send("POST", "/v1/topics/mine/t", "'$'");
    send("POST", "/v1/locks/mine/lock", "{'id':'w','holder':'$'}");
    send("POST", "/v1/locks/mine/lock?finish", "{'id':'w','ending':'failed','output':'$'}");
    send("POST", "/v1/locks/mine/held", "{'verb':'hold','value':'$'}");
    assertThat(send("GET", "/v1/tree/mine/a", "")).isEqualTo(200);
    assertThat(send("PUT", "/v1/tree/mine/a", "1", "If-None-Match", "*", "Idempotency-Key", "j"))
        .isEqualTo(412);
    assertThat(send("POST", "/v1/txn?rehearse", "{'operations':[{'op':'delete','key':['mine']}]}"))
        .isEqualTo(200);

    assertThat(summaries())
        .containsExactly(
            "http ci put [mine,a] ok",
            "http ci push [mine,l] ok",
            "http ci assign [mine,q] ok",
            "http ci increment [mine,n] ok",
            "http ci put_reference [mine,r] ok",
            "http ci publish [mine,t] ok",
            "http ci lease_begin [mine,lock] ok",
            "http ci lease_finish [mine,lock] ok",
            "http ci lease_begin [mine,held] ok");
  }

  @Test
  void aMoveNamesBothOfItsEnds() throws IOException {
    send("PUT", "/v1/tree/mine/from", "'$'");
    send("POST", "/v1/query", "['mine','from','--move','mine','to']");
    assertThat(newLines().get(1).fetch("target")).isEqualTo(MINE.child("to").toValue());
  }

  @Test
  void eachRefusalOverHttpHasOneLine() throws IOException {
    send("PUT", "/v1/tree/theirs", "'$'");
    send("GET", "/v1/tree/theirs", "");
    send("GET", "/v1/watch/theirs", "");
    send("POST", "/v1/query", "['theirs','=','$']", "Idempotency-Key", "q");
    send("GET", "/metrics", "");
    send("PUT", "/v1/tree?key=mine", "1", "Origin", "https://other.example");
    server.get("/v1/tree/a?where=" + VALUE, "Authorization", "Bearer " + VALUE);
    server.get("/" + VALUE, "Authorization", "none");

    assertThat(summaries())
        .containsExactly(
            "http ci PUT /v1/tree [theirs] denied",
            "http ci GET /v1/tree [theirs] denied",
            "http ci GET /v1/watch [theirs] denied",
            "http ci assign [theirs] denied",
            "http ci GET /metrics null denied",
            "http null PUT /v1/tree [mine] denied",
            "http null GET /v1/tree [a] denied",
            "http null request null denied");
  }

  @Test
  void theBinaryProtocolIsLogged() throws IOException {
    Key theirs = Key.of("theirs");
    try (Store remote = Loam.connect(server.uri(), token)) {
      remote.put(MINE.child("w"), Value.of(VALUE));
      remote.transaction(
          tx -> {
            tx.delete(MINE.child("w"));
            return 0;
          });
      for (ThrowingCallable denied :
          List.<ThrowingCallable>of(
              () -> remote.put(theirs, Value.of(VALUE)),
              () -> remote.get(theirs),
              () -> remote.transaction(tx -> tx.get(theirs)),
              () -> remote.watch(theirs),
              remote::compact)) {
        assertThatThrownBy(denied).hasMessageContaining("limited");
      }
    }

    assertThat(summaries())
        .containsExactly(
            "http ci put [mine,w] ok",
            "http ci delete [mine,w] ok",
            "http ci put [theirs] denied",
            "http ci get [theirs] denied",
            "http ci get [theirs] denied",
            "http ci watch [theirs] denied",
            "http ci compact [] denied");
  }

  @Test
  void writesThatShareAFrameHaveALineEach() throws IOException {
    try (Store remote = Loam.connect(server.uri(), token)) {
      IntStream.range(0, 200)
          .mapToObj(
              i ->
                  remote.putAsync(Key.of(i % 4 == 0 ? "theirs" : "mine", "k" + i), Value.of(VALUE)))
          .toList()
          .forEach(put -> put.handle((result, failure) -> 0).join());
    }

    assertThat(summaries())
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, 200)
                .mapToObj(
                    i ->
                        i % 4 == 0
                            ? "http ci put [theirs,k" + i + "] denied"
                            : "http ci put [mine,k" + i + "] ok")
                .toList());
  }

  @Test
  void theBorrowedProtocolsAreLogged() throws IOException {
    try (ApocryphaClient client = new ApocryphaClient(server.address("apocrypha"))) {
      client.ask("a", "=", VALUE);
      client.ask("a");
    }
    TestServer.send(
        "POST",
        server.uri("speedy").resolve("/kv/"),
        "{\"key\":\"k\",\"value\":\"" + VALUE + "\"}");
    TestServer.send("POST", server.uri("humus").resolve("/h"), "{\"v\":\"" + VALUE + "\"}");
    String call =
        "{'jsonrpc':'2.0','id':1,'method':'write','params':['k',{'type':'as_is','value':'"
            + VALUE
            + "'}]}";
    TestServer.send(
        "POST", server.uri("scalaris").resolve("/api/tx.yaws"), ServerFixture.quoted(call));

    assertThat(summaries())
        .containsExactly(
            "apocrypha null assign [apocrypha,a] ok",
            "speedy null put [kv,k] ok",
            "humus null humus_add [humus,h] ok",
            "scalaris null scalaris_single [scalaris,k] ok");
  }

  @Test
  void aDiskThatTakesNoLinesStopsWritesAndShows(@TempDir Path directory) throws IOException {
    Path link = Files.createSymbolicLink(directory.resolve("audit"), Path.of("/dev/full"));
    try (TestServer full = TestServer.start(directory.resolve("s"), "--audit-log=" + link)) {
      assertThat(full.send("PUT", "/v1/tree/first", "1").statusCode()).isEqualTo(201);
      assertThat(ServerFixture.problem(503, full.send("PUT", "/v1/tree/second", "1")))
          .contains("audit log");
      assertThat(full.get("/v1/tree").body()).isEqualTo("{\"first\":1}");
      assertThat(full.get("/healthz?write").statusCode()).isEqualTo(503);
      assertThat(full.get("/metrics").body()).contains("loam_audit_log_failing 1");

      Files.delete(link);
      full.reload();
      assertThat(full.send("PUT", "/v1/tree/third", "1").statusCode()).isEqualTo(201);
      assertThat(Files.readAllLines(link))
          .map(line -> Value.parse(line).fetch("key").toJson())
          .containsExactly("[\"first\"]", "[\"third\"]");
    }
  }

  @Test
  void aTornLastLineStaysApartFromTheNext(@TempDir Path directory) throws IOException {
    Path torn = Files.writeString(directory.resolve("audit"), "{\"addr");
    try (TestServer next = TestServer.start(directory.resolve("s"), "--audit-log=" + torn)) {
      next.send("PUT", "/v1/tree/a", "1");
    }
    assertThat(Value.parse(Files.readAllLines(torn).get(1)).fetch("token").asString())
        .isEqualTo("server");
  }

  @Test
  void aFileThatCannotBeOpenedStopsTheStart(@TempDir Path directory) {
    assertThatThrownBy(() -> TestServer.start(directory.resolve("s"), "--audit-log=" + directory))
        .hasMessageContaining("cannot open the audit log");
    assertThat(directory.resolve("s")).doesNotExist();
  }

  /** A method that it inherited would answer in place of the store. */
  @Test
  void theAuditedBackendPassesEveryMethodOn() throws NoSuchMethodException {
    for (Method method : Backend.class.getMethods()) {
      assertThat(
              AuditedBackend.class
                  .getMethod(method.getName(), method.getParameterTypes())
                  .getDeclaringClass())
          .as(method.getName())
          .isEqualTo(AuditedBackend.class);
    }
  }
}
