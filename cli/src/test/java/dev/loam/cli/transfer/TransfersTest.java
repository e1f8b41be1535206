package dev.loam.cli.transfer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Value;
import dev.loam.cli.InProcessShell;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.DeflaterOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TransfersTest {
  private static final List<String> AWKWARD =
      List.of(
          "",
          "no",
          "1.10",
          "2024-01-01",
          "~",
          "null",
          ":sym",
          "<<",
          "a: b",
          " x ",
          "- y",
          "#",
          "\n",
          "a\r\nb\t",
          "\0\u007f\u0085\u2028\uFEFF",
          "é😀",
          "$bytes",
          "$$bytes",
          "AA==",
          "---",
          "0x1F",
          "'\"\\",
          "!ref",
          "plain",
          "long name ".repeat(150));

  @TempDir Path home;
  private InProcessShell shell;

  @BeforeEach
  void start() {
    shell = new InProcessShell(home);
  }

  private InProcessShell.Call load(String name, byte[] content) throws IOException {
    return shell.loam("in", "--import", Files.write(home.resolve(name), content).toString());
  }

  private InProcessShell.Call load(String name, String text) throws IOException {
    return load(name, text.getBytes(UTF_8));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a.json  | {"a": "b", "a": "c"}                      | {"a": "c"}
          a.json  | {"a": {"x": 1, "x": 2}, "a": {"y": [3]}}  | {"a": {"y": [3]}}
          a.json  | {"$bytes": 1, "$bytes": "AA=="}           | {"$bytes": "AA=="}
          a.jsonl | {"a": [1], "a": 2}~{"a": 3}               | [{"a": 2}, {"a": 3}]
          a.jsonl | ~[1, 2]~                                  | [[1, 2]]
          a.json  | // One.~{"a": [1,], /* Two. */ "b": "//",} | {"a": [1], "b": "//"}
          a.yaml  | a: {x: 1}~a: {y: 2}                       | {"a": {"y": 2}}
          a.yaml  | [1234e56, 1.0e3, 0o17, 1.0e+3, !!float 1e3] | ["1234e56", "1.0e3", "0o17", 1.0e+3, 1e3]
          a.yaml  | <<: {a: 1, b: 1, b: 2}~<<: {a: 3}         | {"a": 3, "b": 2}
          a.yaml  | !!merge <<: {a: 1}~b: !!bool yes          | {"a": 1, "b": true}
          a.yaml  | :task: :app:test~! ':a: b': 1             | {"task": ":app:test", "a: b": 1}
          a.yaml  | ---~# Nothing.~---~a: 1~---               | {"a": 1}
          a.txt   | # A comment.~a: 1                         | {"a": 1}
          a.yaml  | t: "one\\Ltwo\\P"                         | {"t": "one\\u2028two\\u2029"}
          a.yaml  | t: 'one^  two'                            | {"t": "one^two"}
          a.yaml  | "k^k": "one ^ two"                        | {"k^k": "one ^ two"}
          a.yaml  | t: one^two                                | {"t": "one^two"}
          a.yaml  | t:\tC:\\Logs                              | {"t": "C:\\\\Logs"}
          """)
  void readsFilesAsPeopleHaveThem(String name, String text, String json) throws IOException {
    InProcessShell.Call call = load(name, text.replace('~', '\n').replace('^', '\u2028'));
    call.ok();
    assertThat(call.err()).isEmpty();
    assertThat(stored()).isEqualTo(Value.parse(json.replace('^', '\u2028')));
  }

  @Test
  void anOverriddenMemberLeavesNoTraceEvenIfTheImportIsCommittedInParts() throws IOException {
    String stored = "{\"early\": {\"kept\": 1}, \"late\": {\"kept\": 1}}";
    shell.loam("in", "--set", stored).ok();
    String json =
        """
        {"early": 0, "list": [%s1], %s, "late": {"lost": 1}, "large": %s,
         "early": {"new": 1}, "late": {"new": 1}, "list": [2]}"""
            .formatted(
                "0,".repeat(50_000),
                members(101_000, 0).replaceAll("[{}]", ""),
                members(33, 1 << 20));
    load("a.json", json).ok();
    assertThat(shell.loam("in", "large", "--stat").ok()).doesNotContain("\"version\":0");
    for (String name : List.of("early", "late")) {
      assertThat(shell.loam("--json", "in", name).ok()).isEqualTo("{\"kept\":1,\"new\":1}\n");
    }
    assertThat(shell.loam("--json", "in", "list").ok()).isEqualTo("[2]\n");
  }

  private Value stored() {
    return Value.parse(shell.loam("--json", "in").ok());
  }

  @ParameterizedTest
  @ValueSource(strings = {"json", "yaml"})
  void anExportImportsBackToTheSameValues(String format) throws IOException {
    Random random = new Random(7);
    Map<String, Value> members = new HashMap<>();
    for (int i = 0; i < 2_000; i++) {
      members.put("m" + i, anyValue(random, 3));
    }
    members.put("wide", Value.of("😀".repeat(600_000)));
    Value original = Value.object(members);
    shell.pipe(original.toJson(), "out", "--set", "-").ok();
    load("file." + format, shell.loam("out", "--export", format).ok()).ok();
    assertThat(stored().asMap()).containsExactlyEntriesOf(original.asMap());
  }

  private static Value anyValue(Random random, int depth) {
    int kind = random.nextInt(depth == 0 ? 3 : 5);
    if (kind == 0) {
      return Value.of(AWKWARD.get(random.nextInt(AWKWARD.size())));
    } else if (kind == 1) {
      List<Value> literals =
          Value.parse("[null,true,false,0,-0,1.10,1e3,-2.5E-7,123456789012345678901234567890]")
              .asList();
      return literals.get(random.nextInt(literals.size()));
    } else if (kind == 2) {
      byte[] bytes = new byte[random.nextInt(4)];
      random.nextBytes(bytes);
      return Value.of(bytes);
    }
    Map<String, Value> members = new HashMap<>();
    for (int left = random.nextInt(4); left > 0; left--) {
      members.put(AWKWARD.get(random.nextInt(AWKWARD.size())), anyValue(random, depth - 1));
    }
    return kind == 3 ? Value.object(members) : Value.list(new ArrayList<>(members.values()));
  }

  @Test
  void objectsMergeAndAllElseIsReplaced() throws IOException {
    load("a.json", "{\"kept\": 1, \"o\": {\"a\": 1}, \"l\": [1, 2], \"s\": 1, \"n\": 1}").ok();
    load("b.json", "{\"o\": {\"b\": 2}, \"l\": [3], \"s\": {\"x\": {}}, \"n\": null}").ok();
    assertThat(stored().toJson())
        .isEqualTo("{\"kept\":1,\"l\":[3],\"n\":null,\"o\":{\"a\":1,\"b\":2},\"s\":{\"x\":{}}}");
  }

  @Test
  void jsonLinesAreAListOrAtTheRootAreMerged() throws IOException {
    String lines = "\uFEFF{\"a\": {\"x\": 1}}\r\n\r\n{\"a\": {\"y\": 2}}";
    load("records.jsonl", lines).ok();
    assertThat(stored().toJson()).isEqualTo("[{\"a\":{\"x\":1}},{\"a\":{\"y\":2}}]");
    shell.pipe(lines, "--import", "-", "--format", "jsonl").ok();
    assertThat(shell.loam("--json", "a").ok()).isEqualTo("{\"x\":1,\"y\":2}\n");
  }

  @Test
  void readsWhatRubysYamlStoreWrites() throws IOException {
    String yaml =
        """
        ---
        :a b: :done
        x: ":no"
        1:
        :t: 1970-01-01 00:00:00.000000000 Z
        :b: !binary |-
          /wA=
        :l: &1
        - 1.0e+20
        - .nan
        :m: *1
        :s: !ruby/struct:S
          a: 012
        :e: !ruby/symbol
        !!str '<<': ::1
        """;
    InProcessShell.Call call = load("state.store", yaml);
    call.ok();
    assertThat(call.err()).hasLineCount(1).contains("tags", "!ruby/struct:S, !ruby/symbol");
    assertThat(stored())
        .isEqualTo(
            Value.parse(
                """
                {"a b": ":done", "x": ":no", "1": null, "t": "1970-01-01 00:00:00.000000000 Z",
                 "b": {"$bytes": "/wA="}, "l": [1.0e+20, ".nan"], "m": [1.0e+20, ".nan"],
                 "s": {"a": "012"}, "e": "", "<<": "::1"}"""));
  }

  @Test
  void aMappingsOwnMembersBeatThoseItMerges() throws IOException {
    load("a.yml", "a: &a {x: +1, y: .5}\nb: &b {<<: *a, z: 0x10}\nc: {<<: [{z: 1}, *b], x: 2}")
        .ok();
    assertThat(stored().fetch("c").toJson()).isEqualTo("{\"x\":2,\"y\":0.5,\"z\":1}");
  }

  @Test
  void readsApocryphasCompressedFileButNotOneCutShort() throws IOException {
    byte[] file = compressed("{\"colors\": [\"red\"]}", 0);
    assertThat(load(".db.json", Arrays.copyOf(file, file.length - 2)).failure(2))
        .contains("compressed data is damaged");
    load(".db.json", file).ok();
    assertThat(stored().toJson()).isEqualTo("{\"colors\":[\"red\"]}");
  }

  @Test
  void filesThatExpandHugelyAreRefused() throws IOException {
    assertThat(load("blank.json", compressed("[", 80)).failure(2)).contains("64 MiB");
    StringBuilder yaml = new StringBuilder("a0: &a0 [x]\n");
    for (int i = 1; i < 20; i++) {
      yaml.append("a%d: &a%d [%s]\n".formatted(i, i, ("*a" + (i - 1) + ", ").repeat(9)));
    }
    assertThat(load("laughs.yaml", yaml.toString()).failure(2)).contains("1,000,000 values");
    assertThat(shell.loam().ok()).isEmpty();
  }

  private static byte[] compressed(String text, int mebibytesOfBlanks) throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (OutputStream out = new DeflaterOutputStream(file)) {
      out.write(text.getBytes(UTF_8));
      byte[] blanks = " ".repeat(1 << 20).getBytes(UTF_8);
      for (int i = 0; i < mebibytesOfBlanks; i++) {
        out.write(blanks);
      }
    }
    return file.toByteArray();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a.json  | {"a": 1,~"b": }            | line 2
          a.json  | {"a": [1,~,]}              | line 2
          a.json  | {"a": 1}~{"b": 2}          | line 2: more follows
          a.json  | {"a": 1,~"b": "ÿ"}         | line 2: the text is not UTF-8
          a.json  | {"a": 1,~"b": "\\ud800"}   | line 2: the text is not Unicode
          a.json  | ~                          | no JSON
          a.jsonl | {"a": 1}~2~{"b"            | line 3
          a.jsonl | [~1,~2]                    | add --format json
          a.yaml  | a: 1~b: [~                 | line 3
          a.yaml  | a: 1~:a: 2                 | line 2: the name "a" stands twice
          a.yaml  | 1: a~"1": b                | line 2: the name "1" stands twice
          a.yaml  | a: "\\L"~b: [~            | line 3
          a.yaml  | a: 1~b: *c                 | line 2: the alias "c" has no anchor
          a.yaml  | a: 1~b: &b [*b]            | line 2: the alias "b" stands inside
          a.yaml  | a: 1~---~b: 2              | line 3: a second document
          a.yaml  | a: 1~[b]: 2                | line 2: a key is
          a.yaml  | a: 1~b: ÿ                  | line 2: the text is not UTF-8
          a.yaml  | ---~                       | no YAML
          """)
  void aFaultyFileNamesTheLineAndChangesNothing(String name, String text, String cause)
      throws IOException {
    assertThat(load(name, text.replace('~', '\n').getBytes(ISO_8859_1)).failure(2))
        .contains(name, cause);
    assertThat(home.resolve(".local")).doesNotExist();
  }

  @Test
  void theLimitsHoldAndAreNamed() throws IOException {
    load("a.json", "[".repeat(256) + "]".repeat(256)).ok();
    assertThat(load("a.json", "[".repeat(257) + "]".repeat(257)).failure(2)).contains("256");
    assertThat(load("a.yaml", "[".repeat(100_000)).failure(2)).contains("256");
    assertThat(load("a.json", "{\"" + "n".repeat(4097) + "\": 1}").failure(2)).contains("4 KiB");
    assertThat(load("a.yaml", "a: " + "1".repeat(1001)).failure(2)).contains("1,000 digits");
  }

  @Test
  void aFileThatIsCutIntoPartsIsStillOneCommitIfItFits() throws IOException {
    String json =
        "{\"a\":{\"list\":[" + "0,".repeat(50_000) + "1]},\"b\":" + members(50_000, 1) + "}";
    load("a.json", json).ok();
    assertThat(stored()).isEqualTo(Value.parse(json));
    assertThat(shell.loam("in", "--stat").ok()).contains("\"version\":0");
  }

  @Test
  void aLargerFileIsCheckedWholeAndCanBeImportedAgain() throws IOException {
    String json = "{\"list\":[" + "0,".repeat(50_000) + "1],\"wide\":" + members(34, 1 << 20) + "}";
    load("a.json", json + "!").failure(2);
    assertThat(shell.loam().ok()).isEmpty();
    load("a.json", json).ok();
    load("a.json", json).ok();
    assertThat(shell.loam("in", "list", "--stat").ok()).contains("\"size\":50001");
    assertThat(shell.loam("in", "wide", "--keys").ok()).hasLineCount(34);
  }

  @Test
  void aNameIsFoundAgainAmongMoreThanMemoryHolds() throws IOException {
    StringJoiner json = new StringJoiner(",", "{", "}");
    for (int i = 0; i < 100_000; i++) {
      json.add("\"" + (100_000 + i) + "\":0");
    }
    // These still ascend, and are long enough to overflow into files.
    String tail = "x".repeat(4000);
    for (int i = 0; i < 2500; i++) {
      json.add("\"" + (200_000 + i) + tail + "\":{\"old\":1}");
    }
    for (String name : List.of("100007", "200000" + tail, "202499" + tail)) {
      json.add("\"" + name + "\":{\"new\":1}");
    }
    load("a.json", json.toString()).ok();
    assertThat(shell.loam("in", "--find", "--where", "old", "--count").ok()).isEqualTo("2498\n");
    assertThat(shell.loam("in", "--find", "--where", "new", "--count").ok()).isEqualTo("3\n");
  }

  private static String members(int count, int length) {
    return IntStream.range(0, count)
        .mapToObj(i -> "\"" + i + "\":\"" + "x".repeat(length) + "\"")
        .collect(Collectors.joining(",", "{", "}"));
  }
}
