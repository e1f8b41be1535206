package dev.loam.internal.commands.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OperatorsTest {
  private final QueryRunner store = new QueryRunner();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          users  --del                     | 2 | name 2 of the path is empty
          users \\ = x                     | 2 | is empty
          users ! --del                    | 2 | is empty
          users  ann                       | 2 | is empty
          -r \\ ann --del                  | 2 | is empty
          users !\\ --incr                 | 2 | is empty
          users \\ --policy {}             | 2 | is empty
          --ttl --json a = 1               | 2 | --ttl cannot take "--json"
          users --dell                     | 2 | no option or operator
          users ann --ttl 5m = x           | 2 | must stand before the path
          = x                              | 2 | needs a path
          -r --del                         | 2 | needs a path
          --set {}                         | 2 | needs a path
          users ann --del now              | 2 | one word too many
          users ann =                      | 2 | a word is missing
          users = x                        | 2 | put -r
          users --del                      | 2 | put -r
          users --pop                      | 2 | put -r
          a = x --ttl 5m                   | 2 | among the values
          a + x --ttl=5m                   | 2 | among the values
          a = x --del                      | 2 | among the values
          a = x --watch                    | 2 | among the values
          users --after 5                  | 2 | must stand after the operator
          users + x                        | 2 | it holds an object
          users ann x = 1                  | 2 | it holds a string
          users ann x                      | 2 | it holds a string
          list - a c                       | 2 | "c" from list
          list - a a                       | 2 | not there
          users - ann bob                  | 2 | "bob" from users
          list --keys                      | 2 | it holds a list
          list --get                       | 2 | it holds a list
          users ann --incr                 | 2 | not an integer
          a --incr 1.5                     | 2 | not an integer
          a --set {"a":                    | 2 | malformed JSON
          --ttl 5 a = 1                    | 2 | needs a unit
          --ttl 5m --idle 5m a = 1         | 2 | not both
          --ttl 5m list --pop              | 2 | does not go with
          --if-absent list                 | 2 | does not go with
          --if-revision x a = 1            | 2 | whole number
          a --policy {"tll":"1s"}          | 2 | the fields are
          --store /tmp a = 1               | 2 | only on the command line
          a --put                          | 2 | only on the command line
          a --lock -- true                 | 2 | only on the command line
          --ttl 1h a --every=1h -- true    | 2 | --every works only on the command line
          a --editor                       | 2 | only on the command line
          a --import file                  | 2 | only on the command line
          !nowhere = 1                     | 2 | it is missing
          -s nowhere                       | 1 | nowhere is missing
          -s nowhere a = 1                 | 1 | nowhere is missing
          -s nowhere --pop                 | 1 | nowhere is missing
          --if-absent users ann = 2        | 3 | exists
          --if-revision 99 users ann --del | 3 | not 99
          """)
  void aRefusalSaysWhyAndChangesNothing(String line, int status, String cause) {
    store.loam("users", "ann", "=", "x");
    store.loam("list", "=", "a", "b");
    String before = store.loam("--stat");
    assertThatThrownBy(() -> store.loam(line.split(" ", -1)))
        .hasMessageContaining(cause)
        .isInstanceOfSatisfying(
            LoamException.class, e -> assertThat(ExitStatus.of(e)).isEqualTo(status));
    assertThat(store.loam("--stat")).isEqualTo(before);
  }

  @Test
  void anyTextCanBeANameAndAValue() {
    for (String text :
        List.of("=", "-", "--", "--del", "-5", "!x", "\\", "@", "--ttl=5m", "é 😀")) {
      store.loam("\\" + text, "=", text);
      assertThat(store.loam(QueryLine.escaped(text), "--get")).isEqualTo(text);
    }
    store.loam("a", "=", "--", "x", "--ttl", "");
    assertThat(store.loam("--json", "a")).isEqualTo("[\"x\",\"--ttl\",\"\"]\n");
  }

  @Test
  void aReadGoesThroughTheEmptyName() {
    store.loam("p", "--set", "{\"\":{\"name\":\"x\"}}");
    assertThat(store.loam("p", QueryLine.escaped(""), "name")).isEqualTo("x\n");
    assertThat(store.loam("p", "\\", "--keys")).isEqualTo("name\n");
    assertThat(store.loam("p", "\\", "--stat")).contains("\"size\":1");
    assertThat(store.loam("p", "\\", "--policy")).isEqualTo("{}\n");
  }

  @Test
  void valuesComeBackExactly() {
    String json = "{\"a\":false,\"b\":0,\"c\":\"\",\"d\":null,\"e\":[],\"f\":{},\"g\":[1.10]}";
    store.loam("v", "--set", json);
    assertThat(store.loam("--json", "v")).isEqualTo(json + "\n");
    assertThat(store.loam("v"))
        .isEqualTo("{'a': False, 'b': 0, 'c': '', 'd': None, 'e': [], 'f': {}, 'g': [1.10]}\n");
    assertThat(store.loam("v", "a") + store.loam("v", "c") + store.loam("v", "e"))
        .isEqualTo("false\n\n");
    assertThat(store.loam("v", "f")).isEqualTo("{}\n");
  }

  @Test
  void aRemovalPrunesWhatItEmpties() {
    store.loam("a", "--set", "{\"b\": {\"c\": [1, {\"d\": 2}, 1]}, \"e\": true}");
    store.loam("a", "b", "c", "-", "1", "{'d': 2}");
    assertThat(store.loam("--json", "a", "b", "c")).isEqualTo("[1]\n");
    assertThat(store.loam("a", "b", "c", "--pop")).isEqualTo("1\n");
    assertThat(store.loam("a", "--keys")).isEqualTo("e\n");
    store.loam("a", "e", "-", "true");
    assertThat(store.loam()).isEmpty();
    assertThat(store.loam("--json")).isEqualTo("{}\n");
  }

  @Test
  void modifiersShapeTheResults() {
    store.loam("a", "b", "=", "x", "y");
    store.loam("a", "c", "d", "=", "x");
    assertThat(store.loam("-c", "a", "b")).isEqualTo("a = b = x\na = b = y\n");
    assertThat(store.loam("-0", "a", "--keys")).isEqualTo("b\0c\0");
    assertThat(store.loam("--json", "a", "-k")).isEqualTo("[\"b\",\"c\"]\n");
    assertThat(store.loam("a", "c", "@", "x")).isEqualTo("d\n");
    assertThat(store.loam("--json", "-c", "@", "x"))
        .isEqualTo("[[\"a\",\"b\"],[\"a\",\"c\",\"d\"]]\n");
    assertThat(store.loam("-t", "a") + store.loam("-t", "z")).isEqualTo("1518324872\n0\n");
    assertThat(store.loam("a", "--tree"))
        .isEqualTo("a\n├── b\n│   ├── [0]: x\n│   └── [1]: y\n└── c\n    └── d: x\n");
  }

  @Test
  void conditionsAndCounters() {
    assertThat(store.loam("--if-absent", "n", "--incr")).isEqualTo("1\n");
    String revision = Value.parse(store.loam("n", "--stat")).fetch("revision").asString();
    assertThat(store.loam("--if-revision=" + revision, "n", "--incr", "-5")).isEqualTo("-4\n");
  }

  @Test
  void readsRenewIdleNodesAndMetadataDoesNot() {
    store.loam("--idle", "10s", "a", "=", "x");
    store.nowMillis += 1_000;
    assertThat(List.of("a", "a --get", "a --edit", "--json a")).allMatch(this::renews);
    assertThat(List.of("a --stat", "-t a", "a --export", "--keys")).noneMatch(this::renews);
  }

  private boolean renews(String line) {
    var context = store.reading();
    Query.parse(List.of(line.split(" ", -1))).run(context);
    return !context.takeRenewals().isEmpty();
  }

  @Test
  void deadlinesAndPolicies() {
    store.loam("cache", "--policy", "{\"ttl\": \"1m\"}");
    assertThat(store.loam("cache", "--policy")).isEqualTo("{\"ttl\":\"1m\"}\n");
    for (String name : List.of("kept", "later", "plain")) {
      store.loam("cache", name, "=", "x");
    }
    store.loam("cache", "kept", "--expire", "never");
    store.loam("cache", "later", "--expire", "2m");
    store.nowMillis += 60_000;
    assertThat(store.loam("cache", "--keys")).isEqualTo("kept\nlater\n");
    store.nowMillis += 60_000;
    assertThat(store.loam("cache", "--keys")).isEqualTo("kept\n");
  }

  @Test
  void valuesComeFromStandardInput() throws IOException {
    piped(new byte[] {'a', '\n', 0, 'b'}, "-0", "--stdin", "list", "=");
    piped(new byte[0], "--stdin", "list", "+");
    assertThat(store.loam("--json", "list")).isEqualTo("[\"a\\n\",\"b\"]\n");
    piped(new byte[] {-1, '\''}, "file", "bytes", "--put");
    assertThat(store.loam("file")).isEqualTo("{'bytes': b\"\\xff'\"}\n");
    assertThatThrownBy(() -> piped(new byte[0], "--stdin", "list", "="))
        .hasMessageContaining("a word is missing");
    assertThatThrownBy(() -> piped(new byte[] {'\n', -1}, "--stdin", "list", "="))
        .hasMessageContaining("item 2 of standard input is not UTF-8");
    piped(new byte[16 << 20], "large", "--put");
    assertThatThrownBy(() -> piped(new byte[(16 << 20) + 1], "large", "--put"))
        .hasMessageContaining("16 MiB");
  }

  private void piped(byte[] input, String... words) throws IOException {
    QueryLine line = QueryLine.parse(List.of(words));
    store.run(Query.of(line, line.values(new ByteArrayInputStream(input))));
  }

  @Test
  void aRevisionTouchesOnlyWhatDiffersAndKeepsLifetimes() {
    store.loam("a", "same", "=", "1");
    store.loam("a", "gone", "=", "1");
    store.loam("--ttl", "1m", "a", "timed", "=", "1");
    String same = store.loam("a", "same", "--stat");
    long revision = Value.parse(store.loam("a", "--stat")).fetch("revision").asLong();
    Value edited = Value.parse("{\"new\":null,\"same\":\"1\",\"timed\":2}");
    store.run(Query.revise(Key.of("a"), edited, revision));
    assertThat(store.loam("--json", "a")).isEqualTo(edited + "\n");
    assertThat(store.loam("a", "same", "--stat")).isEqualTo(same);
    assertThat(store.loam("a", "timed", "--stat")).contains("\"lifetime\":\"ttl\"");
  }
}
