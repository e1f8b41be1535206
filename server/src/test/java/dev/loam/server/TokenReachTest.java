package dev.loam.server;

import static dev.loam.internal.client.BackedStore.backendOf;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.loam.Find;
import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.LoamException;
import dev.loam.StepOptions;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.Watch;
import dev.loam.When;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.machine.Access;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What each kind of caller reaches, over HTTP and the binary protocol, and what the audit log then
 * holds. The subtree is {@code org/mine}. Whatever lies outside it, or was gone before the tokens
 * were made, holds the word {@link #HIDDEN}.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TokenReachTest {
  private static final String HIDDEN = "unlisted";
  private static final String VALUE = "s3cret";
  private static final String ORIGIN = "https://app.example";
  private static final Key ORG = Key.of("org");
  private static final Key MINE = ORG.child("mine");
  private static final Key THEIRS = ORG.child("theirs");

  private enum Kind {
    FULL,
    READ_ONLY,
    SUBTREE,
    METRICS_ONLY,
    EXPIRED,
    NONE,
    TICKET
  }

  private static final Set<Kind> READERS = EnumSet.of(Kind.FULL, Kind.READ_ONLY, Kind.SUBTREE);
  private static final Set<Kind> WRITERS = EnumSet.of(Kind.FULL, Kind.SUBTREE);
  private static final Set<Kind> WHOLE_TREE = EnumSet.of(Kind.FULL, Kind.READ_ONLY);
  private static final Set<Kind> OWNER = EnumSet.of(Kind.FULL);

  /**
   * One request, in which % stands for a member of {@code org}, and REVISION for one before the
   * last change of that member's {@code note}. It is tried on the subtree and on its sibling.
   *
   * @param allowed who may make it on the subtree
   * @param logged the key of the write's line in the audit log, beneath the member; null for a read
   * @param http the method, the target and any body
   */
  private record Row(
      Set<Kind> allowed,
      @Nullable String logged,
      String http,
      BiFunction<Store, Function<String, String>, Object> wire) {
    Row(Set<Kind> allowed, @Nullable String logged, String http, String words) {
      this(allowed, logged, http, (store, fill) -> store.query(fill.apply(words).split(" ", -1)));
    }

    @Override
    public String toString() {
      return http;
    }
  }

  private static Key key(Function<String, String> fill, String... names) {
    return ORG.child(fill.apply("%")).resolve(Key.of(names));
  }

  static Stream<Row> rows() {
    return Stream.of(
        new Row(READERS, null, "GET /v1/tree/org/%/users?find&sort=age", "org % users --find"),
        new Row(READERS, null, "GET /v1/tree/org/%?find&count", "org % --find --count"),
        new Row(READERS, null, "GET /v1/tree/org/%?find&explain", "org % --find --explain"),
        new Row(READERS, null, "GET /v1/tree/org/%?policy", "org % --policy"),
        new Row(WHOLE_TREE, null, "GET /v1/tree/org?find&prefix=%", "org --find --prefix %"),
        new Row(
            WHOLE_TREE,
            null,
            "POST /v1/txn {'conditions':[{'key':['org'],'find':{'prefix':'%'},'count':2}],'operations':[{'op':'tag','key':['org']}]}",
            (store, fill) -> store.transaction(tx -> tx.count(Find.in(ORG)))),
        new Row(READERS, null, "GET /v1/tree/org/%?history", "org % --history"),
        new Row(WHOLE_TREE, null, "GET /v1/tree/org?history&limit=3", "org --history --limit 3"),
        new Row(READERS, null, "GET /v1/tree/org/%?at=REVISION", "--at REVISION org %"),
        new Row(
            READERS,
            null,
            "GET /v1/tree/org/%?at=REVISION&find",
            (store, fill) ->
                store.at(When.parse(fill.apply("REVISION"))).find(Find.in(key(fill))).members()),
        new Row(WHOLE_TREE, null, "GET /v1/tree/org?at=REVISION", "--at REVISION org --export"),
        new Row(READERS, null, "GET /v1/status/org/%", (store, fill) -> store.status(key(fill))),
        new Row(WHOLE_TREE, null, "GET /v1/status", (store, fill) -> store.status(Key.root())),
        new Row(
            READERS,
            null,
            "GET /v1/runs/org/%/step",
            (store, fill) -> store.runs(key(fill, "step"))),
        new Row(
            READERS,
            null,
            "GET /v1/queues/org/%/queue?failures",
            (store, fill) -> store.failures(key(fill, "queue"))),
        // The failures of a list lie beside it, and so outside a subtree that is that list.
        new Row(
            WHOLE_TREE,
            null,
            "GET /v1/queues/org/%?failures",
            (store, fill) -> store.failures(key(fill))),
        new Row(
            WRITERS,
            "users",
            "DELETE /v1/tree/org/%/users?find&where=age=1",
            "-r org % users --find --where age=1 --delete"),
        new Row(
            WRITERS,
            "users",
            "PUT /v1/tree/org/%/users?policy {'unique':['age']}",
            "org % users --policy {\"unique\":[\"age\"]}"),
        new Row(
            OWNER,
            "users",
            "PUT /v1/tree/org/%/users?policy {'history':'1d'}",
            "org % users --policy {\"history\":\"1d\"}"),
        new Row(
            WRITERS,
            "note",
            "POST /v1/tree/org/%/note?revert=REVISION",
            "org % note --revert REVISION"),
        new Row(WRITERS, "note", "POST /v1/tree/org/%/note?undo", "-r org % note --undo"),
        new Row(
            WRITERS,
            "note",
            "POST /v1/tree/org/%/note?move ['org','%','moved']",
            "org % note --move org % moved"),
        new Row(
            WRITERS,
            "note",
            "POST /v1/tree/org/%/note?copy ['org','%','copied']",
            "org % note --copy org % copied"),
        new Row(
            OWNER,
            "note",
            "POST /v1/tree/org/%/note?move ['org','theirs','moved']",
            "org % note --move org theirs moved"),
        new Row(
            OWNER,
            "note",
            "POST /v1/txn {'operations':[{'op':'copy','key':['org','%','note'],'target':['org','theirs','copied']}]}",
            "org % note --copy org theirs copied"),
        new Row(
            WRITERS,
            "note",
            "POST /v1/tree/org/%/note?copy ['org','mine','taken']",
            "org % note --copy org mine taken"),
        new Row(WRITERS, "list", "POST /v1/tree/org/%/list?trim=1", "org % list --trim 1"),
        new Row(WRITERS, "list", "POST /v1/tree/org/%/list?shift", "org % list --shift"),
        new Row(
            WRITERS,
            "list",
            "POST /v1/queues/org/%/list?delay=1h '" + VALUE + "'",
            (store, fill) ->
                store.appendDelayed(key(fill, "list"), Duration.ofHours(1), Value.of(VALUE))),
        new Row(
            WRITERS,
            "queue",
            "POST /v1/queues/org/%/queue?retry",
            (store, fill) -> store.retryFailed(key(fill, "queue"))),
        new Row(
            WRITERS,
            "gone",
            "POST /v1/tree/org/%/gone?forget",
            (store, fill) -> {
              store.forget(key(fill, "gone"));
              return "";
            }),
        new Row(
            OWNER,
            "",
            "POST /v1/tokens {'key':['org','%']}",
            (store, fill) -> backendOf(store).execute(newToken(key(fill)))),
        new Row(
            OWNER,
            null,
            "GET /v1/tokens?key=org&key=%",
            (store, fill) -> backendOf(store).execute(new TokenCommands.ListTokens(key(fill)))));
  }

  private static TokenCommands.Create newToken(Key scope) {
    return new TokenCommands.Create(Token.of(Token.newSecret()), new Access(scope, false));
  }

  private final Map<Kind, String> secrets = new EnumMap<>(Kind.class);
  private TestServer server;
  private Store store;
  private Path auditFile;
  private int auditedBytes;
  private long revisionBeforeTokens;
  private long revisionBeforeNote;

  @BeforeAll
  void start(@TempDir Path directory) {
    auditFile = directory.resolve("audit");
    Path home = directory.resolve("store");
    server = TestServer.start(home, "--audit-log=" + auditFile, "--allow-origin=" + ORIGIN);
    store = Loam.open(home);
    store.query("org", "--policy", "{\"unique\":[\"email\"]}");
    store.put(ORG.child(HIDDEN), json("{'email':'taken'}"));
    revisionBeforeTokens = store.put(MINE.child("early"), Value.of(HIDDEN));
    store.delete(MINE.child("early"));
    for (String failed : List.of("mine.failed", "theirs.failed")) {
      store.append(ORG.child(failed), Value.of(HIDDEN));
    }

    secrets.put(Kind.EXPIRED, create("{'key':[],'ttl':'1ms'}"));
    secrets.put(Kind.FULL, create("{'key':[]}"));
    secrets.put(Kind.READ_ONLY, create("{'key':[],'read_only':true}"));
    secrets.put(Kind.SUBTREE, create("{'key':['org','mine']}"));
    secrets.put(Kind.METRICS_ONLY, create("{'metrics_only':true}"));
    await().until(() -> send(Kind.EXPIRED, "GET /v1/tree").statusCode() == 401);
  }

  @AfterAll
  void stop() throws IOException {
    store.close();
    server.close();
  }

  private static Value json(String singleQuoted) {
    return Value.parse(ServerFixture.quoted(singleQuoted));
  }

  private String create(String terms) {
    String made = server.send("POST", "/v1/tokens", ServerFixture.quoted(terms)).body();
    return Value.parse(made).fetch("token").asString();
  }

  /** Gives both members something for each row to read or change. */
  private void fillTree() {
    for (Key member : List.of(THEIRS, MINE)) {
      Value text = Value.of(member.equals(MINE) ? VALUE : HIDDEN);
      store.query("org", member.name(1), "users", "--policy", "{}");
      store.put(member, json("{'users':{'ada':{'age':1,'about':" + text.toJson() + "}}}"));
      store.append(member.child("list"), text, text);
      store.append(member.child("queue"), text);
      assertThatThrownBy(
              () ->
                  store.claim(
                      member.child("queue"),
                      StepOptions.DEFAULTS.withAttempts(1),
                      (item, run) -> {
                        throw new IOException(text.asString());
                      }))
          .isInstanceOf(IOException.class);
      store.once(member.child("step"), () -> text);
      revisionBeforeNote = store.put(member.child("note"), text);
    }
    store.transaction(
        tx -> {
          tx.put(THEIRS.child("note"), Value.of(HIDDEN + 2));
          tx.put(MINE.child("note"), Value.of(VALUE + 2));
        });
    // A ticket is good for a minute only.
    String ticket = server.send("POST", "/v1/tickets", "{\"url\":\"/v1/watch/org/mine\"}").body();
    secrets.put(Kind.TICKET, Value.parse(ticket).fetch("ticket").asString());
  }

  private HttpResponse<String> send(Kind kind, String request, String... headers) {
    String[] parts = ServerFixture.quoted(request).split(" ", 3);
    List<String> all = new ArrayList<>(List.of(headers));
    if (kind == Kind.TICKET) {
      parts[1] += (parts[1].contains("?") ? "&" : "?") + "ticket=" + secrets.get(kind);
    } else if (kind != Kind.NONE) {
      all.addAll(List.of("Authorization", "Bearer " + secrets.get(kind)));
    }
    URI uri = URI.create(server.uri() + parts[1]);
    return TestServer.send(
        parts[0], uri, parts.length > 2 ? parts[2] : "", all.toArray(new String[0]));
  }

  /** A reply's text, and the kind of its error. */
  private record Outcome(@Nullable String error, String text) {}

  private Outcome overHttp(Kind kind, String request) {
    HttpResponse<String> reply = send(kind, request, "Origin", ORIGIN);
    assertThat(reply.headers().firstValue("Access-Control-Allow-Origin")).hasValue(ORIGIN);
    boolean isOk = reply.statusCode() < 300;
    return new Outcome(
        isOk ? null : Value.parse(reply.body()).fetch("kind").asString(), reply.body());
  }

  private Outcome overWire(Kind kind, Function<Store, Object> call) {
    try (Store remote = Loam.connect(server.uri(), secrets.getOrDefault(kind, ""))) {
      return new Outcome(null, String.valueOf(call.apply(remote)));
    } catch (LoamException e) {
      return new Outcome(e.kind().name().toLowerCase(Locale.ROOT), String.valueOf(e.getMessage()));
    }
  }

  private List<Value> newAuditLines() throws IOException {
    String all = Files.readString(auditFile);
    String added = all.substring(auditedBytes);
    auditedBytes = all.length();
    assertThat(added).doesNotContain(VALUE, HIDDEN).doesNotContain(secrets.values());
    return added.lines().map(Value::parse).toList();
  }

  @ParameterizedTest
  @MethodSource("rows")
  void onlyThoseWhoAreAllowedGetThrough(Row row) throws IOException {
    fillTree();
    for (String member : List.of("mine", "theirs")) {
      Function<String, String> fill =
          text -> text.replace("%", member).replace("REVISION", "" + revisionBeforeNote);
      for (Kind kind : Kind.values()) {
        // On the sibling, only the subtree's token fares differently.
        if (member.equals("mine") || kind == Kind.SUBTREE) {
          boolean isAllowed = row.allowed.contains(kind) && member.equals("mine");
          check(row, kind, isAllowed, () -> overHttp(kind, fill.apply(row.http)));
          check(row, kind, isAllowed, () -> overWire(kind, as -> row.wire.apply(as, fill)));
        }
      }
    }
    for (Kind kind : List.of(Kind.FULL, Kind.NONE)) {
      String request = row.http.replace("%", "mine");
      HttpResponse<String> foreign = send(kind, request, "Origin", "https://other.example");
      assertThat(foreign.statusCode()).isEqualTo(403);
      assertThat(foreign.headers().firstValue("Access-Control-Allow-Origin")).isEmpty();
    }
  }

  private void check(Row row, Kind kind, boolean isAllowed, Supplier<Outcome> attempt)
      throws IOException {
    newAuditLines();
    Value before = store.fetch(Key.root());
    Outcome outcome = attempt.get();
    List<Value> lines = newAuditLines();
    String context = kind + " got " + outcome + ", and the audit log " + lines;

    assertThat(outcome.error).as(context).isEqualTo(isAllowed ? null : "denied");
    if (!isAllowed || kind == Kind.SUBTREE) {
      assertThat(outcome.text).as(context).doesNotContain(HIDDEN);
    }
    if (!isAllowed) {
      assertThat(store.fetch(Key.root())).as(context).isEqualTo(before);
      assertThat(lines).as(context).isNotEmpty();
      assertThat(lines)
          .as(context)
          .allMatch(line -> line.fetch("outcome").equals(json("'denied'")));
    } else if (row.logged == null) {
      assertThat(lines).as(context).isEmpty();
    } else {
      Key written = row.logged.isEmpty() ? MINE : MINE.child(row.logged);
      assertThat(lines).as(context).isNotEmpty();
      for (Value line : lines) {
        assertThat(line.fetch("outcome").asString()).as(context).isEqualTo("ok");
        assertThat(line.fetch("key")).as(context).isEqualTo(written.toValue());
        assertThat(line.fetch("token_id").asString())
            .isEqualTo(Token.of(requireNonNull(secrets.get(kind))).id());
      }
      fillTree();
    }
  }

  /** These are within the subtree, and must still not tell of what is hidden, or bring it back. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          duplicate | PUT /v1/tree/org/mine/email 'taken'         | org mine email = taken
          invalid   | GET /v1/tree/org/mine/early?at=EARLY        | --at EARLY org mine early
          invalid   | GET /v1/tree/org/mine?find&at=EARLY         | --at EARLY org mine --find
          invalid   | GET /v1/tree/org/mine?history&since=EARLY   | org mine --history --since EARLY
          invalid   | GET /v1/tree/org/mine?at=2000-01-01         | --at 2000-01-01 org mine
          invalid   | POST /v1/tree/org/mine/early?revert=EARLY   | org mine early --revert EARLY
          invalid   | POST /v1/tree/org/mine?revert=1h            | -r org mine --revert 1h
          """)
  void aSubtreesTokenLearnsNothingOfOthersOrOfEarlierTimes(
      String error, String http, String words) {
    String early = "" + revisionBeforeTokens;
    String[] query = words.replace("EARLY", early).split(" ", -1);
    fillTree();
    for (Outcome outcome :
        List.of(
            overHttp(Kind.SUBTREE, http.replace("EARLY", early)),
            overWire(Kind.SUBTREE, remote -> remote.query(query)))) {
      assertThat(outcome.error).as(outcome.text).isEqualTo(error);
      assertThat(outcome.text).doesNotContain(HIDDEN);
    }
  }

  @Test
  void noRunOfUndosReachesBackPastTheToken() throws InterruptedException {
    store.put(ORG.child("late").child("a"), Value.of(HIDDEN));
    store.put(ORG.child("late").child("a"), Value.of(1));
    try (Store remote = Loam.connect(server.uri(), create("{'key':['org','late']}"))) {
      Key key = ORG.child("late");
      remote.put(key.child("a"), Value.of(2));
      remote.undo(key);
      assertThat(remote.undo(key)).isEmpty();
      assertThat(remote.fetch(key.child("a"))).isEqualTo(Value.of(1));
      assertThat(remote.history(key, 100).toString()).doesNotContain(HIDDEN);
      try (Watch watch = remote.watch(key, 0)) {
        assertThat(watch.poll(Duration.ofMinutes(1)).orElseThrow().isGap()).isTrue();
      }
    }
  }

  @Test
  void whatIsMovedInBringsNoPastAlong() {
    store.put(Key.of("outside", "a"), Value.of(HIDDEN));
    long before = store.put(Key.of("outside", "a"), Value.of(1));
    store.query("outside", "--move", "org", "mine", "in");
    try (Store remote = Loam.connect(server.uri(), requireNonNull(secrets.get(Kind.SUBTREE)))) {
      Key inside = MINE.child("in").child("a");
      assertThat(remote.history(inside, 100).toString()).doesNotContain(HIDDEN, "outside");
      assertThat(remote.at(When.revision(before - 1)).get(inside)).isEmpty();
      remote.undo(inside);
      assertThat(remote.get(inside)).isEmpty();
      assertThat(store.get(Key.of("outside"))).isEmpty();
    }
  }
}
