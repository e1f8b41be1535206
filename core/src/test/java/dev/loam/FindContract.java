package dev.loam;

import static dev.loam.LoamException.Kind.DUPLICATE;
import static dev.loam.Where.equal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Finding, on every kind of store. */
abstract class FindContract extends StoreFixture {
  private static final Key PKGS = Key.of("pkgs");
  private static final Find SHELLS = Find.in(PKGS).where(equal("section", "shells"));

  private void stock() {
    store.put(
        PKGS,
        Value.parse(
            """
            {"bash": {"section": "shells", "size": 7164}, "dash": {"section": "shells", "size": 191},
             "fish": {"section": "shells"}, "vim": {"section": "editors", "size": 3652},
             "zsh": {"section": "shells", "size": "2461"}}
            """));
  }

  private static Value pkg(String section, int size) {
    return Value.object(Map.of("section", Value.of(section), "size", Value.of(size)));
  }

  @Test
  void aFindSelectsSortsAndCounts() {
    stock();
    assertThat(store.find(SHELLS.sort("size").reverse().limit(2).select("size")).members())
        .containsExactly(
            new FindResult.Match("bash", Value.parse("{\"size\":7164}")),
            new FindResult.Match("zsh", Value.parse("{\"size\":\"2461\"}")));
    assertThat(store.count(SHELLS)).isEqualTo(4);
    assertThat(store.explain(SHELLS)).startsWith("scan");
    assertThat(store.query("pkgs", "--find", "--where", "size<200", "--fields", "size,section"))
        .isEqualTo("dash\t191\tshells\n");
    assertThat(store.find(Find.in(Key.of("missing"))).members()).isEmpty();
  }

  @Test
  void anIndexIsReadyWhenItsPolicyHasBeenSet() {
    store.put(PKGS, manyPackages());
    store.policy(PKGS, Policy.NONE.withIndex("section", "size").withUnique("size"));
    Find largest = SHELLS.sort("size").reverse().limit(2);
    assertThat(other.explain(largest)).isEqualTo("index \"section\", \"size\"");
    assertThat(other.find(largest).names()).containsExactly("p4998", "p4996");
    assertThat(store.check()).startsWith("ok");
  }

  @Test
  void aBuildThatMeetsADuplicateLateLeavesThePolicyAsItWas() {
    store.put(PKGS, manyPackages());
    store.put(PKGS.child("zsh"), pkg("shells", 7));
    store.policy(PKGS, Policy.NONE.withIndex("section"));
    assertThatThrownBy(
            () -> store.query("pkgs", "--policy", "{\"index\":[],\"unique\":[\"size\"]}"))
        .hasMessageContainingAll("zsh", "p7", "as they were");
    assertThat(store.policy(PKGS)).isEqualTo(Policy.NONE.withIndex("section"));
    assertThat(store.explain(SHELLS)).isEqualTo("index \"section\"");
    store.put(PKGS.child("sh"), pkg("shells", 7));
  }

  /** Returns more members than one step of a build takes. */
  private static Value manyPackages() {
    Map<String, Value> members = new HashMap<>();
    for (int i = 0; i < 5000; i++) {
      members.put("p" + i, pkg(i % 2 == 0 ? "shells" : "editors", i));
    }
    return Value.object(members);
  }

  @Test
  void aUniqueValueCanBeSwappedButNotShared() {
    stock();
    store.policy(PKGS, Policy.NONE.withUnique("size"));
    assertThatThrownBy(() -> store.put(PKGS.child("sh"), pkg("shells", 2461)))
        .hasMessageContaining("zsh");
    assertRefused(DUPLICATE, () -> store.putIfAbsent(PKGS.child("sh"), pkg("shells", 191)));
    assertRefused(
        DUPLICATE, () -> store.update(tx -> tx.put(PKGS.child("sh"), pkg("shells", 191))));
    assertThat(store.contains(PKGS.child("sh"))).isFalse();
    store.transaction(
        tx -> {
          tx.put(PKGS.child("bash"), pkg("shells", 191));
          tx.put(PKGS.child("dash"), pkg("shells", 7164));
        });
    assertThat(store.find(Find.in(PKGS).where(equal("size", 191))).names()).containsExactly("bash");
  }

  @Test
  void aCursorOutlastsItsMember() {
    stock();
    Find pages = SHELLS.sort("size").limit(1);
    List<String> seen = new ArrayList<>();
    for (FindResult page = store.find(pages);
        ;
        page = store.find(pages.cursor(page.next().get()))) {
      seen.addAll(page.names());
      store.delete(PKGS.child(page.names().get(0)));
      if (page.next().isEmpty()) {
        break;
      }
    }
    assertThat(seen).containsExactly("dash", "zsh", "bash", "fish");
  }

  @Test
  void theMatchesAreDeletedInOneCommit() {
    stock();
    long before = store.stat(PKGS).orElseThrow().version();
    assertThat(store.deleteAll(SHELLS)).isEqualTo(4);
    assertThat(store.keys(PKGS)).containsExactly("vim");
    assertThat(store.stat(PKGS).orElseThrow().version()).isEqualTo(before + 1);
  }

  @Test
  void aTransactionConflictsOnlyWithWritesThatChangeItsAnswer() {
    stock();
    Find largest = SHELLS.sort("size").reverse().limit(1);
    commitDespite(tx -> tx.find(largest), () -> other.put(PKGS.child("ed"), pkg("editors", 9999)));
    commitDespite(tx -> tx.find(largest), () -> other.put(PKGS.child("sh"), pkg("shells", 1)));
    commitDespite(tx -> tx.count(SHELLS), () -> other.put(PKGS.child("sh"), pkg("shells", 2)));
    conflict(tx -> tx.find(largest), () -> other.put(PKGS.child("nu"), pkg("shells", 9000)));
    conflict(tx -> tx.find(largest), () -> other.put(PKGS.child("nu"), pkg("shells", 9001)));
    conflict(tx -> tx.count(SHELLS), () -> other.delete(PKGS.child("sh")));
    conflict(tx -> tx.deleteAll(SHELLS), () -> other.put(PKGS.child("sh"), pkg("shells", 3)));
    conflict(
        tx -> tx.find(Find.in(Key.of("new"))), () -> other.put(Key.of("new", "a"), Value.NULL));
  }

  private void commitDespite(Consumer<Transaction> read, Runnable meanwhile) {
    store.transaction(
        tx -> {
          read.accept(tx);
          meanwhile.run();
          tx.increment(Key.of("commits"), 1);
        });
  }

  private void conflict(Consumer<Transaction> read, Runnable meanwhile) {
    assertThatThrownBy(() -> commitDespite(read, meanwhile)).isInstanceOf(ConflictException.class);
  }

  @Test
  void aTransactionFindsItsOwnWritesAndKeepsTheDeadlinesOfWhatItFound() {
    stock();
    store.expire(PKGS.child("dash"), Lifetime.ttl(Duration.ofDays(1)));
    List<String> names =
        store.transaction(
            tx -> {
              String smallest = tx.find(SHELLS.sort("size").limit(1)).names().get(0);
              tx.put(PKGS.child(smallest), pkg("shells", 99_999));
              return tx.find(SHELLS.sort("size")).names();
            });
    assertThat(names).containsExactly("zsh", "bash", "dash", "fish");
    assertThat(store.stat(PKGS.child("dash")).orElseThrow().expires()).isPresent();
  }
}
