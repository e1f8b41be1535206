package dev.loam.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The words for items, moves and reading, each on the same small store. */
class ListWordsTest {
  private static final String TREE =
      "{\"l\":[{\"n\":1,\"t\":[1,2,1]},\"b\",\"c\"],\"o\":{\"x\":{\"y\":1}}}";

  @TempDir Path home;
  private InProcessShell shell;

  @BeforeEach
  void fillStore() {
    shell = new InProcessShell(home);
    shell.pipe(TREE, "--import", "-").ok();
  }

  private InProcessShell.Call loam(String words) {
    return shell.loam(words.replace('\'', '"').split(" ", -1));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          l -3 t -2                   | 2
          l --slice 1 --json          | ['b','c']
          l --json --slice -9 -2      | [{'n':1,'t':[1,2,1]}]
          o x --keys --json           | ['y']
          o @ --json                  | ``
          o @ 1 --context             | o = x = y
          l 9 --default -1            | -1
          l 1 x --default =           | =
          --default no l 1            | b
          none --json --default [1]   | [1]
          none --json --default text  | 'text'
          o --tree --depth 0          | o: {1 member}
          l 0 --tree --depth 1        | l 0/├── n: 1/└── t: [3 items]
          """)
  void aReadPrints(String words, String lines) {
    assertThat(loam(words).ok().strip()).isEqualTo(lines.replace('\'', '"').replace('/', '\n'));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          l 0 --del                   | l   | ['b','c']
          l -1 = x                    | l 2 | 'x'
          l 0 t - 1 1                 | l 0 | {'n':1,'t':[2]}
          l 0 - n t                   | l   | [{},'b','c']
          l 0 t --trim 0              | l 0 | {'n':1,'t':[]}
          l --append [null]           | l 3 | [null]
          l --shift                   | l   | ['b','c']
          l --trim 0                  | l   | ``
          l 0 --move o z              | l   | ['b','c']
          -r o x --copy l -1          | l 2 | {'y':1}
          -r o x --move o             | o   | {'y':1}
          o --move \\--x              | \\--x x | {'y':1}
          flags = --move --default    | flags | ['--move','--default']
          """)
  void aWriteLeaves(String words, String key, String json) {
    loam(words).ok();
    assertThat(loam(key + " --json").ok().strip()).isEqualTo(json.replace('\'', '"'));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          l 3                         | past the end of l; give one from 0 to 2
          l -4 --del                  | past the end
          l 0 t 3 = x                 | past the end of l 0 t
          l first                     | name an item by its index
          --ttl 1h l 1 = x            | items end with the list
          l --append {                | malformed JSON
          l --trim -1                 | a whole number
          l --slice x                 | an integer
          o --shift                   | only a list
          o --move o x z              | into itself
          o --move l                  | -r before the path
          o --copy l -r               | must stand before the path
          o --move \\                 | is a variable unset
          o x --ttl 1h = 1            | must stand before the path
          o --json x                  | stands after an option
          --default x o --keys        | does not go with
          o --tree --depth 1 --json   | does not go with
          """)
  void aSlipChangesNothing(String words, String cause) {
    assertThat(loam(words).failure(2)).contains(cause);
    assertThat(loam("--json").ok().strip()).isEqualTo(TREE);
  }

  @ParameterizedTest
  @CsvSource({"l -3 n, 0", "o, 0", "l 3, 1", "l 1 x, 1", "none, 1"})
  void existenceIsOnlyAStatus(String path, int status) {
    assertThat(loam(path + " --exists")).isEqualTo(new InProcessShell.Call(status, "", ""));
  }

  @Test
  void aDefaultMayBeEmptyAndItemsMayComeFromInput() {
    assertThat(shell.loam("--default", "", "none").ok()).isEqualTo("\n");
    shell.pipe("{\n}", "new", "--append", "-").ok();
    shell.pipe("1\n[2]\n", "--stdin", "new", "--append").ok();
    assertThat(loam("new --json").ok()).isEqualTo("[{},1,[2]]\n");
  }

  @Test
  void salvageMakesTheSameChangesAgain() {
    shell.pipe(Collections.nCopies(9_000, "1").toString(), "long", "--set", "-").ok();
    for (String words :
        List.of(
            "l 1 --del",
            "l -1 = x",
            "o x --move o z",
            "long --trim 4000",
            "long --copy o long",
            "-r o --move l 0",
            "long --move far away")) {
      loam(words).ok();
    }
    String salvaged = home.resolve("salvaged").toString();
    shell.loam("--salvage", salvaged).ok();
    assertThat(shell.loam("--store", salvaged, "--json").ok()).isEqualTo(loam("--json").ok());
    assertThat(loam("far away --find --count").ok()).isEqualTo("4000\n");
  }
}
