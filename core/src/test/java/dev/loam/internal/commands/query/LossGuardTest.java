package dev.loam.internal.commands.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.machine.RulesVersion;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LossGuardTest {
  private static final Key USERS = Key.of("users");
  private static final String BOTH = "{\"ann\":{\"age\":3},\"bob\":{\"age\":4}}";

  private final QueryRunner store = filled(new QueryRunner());

  private static QueryRunner filled(QueryRunner store) {
    store.loam("users", "--set", BOTH);
    store.loam("all", "=", "users");
    return store;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "users --set {\"age\":5}",
        "users -s {}",
        "users --set [\"ann\"]",
        "users --set null",
        "--json --ttl 1h users --set 5",
        "!all --set 5",
        "users --expire 1s"
      })
  void aWriteThatWouldKeepNoMemberNeedsRecursive(String line) {
    assertThatThrownBy(() -> store.loam(line.split(" ", -1)))
        .hasMessageContainingAll("users", "put -r")
        .isInstanceOfSatisfying(
            LoamException.class, e -> assertThat(ExitStatus.of(e)).isEqualTo(ExitStatus.BAD_INPUT));
    assertThat(usersAfterAMinute(store)).isEqualTo(BOTH);

    store.loam(("-r " + line).split(" ", -1));
    assertThat(usersAfterAMinute(store)).doesNotContain("bob");

    QueryRunner replay = filled(new QueryRunner(RulesVersion.V1));
    replay.loam(line.split(" ", -1));
    assertThat(usersAfterAMinute(replay)).doesNotContain("bob");
  }

  private static String usersAfterAMinute(QueryRunner store) {
    store.nowMillis += 60_000;
    return store.loam("--json", "users").strip();
  }

  @Test
  void keepingAMemberOrReplacingASingleOneIsNoSlip() {
    store.loam("users", "--set", "{\"bob\":1,\"cy\":2}");
    store.loam("users", "--set", "{\"cy\":3}");
    store.loam("users", "--set", "{\"di\":4}");
    assertThat(usersAfterAMinute(store)).isEqualTo("{\"di\":4}");
  }

  @Test
  void aMemberThatHasExpiredIsNeitherKeptNorCounted() {
    store.loam("--ttl", "1s", "users", "cy", "=", "x");
    store.nowMillis += 1_000;
    assertThatThrownBy(() -> store.loam("users", "--set", "{\"cy\":1}")).hasMessageContaining("-r");
    store.loam("users", "bob", "--expire", "1s");
    store.nowMillis += 1_000;
    store.loam("users", "--set", "1");
    assertThat(usersAfterAMinute(store)).isEqualTo("1");
  }

  @Test
  void aDeadlineMayBePutOffButNotBroughtNearer() {
    store.loam("-r", "users", "--expire", "30s");
    assertThatThrownBy(() -> store.loam("users", "--expire", "1s")).hasMessageContaining("-r");
    store.loam("users", "--expire", "90s");
    assertThat(usersAfterAMinute(store)).isEqualTo(BOTH);
    store.loam("users", "--expire", "never");
    assertThat(usersAfterAMinute(store)).isEqualTo(BOTH);
  }

  @Test
  void mergesAndRevisionsThatTheFirstReleaseLoggedAreNotRefused() {
    QueryRunner replay = filled(new QueryRunner(RulesVersion.V1));
    replay.run(Query.merge(USERS, Value.list(Value.of(1))).guarded());
    replay.run(Query.merge(USERS, Value.parse(BOTH)).guarded());
    replay.run(Query.revise(USERS, Value.of(2), Query.UNCONDITIONAL).guarded());
    assertThat(usersAfterAMinute(replay)).isEqualTo("2");
  }

  @Test
  void theApocryphaListenerHasNoGuard() {
    store.apocrypha("users", "--set", BOTH);
    store.apocrypha("users", "--set", "{\"age\":5}");
    assertThat(store.apocrypha("users", "--keys")).isEqualTo("age\n");
  }
}
