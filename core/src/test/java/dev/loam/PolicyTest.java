package dev.loam;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyTest {
  private static final Key KEY = Key.of("k");

  @Test
  void eachGroupIsSetAndRemovedByItself(@TempDir Path directory) {
    try (Store store = Loam.open(directory)) {
      assertThat(after(store, "{'ttl':'1h','capacity':9}")).isEqualTo("{'capacity':9,'ttl':'1h'}");
      assertThat(after(store, "{'index':['a',['a','b']]}"))
          .isEqualTo("{'capacity':9,'index':['a',['a','b']],'ttl':'1h'}");
      assertThat(after(store, "{'idle':'5m','unique':['c']}"))
          .isEqualTo("{'idle':'5m','index':['a',['a','b']],'unique':['c']}");
      assertThat(after(store, "{'index':null}")).isEqualTo("{'idle':'5m','unique':['c']}");
      assertThat(after(store, "{'ttl':null}")).isEqualTo("{'unique':['c']}");
      assertThat(after(store, "{'fade':true,'unique':[]}")).isEqualTo("{'fade':true}");
      assertThat(after(store, "{'fade':false,'index':['a']}")).isEqualTo("{'index':['a']}");
      assertThat(after(store, "{}")).isEqualTo("{}");
    }
  }

  private static String after(Store store, String policy) {
    store.query("k", "--policy", policy.replace('\'', '"'));
    return store.query("k", "--policy").strip().replace('"', '\'');
  }

  @Test
  void javaSetsAndRemovesGroupsToo(@TempDir Path directory) {
    Policy hour = Policy.of(Lifetime.ttl(Duration.ofHours(1)));
    try (Store store = Loam.open(directory)) {
      store.policy(KEY, hour);
      assertThat(store.policy(KEY, Policy.NONE.withIndex("a", "b"))).isEqualTo(hour);
      assertThat(store.policy(KEY)).isEqualTo(hour.withIndex("a", "b"));
      store.policy(KEY, Policy.NONE.without(Policy.Group.LIFETIME));
      assertThat(store.policy(KEY, Policy.NONE)).isEqualTo(Policy.NONE.withIndex("a", "b"));
      assertThat(store.policy(KEY)).isEqualTo(Policy.NONE);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"index": "a"}            | write a list of fields
          {"index": [1]}            | write a list of fields
          {"unique": [[]]}          | from 1 to 6 fields
          {"index": ["a..b"]}       | is no field
          {"index": [["a", "a"]]}   | twice
          {"index": [":expires"]}   | cannot be indexed
          {"indexes": null}         | the fields are
          """)
  void aMalformedIndexIsRefused(String json, String cause) {
    assertThatThrownBy(() -> Policy.fromValue(Value.parse(json))).hasMessageContaining(cause);
  }
}
