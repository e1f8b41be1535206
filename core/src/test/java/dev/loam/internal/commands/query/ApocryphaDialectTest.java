package dev.loam.internal.commands.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.LoamException;
import dev.loam.Value;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class ApocryphaDialectTest {
  private final QueryRunner store = new QueryRunner();

  @Test
  void repliesAsARealServerDid() throws IOException {
    List<String> lines;
    try (InputStream in = getClass().getResourceAsStream("apocrypha-transcript.jsonl")) {
      lines = new String(in.readAllBytes(), UTF_8).lines().toList();
    }
    assertThat(lines).hasSize(601);
    for (int i = 0; i < lines.size(); i++) {
      Value step = Value.parse(lines.get(i));
      String[] words = step.fetch("query").as(String[].class);
      String place = "line " + (i + 1) + ": " + step.fetch("query");
      String reply;
      try {
        reply = store.apocrypha(words);
      } catch (LoamException refusal) {
        assertThat(step.get("error")).as("%s: %s", place, refusal).isPresent();
        continue;
      }
      assertThat(step.get("reply")).as(place).contains(Value.of(reply));
    }
  }

  @Test
  void staysInsideItsSubtree() {
    store.loam("secret", "=", "hidden");
    store.apocrypha("peek", "=", "!secret");
    assertThat(store.apocrypha("peek")).isEmpty();
    store.apocrypha("peek", "beneath", "=", "x");
    assertThat(store.apocrypha("-c", "@", "x")).isEqualTo("secret = beneath\n");
    assertThat(store.loam("secret")).isEqualTo("hidden\n");
  }

  @Test
  void setWithoutAPathReplacesTheListenersRoot() {
    store.loam("other", "=", "1");
    store.apocrypha("a", "=", "1");
    store.apocrypha("--set", "{\"b\": false}");
    assertThat(store.apocrypha()).isEqualTo("{'b': False}\n");
    assertThatThrownBy(() -> store.apocrypha("--set", "3")).hasMessageContaining("an object");
    assertThatThrownBy(() -> store.apocrypha("--del")).hasMessageContaining("needs a path");
    store.apocrypha("--set", "{}");
    assertThat(store.apocrypha("--edit")).isEqualTo("{}\n");
    assertThat(store.loam("--keys")).isEqualTo("other\n");
  }

  @Test
  void loamsOwnWordsAreNamesAndEmptyWordsAreDropped() {
    store.apocrypha("--json", "", "\\a", "--stat", "=", "--ttl", "5m");
    assertThat(store.apocrypha()).isEqualTo("{'--json': {'\\\\a': {'--stat': ['--ttl', '5m']}}}\n");
  }
}
