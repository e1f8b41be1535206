package dev.loam.internal.embedded;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Event;
import dev.loam.FakeClock;
import dev.loam.Find;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Loam;
import dev.loam.LoamException;
import dev.loam.Policy;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.Where;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.engine.LocalBackend;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.machine.Access;
import dev.loam.internal.value.codec.Encoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Indexes beside expiry, erasure, crashes, backups and tokens. {@link FindModelTest} has the rest.
 */
class IndexTest {
  private static final Key USERS = Key.of("app", "users");
  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static final Find BY_EMAIL = Find.in(USERS).sort("email");

  private final FakeClock clock = new FakeClock();
  private final SimulatedMachine machine = new SimulatedMachine(0);
  private LocalBackend backend;
  private Store store;

  @BeforeEach
  void open() {
    Settings settings = Settings.DEFAULTS.withClock(clock).withEraseWithin(MINUTE);
    backend = Embedded.open(machine.process(), settings, new OpenMode(false, 1 << 20, 64));
    store = new BackedStore(backend);
  }

  private static Value user(String email) {
    return Value.object(Map.of("email", Value.of(email)));
  }

  private void run(String lines) {
    for (String line : lines.split("; ", -1)) {
      if (line.equals("compact")) {
        store.compact();
      } else {
        store.query(("-r " + line).split(" ", -1));
      }
    }
  }

  private void maintain() {
    while (backend.runMaintenance()) {
      // Each round does some more.
    }
  }

  private boolean anyFileHolds(String text) {
    return machine.files().values().stream()
        .anyMatch(bytes -> new String(bytes, ISO_8859_1).contains(text));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "app users a --expire 1h",
        "app users a email --expire 1h",
        "app users --expire 1h",
        "app --expire 1h",
        "app users a --expire 1h; app users a --del",
        "app users b --del; app users a --expire 1h; app users a --del",
        "app users a --expire 1h; app users a email = other",
        "app users a --expire 1h; app users --policy {}",
        "app users a --expire 1h; app users --set {}",
        "app users a --move elsewhere; elsewhere --expire 1h",
        "app --move elsewhere; elsewhere --expire 1h",
        "app users a --expire 1h; compact; app users a --move app users c; compact"
      })
  void whatExpiresLeavesTheIndexesFilesToo(String writes) {
    store.policy(USERS, Policy.NONE.withUnique("email").withIndex(":name", "email"));
    run("app users a email = secret@example.org; app users b email = b@example.org; compact");
    run(writes);
    clock.advance(Duration.ofHours(2));
    maintain();
    clock.advance(MINUTE);
    store.put(Key.of("unrelated"), Value.NULL);
    store.close();
    assertThat(anyFileHolds("unrelated")).isTrue();
    assertThat(anyFileHolds("secret@")).isFalse();
    open();
    assertThat(store.check()).startsWith("ok");
  }

  @Test
  void anExpiredMemberFreesItsValueForGood() {
    store.policy(USERS, Policy.NONE.withUnique("email"));
    store.put(USERS.child("keeper"), user("k"));
    store.put(USERS.child("old"), user("x"), Lifetime.idle(MINUTE));
    long readInTime = clock.millis() + MINUTE.toMillis() - 1;
    clock.advance(MINUTE);
    store.put(USERS.child("new"), user("x"));
    backend.execute(
        new Lifetimes.Renew(
            1, new Encoder().key(USERS.child("old")).number(readInTime).toByteArray()));
    assertThat(store.find(BY_EMAIL).names()).containsExactly("keeper", "new");
  }

  @Test
  void evictionKeepsTheIndexTrue() {
    store.policy(USERS, Policy.of(Lifetime.ttl(MINUTE)).withCapacity(2).withIndex("email"));
    for (String name : List.of("c", "b", "a")) {
      store.put(USERS.child(name), user(name));
      clock.advance(Duration.ofSeconds(1));
    }
    assertThat(store.find(BY_EMAIL).names()).containsExactly("a", "b");
    assertThat(store.check()).startsWith("ok");
  }

  @Test
  void aBuildThatWasCutShortIsResumedAndMissesNoWrite() {
    Map<String, Value> users = new HashMap<>();
    IntStream.range(0, 20_000).forEach(i -> users.put("u" + i, user("e" + i)));
    store.put(USERS, Value.object(users));
    machine.planForLogSync(SimulatedMachine.Fault.POWER_CUT, 2);
    assertThatThrownBy(() -> store.policy(USERS, Policy.NONE.withUnique("email")))
        .isInstanceOf(LoamException.class);
    machine.heal();
    open();
    assertThat(store.explain(BY_EMAIL)).isEqualTo("scan, then sort; not built yet: \"email\"");
    assertThat(store.policy(USERS)).isEqualTo(Policy.NONE);
    run(
        "app users u0 email = a; app users u9999 email = b; app users u1 --del; app users u9 --del");
    assertThat(store.check()).startsWith("ok");

    maintain();
    assertThat(store.policy(USERS)).isEqualTo(Policy.NONE.withUnique("email"));
    assertThat(store.explain(BY_EMAIL)).isEqualTo("index \"email\"");
    assertThat(store.find(BY_EMAIL.limit(3)).names()).containsExactly("u0", "u9999", "u10");
    assertThat(store.check()).startsWith("ok");
  }

  @Test
  void aBackupHasTheIndexes(@TempDir Path directory) {
    store.policy(USERS, Policy.NONE.withUnique("email").withIndex("tags"));
    store.policy(USERS.child("a").child("tags"), Policy.NONE.withIndex("."));
    run("app users a email = y; app users a tags = t u; app users b email = x; app zone n = 1");
    store.backup(directory.resolve("copy"));
    try (Store copy = Loam.open(directory.resolve("copy"))) {
      assertThat(copy.check()).startsWith("ok");
      Find tagged = Find.in(USERS).where(Where.equal("tags", "u"));
      assertThat(copy.explain(tagged)).startsWith("index");
      assertThat(copy.find(tagged).names()).containsExactly("a");
      assertThatThrownBy(() -> copy.put(USERS.child("c"), user("x"))).hasMessageContaining("email");
    }
  }

  @Test
  void indexesStayWithTheirKeyWhenTheDataMoves() {
    store.policy(USERS, Policy.NONE.withUnique("email"));
    run("app users a email = x; app --move old; old users b email = x");
    assertThat(store.explain(Find.in(Key.of("old", "users")).sort("email"))).startsWith("scan");
    assertThatThrownBy(() -> run("old --move app")).hasMessageContaining("unique");
    run("old users b email = y; old --move app");
    assertThat(store.explain(BY_EMAIL)).startsWith("index");
  }

  @Test
  void neitherWatchersNorExportsSeeAnIndex() throws InterruptedException {
    store.put(USERS.child("a"), user("x"));
    try (Feed feed = backend.feed(Interest.subtree(Key.root()), Feed.NOW)) {
      store.policy(USERS, Policy.NONE.withIndex("email"));
      store.put(USERS.child("b"), user("y"));
      assertThat(feed.poll(Duration.ZERO).orElseThrow().changes())
          .extracting(Event.Change::key)
          .containsExactly(USERS.child("b"));
    }
    assertThat(store.query("--json", "app", "--export"))
        .isEqualTo("{\"users\":{\"a\":{\"email\":\"x\"},\"b\":{\"email\":\"y\"}}}\n");
  }

  @Test
  void aTokenIsNotToldTheNameOfAMemberOutsideItsSubtree() {
    store.policy(USERS, Policy.NONE.withUnique("email"));
    store.put(USERS.child("alice"), user("x"));
    Key own = USERS.child("bob");
    assertThatThrownBy(
            () ->
                backend.execute(
                    Composites.Guarded.of(
                        new Access(own, false), new Writes.Put(own, user("x"), null))))
        .hasMessageContaining("outside the token's subtree")
        .hasMessageNotContaining("alice");
  }

  @Test
  void aMemberWithTooManyEntriesIsRefused() {
    store.policy(USERS, Policy.NONE.withIndex("tags"));
    Key tags = USERS.child("a").child("tags");
    store.put(tags, Value.list(IntStream.range(0, 10_000).mapToObj(Value::of).toList()));
    assertThatThrownBy(() -> store.append(tags, Value.of("one more")))
        .hasMessageContaining("10,000");
    assertThat(store.stat(tags).orElseThrow().size()).isEqualTo(10_000);
    assertThat(store.check()).startsWith("ok");
  }

  /**
   * Many claims are checked in one walk, which steps to those that are near and seeks the others.
   */
  @ParameterizedTest
  @ValueSource(ints = {1, 3, 40})
  void oneDuplicateIsFoundAmongManyNewMembers(int gap) {
    store.policy(USERS, Policy.NONE.withUnique("email"));
    Map<String, Value> stored = new HashMap<>();
    for (int i = 0; i < 70 * gap; i++) {
      stored.put("m" + i, user(Integer.toString(10 * i)));
    }
    store.merge(USERS, Value.object(stored));
    Map<String, Value> added = new HashMap<>();
    for (int i = 0; i < 70; i++) {
      added.put("n" + i, user(Integer.toString(10 * i * gap + 5)));
    }
    for (int i = 0; i < 70; i += 3) {
      // Its entry lies before or after the other, which is a stored one or a new one.
      for (String name : List.of("a", "z")) {
        for (int email : List.of(10 * i * gap, 10 * i * gap + 5)) {
          Map<String, Value> faulty = new HashMap<>(added);
          faulty.put(name, user(Integer.toString(email)));
          assertThatThrownBy(() -> store.merge(USERS, Value.object(faulty)))
              .hasMessageContaining("would have the same");
        }
      }
    }
    store.merge(USERS, Value.object(added));
    assertThat(store.fetch(USERS).asMap()).hasSize(70 * gap + 70);
  }
}
