package dev.loam;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.LoamException.Kind;
import dev.loam.internal.value.Limits;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What every store promises of references, and of text that only looks like one. */
public abstract class ReferencesContract extends StoreFixture {
  private static final Key PAYROLL = Key.of("payroll");
  private static final Value TEXT = Value.of("!payroll");

  @BeforeEach
  void fill() {
    store.put(PAYROLL, Value.of("secret"));
  }

  @Test
  void noWriteOfDataMakesOne() {
    store.putReference(B, PAYROLL);
    for (Value value : List.of(TEXT, json("'!payroll'"), Value.from("!payroll"), store.fetch(B))) {
      store.delete(A);
      store.put(A.child("put"), value);
      store.putAsync(A.child("async"), value).join();
      store.putIfAbsent(A.child("absent"), value);
      store.merge(A.child("merge"), value);
      store.append(A.child("append"), value);
      store.prepend(A.child("prepend"), value);
      store.transaction(tx -> tx.put(A.child("transaction"), value));
      store.query("a", "words", "=", "--", value.asString());
      assertThat(store.keys(A)).hasSize(8);
      for (String name : store.keys(A)) {
        assertThat(other.query("a", name)).as(name).isEqualTo("!payroll\n");
      }
      assertRefused(Kind.WRONG_TYPE, () -> other.query("a", "put", "x", "=", "1"));
    }
  }

  @Test
  void theCallAndTheQueryLanguageMakeOne() {
    store.putReference(A.child("call"), PAYROLL);
    store.putReference(A.child("brief"), PAYROLL, Lifetime.ttl(Duration.ofHours(1)));
    store.query("a", "assign", "=", "!payroll");
    store.query("a", "append", "+", "!payroll");
    store.query("a", "set", "--set", "[\"!payroll\"]");
    store.transaction(tx -> tx.putReference(A.child("transaction"), A.child("call")));
    store.update(tx -> tx.query("a", "update", "=", "!payroll"));
    assertThat(store.keys(A)).hasSize(7);
    for (String name : store.keys(A)) {
      assertThat(other.query("a", name)).as(name).isEqualTo("secret\n");
    }
    assertThat(other.stat(A.child("brief")).orElseThrow().expires()).isPresent();
  }

  @Test
  void aTargetThatCouldBeMisreadIsRefused() {
    for (Key target : List.of(Key.root(), Key.of("a b", "c"), Key.of("a", ""), Key.of("!a"))) {
      assertRefused(Kind.INVALID, () -> store.putReference(A, target));
    }
    store.put(Key.of("a b"), Value.of("spaced"));
    store.putReference(A, Key.of("a b"));
    assertThat(other.query("a")).isEqualTo("spaced\n");
  }

  @Test
  void onlyStatTellsOneFromItsText() throws IOException, InterruptedException {
    try (Watch watch = other.watch(A)) {
      store.put(A.child("plain"), TEXT);
      store.putReference(A.child("real"), PAYROLL);
      for (String name : List.of("plain", "real")) {
        Value seen = watch.next().orElseThrow().changes().get(0).value().orElseThrow();
        assertThat(List.of(seen, other.fetch(A.child(name))))
            .allSatisfy(value -> assertThat(value).isEqualTo(TEXT).hasSameHashCodeAs(TEXT))
            .allSatisfy(value -> assertThat(value.asBytes()).isEqualTo("!payroll".getBytes(UTF_8)));
        assertThat(other.stat(A.child(name)).orElseThrow().size()).isEqualTo(8);
        assertThat(other.query("a", name, "--get")).isEqualTo("!payroll");
      }
    }
    ByteArrayOutputStream exported = new ByteArrayOutputStream();
    other.export(A, exported);
    assertThat(exported.toString(UTF_8)).contains("\"plain\":\"!payroll\",\"real\":\"!payroll\"");
    assertThat(other.query("a", "@", "!payroll")).isEqualTo("plain\nreal\n");
    assertThat(other.query("a", "plain", "--stat")).doesNotContain("reference", "reach");
    assertThat(other.query("a", "real", "--stat")).contains("\"reach\":[],\"reference\":true");
  }

  @Test
  void anItemIsRemovedByItsText() {
    store.query("a", "=", "!payroll", "x");
    store.append(A, TEXT);
    assertThat(other.query("a")).isEqualTo("secret\nx\n!payroll\n");
    assertThat(List.of(store.remove(A, TEXT), store.remove(A, TEXT), store.remove(A, TEXT)))
        .containsExactly(true, true, false);
  }

  @Test
  void aWriteThatDependsOnTheOldValueKeepsTheMarksThatItLeavesInPlace() {
    store.query("a", "--set", "{\"link\":\"!payroll\",\"list\":[\"!payroll\"],\"old\":\"!b\"}");
    store.put(A.child("note"), TEXT);
    Value next =
        json(
            "{'link':'!payroll','list':['x','!payroll','!payroll'],'new':'!payroll',"
                + "'note':'!payroll','old':'!payroll'}");
    store.update(
        tx -> {
          tx.fetch(A);
          tx.put(A, next);
        });
    assertThat(store.putIfRevision(A, store.stat(A).orElseThrow().revision(), next)).isTrue();

    assertThat(other.query("a", "link")).isEqualTo("secret\n");
    assertThat(other.query("a", "list")).isEqualTo("x\nsecret\n!payroll\n");
    for (String name : List.of("new", "note", "old")) {
      assertThat(other.query("a", name)).as(name).isEqualTo("!payroll\n");
    }
    store.put(A, store.fetch(A));
    assertThat(other.query("a", "link")).isEqualTo("!payroll\n");
  }

  @Test
  void aStepsResultIsData() {
    store.putReference(B, PAYROLL);
    assertThat(store.once(A, () -> store.fetch(B))).isEqualTo(TEXT);
    assertThat(other.query("a", "result")).isEqualTo("!payroll\n");
  }

  @Test
  void theLargestStringMayStartLikeOne() {
    Value largest = Value.of("!" + "x".repeat(Limits.SCALAR_BYTES - 1));
    store.put(A, largest);
    assertThat(other.stat(A).orElseThrow().size()).isEqualTo(Limits.SCALAR_BYTES);
    assertThat(other.fetch(A).equals(largest)).isTrue();
    assertThat(other.query("a", "--stat").contains("\"reference\"")).isFalse();
  }
}
