package dev.loam.cli.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Settings;
import dev.loam.Value;
import dev.loam.cli.InProcessShell;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.embedded.Embedded;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Small records take short cuts from the file to the store, which must change nothing. */
class RecordImportTest {
  private static final List<String> NAMES =
      List.of("b", "a", "ab", "", "é", "\\u0061", "q\\\"", "$bytes", "$", "n".repeat(600));

  private static final List<String> VALUES =
      List.of(
          "1",
          "-0.10e+3",
          "9".repeat(1000),
          "true",
          "null",
          "\"\"",
          "\"AA==\"",
          "\"!ref\"",
          "\"é😀\\u0100\"",
          "\"a\\nb\"",
          "\"" + "x".repeat(500) + "\"",
          "\"" + "é".repeat(500) + "\"",
          "{}",
          "{\"b\":1,\"a\":2}",
          "[1,{\"a\":[]}]");

  @TempDir Path home;
  private InProcessShell shell;

  @BeforeEach
  void start() {
    shell = new InProcessShell(home);
    shell.environment.put("LOAM_STORE", home.resolve("store").toString());
  }

  @Test
  void anyRecordsImportAsThePlainParserReadsThem() throws IOException {
    Random random = new Random(3);
    List<String> names = new ArrayList<>();
    StringJoiner object = new StringJoiner(",\n", "{", "}");
    StringJoiner lines = new StringJoiner("\n");
    Map<String, Value> expected = new HashMap<>();
    for (int row = 0; row < 3000; row++) {
      varyNames(names, random);
      List<String> members = new ArrayList<>();
      for (String name : names) {
        String value = random.nextInt(3) > 0 ? "7" : VALUES.get(random.nextInt(VALUES.size()));
        members.add("\"" + name + (random.nextInt(9) == 0 ? "\" : " : "\":") + value);
      }
      members.add(random.nextInt(4) == 0 ? 0 : members.size(), "\"id\":" + row);
      String record = "{" + String.join(",", members);
      expected.put(Integer.toString(row), Value.parse(record + "}"));
      record += random.nextInt(9) == 0 ? ", /* End. */ }" : "}";
      object.add("\"" + row + "\":" + record);
      lines.add(record);
    }
    shell.pipe(object.toString(), "whole", "--import", "-").ok();
    shell.pipe(lines.toString(), "rows", "--import", "-", "--format", "jsonl", "--key", "id").ok();
    for (String key : List.of("whole", "rows")) {
      assertThat(Value.parse(shell.loam("--json", key).ok())).isEqualTo(Value.object(expected));
    }
  }

  /** Most records have the names of the one before. */
  private static void varyNames(List<String> names, Random random) {
    switch (random.nextInt(12)) {
      case 0, 1 -> names.add(NAMES.get(random.nextInt(NAMES.size())));
      case 2 -> names.subList(random.nextInt(names.size() + 1), names.size()).clear();
      case 3 -> Collections.shuffle(names, random);
      case 4 -> {
        for (int left = random.nextInt(10) == 0 ? 62 : 0; left > 0; left--) {
          names.add("w" + left);
        }
      }
      default -> {}
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1 << 30})
  void aFileOfSeveralCommitsIsTheSameWhetherItIsKeptOrReadAgain(long roomBytes) throws IOException {
    shell.loam("in", "--policy", "{\"index\": [\"n\"]}").ok();
    shell.loam("in", "--set", "{\"r5\": {\"old\": 1}, \"z\": 1}").ok();
    String rest = ",\"list\":[" + "0,".repeat(59) + "0]}";
    StringJoiner json = new StringJoiner(",", "{", "}");
    for (int row = 0; row < 11_000; row++) {
      json.add("\"r" + row + "\":{\"n\":" + row % 100 + rest);
    }
    Path file = Files.writeString(home.resolve("a.json"), json.toString());
    Destination destination = new Destination(Key.of("in"), Destination.Mode.GUARDED, false);
    try (Source source = Source.open(file.toString(), InputStream.nullInputStream(), home);
        Backend backend = Embedded.open(home.resolve("store"), Settings.DEFAULTS)) {
      Import.checked(source, null, RowOptions.NONE, destination, roomBytes).writeTo(backend);
    }
    assertThat(shell.loam("in", "--find", "--where", "n=5", "--count").ok()).isEqualTo("110\n");
    assertThat(shell.loam("in", "--keys").ok()).hasLineCount(11_001);
    assertThat(Value.parse(shell.loam("in", "r5", "--json").ok()))
        .isEqualTo(Value.parse("{\"old\":1,\"n\":5" + rest));
    assertThat(shell.loam("--check").ok()).startsWith("ok");
  }
}
