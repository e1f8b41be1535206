package dev.loam.internal.commands.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.ReadPostponedException;
import dev.loam.internal.machine.RulesVersion;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReferencesTest {
  private final QueryRunner store = new QueryRunner();

  @Test
  void areFollowedWhenPrintedAndPassedThroughButNotByOperators() {
    store.loam("real", "thing", "x", "=", "1");
    store.loam("link", "=", "!real thing");
    store.loam("link", "y", "=", "2");
    assertThat(store.loam("link")).isEqualTo("{'x': '1', 'y': '2'}\n");
    assertThat(store.loam("-c", "link", "x")).isEqualTo("real = thing = x = 1\n");
    assertThat(store.loam("link", "--get")).isEqualTo("!real thing");
    assertThat(store.loam("--json", "link")).isEqualTo("\"!real thing\"\n");
    store.loam("real thing", "=", "whole");
    assertThat(store.loam("link", "--pop")).isEqualTo("whole\n");
    assertThat(store.loam("--keys")).isEqualTo("real\nreal thing\n");
  }

  @Test
  void textThatOnlyLooksLikeOneIsNotLost() {
    store.loam("scalar", "=", "1");
    for (String text :
        List.of(
            "!urgent", "!", "!!", "! x", "!scalar x", "!" + "x".repeat(5000), "!a ".repeat(300))) {
      store.loam("note", "=", text, "next");
      assertThat(store.loam("note")).isEqualTo(text + "\nnext\n");
    }
  }

  @Test
  void aWriteThroughManyTargetsIsAllOrNothing() {
    store.loam("targets", "=", "a", "b");
    store.loam("!targets", "n", "=", "1");
    store.loam("b", "m", "=", "scalar");
    assertThatThrownBy(() -> store.loam("!targets", "m", "x", "=", "1"))
        .hasMessageContaining("beneath b m");
    assertThat(store.loam("a") + store.loam("!targets", "n")).isEqualTo("{'n': '1'}\n1\n1\n");
  }

  @Test
  void aCycleIsAnError() {
    store.loam("a", "=", "!b");
    store.loam("b", "=", "!a");
    store.loam("self", "=", "!self");
    for (String line : List.of("a", "a x", "a x = 1", "self", "!self")) {
      assertThatThrownBy(() -> store.loam(line.split(" ", -1))).hasMessageContaining("cycle");
    }
  }

  @Test
  void aChainMayBe32Deep() {
    store.loam("r0", "=", "end");
    for (int i = 1; i <= 33; i++) {
      store.loam("r" + i, "=", "!r" + (i - 1));
    }
    assertThat(store.loam("r32")).isEqualTo("end\n");
    assertThatThrownBy(() -> store.loam("r33")).hasMessageContaining("32 deep");
  }

  @Test
  void referencesThatMultiplyMeetTheLimit() {
    store.loam("r0", "--set", "[]");
    for (int i = 1; i <= 9; i++) {
      store.loam("r" + i, "--set", Collections.nCopies(10, "\"!r" + (i - 1) + "\"").toString());
    }
    assertThat(store.loam("r4")).isEmpty();
    assertThatThrownBy(() -> store.loam("r9")).hasMessageContaining("1,000,000");

    Context brief = store.reading();
    assertThatThrownBy(() -> new Composites.Brief<>(Query.parse(List.of("r9"))).run(brief))
        .isInstanceOf(ReadPostponedException.class);
  }

  @Test
  void noneLeadsOutOfATokensScope() {
    store.loam("secret", "x", "=", "hidden");
    store.loam("outer", "--set", "{\"mine\": {\"link\": \"!secret\", \"names\": [\"secret\"]}}");
    assertThat(scoped("link")).isEqualTo("!secret\n");
    for (String line : List.of("link x", "link x = 1", "!names", "!names x --del")) {
      assertThatThrownBy(() -> scoped(line)).hasMessageContaining("the token is limited");
    }
    scoped("- link names");
    assertThat(store.loam("--json")).isEqualTo("{\"outer\":{},\"secret\":{\"x\":\"hidden\"}}\n");
  }

  @Test
  void aTokensReferenceLeadsNoFurtherByWayOfOthers() {
    store.loam("secret", "x", "=", "hidden");
    store.loam("outer", "mine", "owners", "=", "!secret");
    scoped("names = secret");
    scoped("text = own");
    asToken(Query.parse(List.of("outer", "mine", "all", "=", "!secret", "!outer mine text")));
    for (String text : List.of("!secret", "!outer mine owners", "!outer mine !names")) {
      asToken(Query.parse(List.of("outer", "mine", "link", "=", text)));
      assertThat(store.loam("outer", "mine", "link")).startsWith("!");
      assertThatThrownBy(() -> store.loam("outer", "mine", "link", "x"))
          .hasMessageContaining("could not reach secret x");
      assertThatThrownBy(() -> store.loam("outer", "mine", "link", "x", "=", "1"))
          .hasMessageContaining("cannot");
    }
    assertThat(store.loam("outer", "mine", "all")).isEqualTo("!secret\nown\n");
    assertThat(store.loam("outer", "mine", "owners", "x")).isEqualTo("hidden\n");
  }

  @Test
  void aLongReachShowsInNothingButStat() {
    String name = "n".repeat(200);
    Access access = new Access(Key.of(name), false);
    Query write =
        Query.merge(Key.of(name), Value.parse("{\"l\":[\"!a\",[\"!a\"],1],\"s\":\"!a\"}"));
    store.run(new Composites.Guarded<>(access, write));
    assertThat(store.loam(name)).isEqualTo("{'l': ['!a', ['!a'], 1], 's': '!a'}\n");
    assertThat(store.loam(name, "s", "--stat")).contains("\"size\":2", "[\"" + name + "\"]");
    store.loam(name, "l", "-", "!a", "['!a']");
    store.loam(name, "s", "-", "!a");
    assertThat(store.loam("--json", name)).isEqualTo("{\"l\":[1]}\n");

    Value many = Value.list(Collections.nCopies(200_000, Value.of("!a")));
    assertThatThrownBy(
            () ->
                store.run(new Composites.Guarded<>(access, Query.append(Key.of(name, "l"), many))))
        .hasMessageContaining("32 MiB");
  }

  @Test
  void anEditGivesNoReachToWhatItKeepsOrMoves() {
    store.loam("secret", "=", "hidden");
    store.loam("other", "=", "hidden");
    scoped("kept = !secret");
    scoped("note = -- !other");
    String edited = "{'kept':'!secret','moved':['!secret','!other'],'typed':'!outer mine x','x':1}";
    Key mine = Key.of("outer", "mine");
    store.run(Query.revise(mine, Value.parse(edited.replace('\'', '"')), Query.UNCONDITIONAL));
    assertThat(store.loam("outer", "mine", "kept")).isEqualTo("!secret\n");
    assertThat(store.loam("outer", "mine", "moved")).isEqualTo("!secret\n!other\n");
    assertThat(store.loam("outer", "mine", "typed")).isEqualTo("1\n");
  }

  @Test
  void fadingChangesNoMark() {
    store.loam("f", "--policy", "{\"idle\":\"100s\",\"fade\":true}");
    store.loam("f", "text", "=", "--", "!" + "a".repeat(50));
    store.loam("f", "list", "+", "--", "!" + "a".repeat(50));
    store.nowMillis += 90_000;
    for (String name : List.of("text", "list")) {
      assertThat(store.loam("f", name)).matches("![a-z]{50}\n").doesNotContain("a".repeat(50));
    }
  }

  @Test
  void everyOneThatTheFirstReleaseLoggedReachesTheWholeTree() {
    QueryRunner replay = new QueryRunner(RulesVersion.V1);
    Access access = new Access(Key.of("mine"), false);
    replay.loam("secret", "=", "hidden");
    replay.run(new Composites.Guarded<>(access, Query.parse(List.of("mine", "=", "!secret"))));
    replay.apocrypha("link", "=", "!secret");
    assertThat(replay.loam("mine") + replay.loam("apocrypha", "link"))
        .isEqualTo("hidden\nhidden\n");
  }

  private String scoped(String line) {
    return asToken(Query.parse(List.of(("outer mine " + line).split(" ", -1))));
  }

  private String asToken(Command<Value> query) {
    Access access = new Access(Key.of("outer", "mine"), false);
    return store.run(new Composites.Guarded<>(access, query));
  }
}
