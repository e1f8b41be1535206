package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.loam.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Ruby and PyYAML read what Loam exports, and Loam imports what they write. */
class YamlPeersTest {
  private static final String PEERS = Sandbox.PROJECT + "/e2e/src/test/resources/yaml-peers/";
  private static final String RUBY = "ruby '" + PEERS + "peer.rb'";

  /** Debian's python3-yaml belongs to this Python, which need not be the first on the PATH. */
  private static final String PYTHON = "/usr/bin/python3 '" + PEERS + "peer.py'";

  /** The pieces of generated strings, which are YAML's own syntax and the looks of its types. */
  private static final List<String> PIECES =
      List.of(
          ("0|1|7|9|12|e|E|e+3|.|-|+|_|,|:|: |0x|0o|0b|a|F|y|n|no|On|true|NULL|~|.inf|.nan|2024-01-01"
                  + "|T10:00:00Z|<<|=|#| #|!|&|*|?|@|`|%|>|[|]|{|}|'|\"|\\|\\L|\\P|---|...| |  |\t|\n|\n"
                  + "|\n\n|\r|\0|\033|\177|\u0085|\u00a0|\u2028|\u2029|\ufeff|é|😀|a few plain words ")
              .split("\\|", -1));

  @RegisterExtension final Sandbox box = new Sandbox();

  @Test
  @Tag("ci")
  void rubyAgreesOnGeneratedStringsAndEveryCodePoint() {
    Extras.assume("ruby");
    List<String> strings = new ArrayList<>(generated(10_000));
    strings.addAll(everyCodePoint());
    assertReadsExport(RUBY, strings);
    assertImportsWhatItWrites(RUBY, strings);
  }

  @Test
  @Tag("ci")
  void pyYamlAgreesOnGeneratedStrings() {
    assumeTrue(box.bash("/usr/bin/python3 -c 'import yaml'").status() == 0, "PyYAML is missing");
    List<String> strings = generated(3_000);
    assertReadsExport(PYTHON, strings);
    // PyYAML leaves three things unquoted that Ruby and Loam read otherwise: a colon in front makes
    // a key a symbol, -.5 is a number, and a bare U+0085 is a line break even to PyYAML.
    assertImportsWhatItWrites(
        PYTHON, without(strings, text -> text.matches("(?s)(:|[-+]\\.\\d).*|.*\u0085.*")));
  }

  @Test
  void aPStoreFileIsRefusedWithTheCommandThatConvertsIt() {
    Extras.assume("ruby");
    box.bash("ruby -rpstore -e 'PStore.new(\"FILE\").transaction { |s| s[:done] = [1] }'").ok();
    String refusal = box.loam("--import", "FILE").failure(2);
    box.bash(refusal.substring(refusal.indexOf("ruby -"))).ok();
    box.loam("--import", "state.yml").ok();
    assertThat(box.loam("--json").ok()).isEqualTo("{\"done\":[1]}\n");
  }

  private void assertReadsExport(String peer, List<String> strings) {
    box.write("in.json", document(strings).toJson());
    String script = "loam -r out --import in.json && loam out --export yaml | " + peer + " read";
    assertHolds(box.bash(script).ok(), strings);
  }

  /** One line separator in a file decides how all of it is parsed, so both ways are tried. */
  private void assertImportsWhatItWrites(String peer, List<String> all) {
    List<String> withoutSeparators =
        without(all, text -> Stream.of("\u2028", "\u2029", "\\L", "\\P").anyMatch(text::contains));
    for (List<String> strings : List.of(all, withoutSeparators)) {
      box.write("in.json", document(strings).toJson());
      box.bash(peer + " write <in.json >in.yaml && loam -r in --import in.yaml").ok();
      assertHolds(box.loam("--json", "in").ok(), strings);
    }
  }

  /** Each string stands as a key, as a member's value and as an item. */
  private static Value document(List<String> strings) {
    return Value.list(strings.stream().map(YamlPeersTest::sample).toList());
  }

  private static Value sample(String text) {
    return Value.list(Value.object(Map.of(text, Value.of(text))), Value.of(text));
  }

  private static void assertHolds(String json, List<String> strings) {
    List<Value> samples = Value.parse(json).asList();
    assertThat(samples.size()).isEqualTo(strings.size());
    for (int i = 0; i < strings.size(); i++) {
      assertThat(samples.get(i)).isEqualTo(sample(strings.get(i)));
    }
  }

  private static List<String> without(List<String> strings, Predicate<String> isLeftOut) {
    return strings.stream().filter(isLeftOut.negate()).toList();
  }

  private static List<String> generated(int count) {
    Random random = new Random(count);
    List<String> strings = new ArrayList<>(List.of("", "|", "1234e56"));
    while (strings.size() < count) {
      StringBuilder text = new StringBuilder();
      for (int left = 1 + random.nextInt(random.nextInt(10) == 0 ? 80 : 5); left > 0; left--) {
        text.append(PIECES.get(random.nextInt(PIECES.size())));
      }
      strings.add(text.toString());
    }
    return strings;
  }

  /** The blocks that YAML treats specially come one code point at a time, and the rest in runs. */
  private static List<String> everyCodePoint() {
    List<String> strings = new ArrayList<>();
    for (int start = 0; start <= Character.MAX_CODE_POINT; start += 256) {
      int[] block = IntStream.range(start, start + 256).toArray();
      if (start == 0 || start == 0x2000 || start == 0xFE00 || start == 0xFF00) {
        for (int codePoint : block) {
          String one = Character.toString(codePoint);
          strings.addAll(List.of(one, "a" + one + "b", "a " + one + " b", one + "\n" + one));
        }
      } else if (start < Character.MIN_SURROGATE || start > Character.MAX_SURROGATE) {
        strings.add(new String(block, 0, block.length));
      }
    }
    return strings;
  }
}
