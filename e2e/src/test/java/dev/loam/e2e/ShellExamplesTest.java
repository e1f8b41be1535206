package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Value;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the shell promises, tried through {@code bin/loam}. */
class ShellExamplesTest {
  @RegisterExtension final Sandbox box = new Sandbox();

  @Test
  void theQueryLanguagesExamples() {
    String script =
        """
        set -e
        loam animals octopus legs = 8
        loam animals chicken legs = 2
        loam animals
        loam animals --keys
        loam animals whale
        loam animals octopus --edit
        loam colors = red 'light green' blue
        loam colors + yellow
        loam colors - red 'light green'
        loam colors
        loam fire = hot; loam apple = tasty
        loam red examples = fire apple
        loam red '!examples'
        loam devbot events update-pip interval = 86400
        loam -c @ 86400
        loam devbot requirements network = ping
        loam require = '!devbot requirements network'
        loam require
        loam note = '!urgent'
        loam note
        """;
    long start = Instant.now().getEpochSecond();
    assertThat(box.bash(script).ok())
        .isEqualTo(
            """
            {'chicken': {'legs': '2'}, 'octopus': {'legs': '8'}}
            chicken
            octopus
            {
                "legs": "8"
            }
            blue
            yellow
            hot
            tasty
            devbot = events = update-pip = interval
            ping
            !urgent
            """);
    assertThat(Long.parseLong(box.loam("-t", "devbot", "events").ok().strip()))
        .isBetween(start, Instant.now().getEpochSecond());
  }

  @Test
  void objectsPrintAsPythonsPprintDoes() {
    Extras.assume("python3");
    box.write(
        "compare.py",
        """
        import json, pprint, random, subprocess
        random.seed(1)
        def text():
            return "".join(random.choices("abcdefgh'\\"\\\\\\0é😀\\u200b", k=random.randrange(30)))
        def value(depth):
            kind = random.randrange(4 if depth else 2)
            if kind < 2:
                return text() if kind else random.choice([None, True, False, -7, 2.5, 10**30])
            items = [value(depth - 1) for _ in range(random.randrange(6))]
            return items if kind == 2 else {text(): item for item in items}
        tree = {str(i): value(4) for i in range(300)}
        subprocess.run(["loam", "v", "--set", "-"], input=json.dumps(tree).encode(), check=True)
        assert subprocess.check_output(["loam", "v"]).decode() == pprint.pformat(tree) + "\\n"
        """);
    box.bash("python3 compare.py").ok();
  }

  @Test
  void textIsUtf8InAnyLocaleAndOtherBytesAreRefused() {
    assertThat(box.bash("export LC_ALL=C; loam --store é ключ = '😀\uFFFD'; loam --store é").ok())
        .isEqualTo("{'ключ': '😀\uFFFD'}\n");
    assertThat(box.bash("loam a = '' $'\\xff' ''").failure(2)).contains("argument 4 is not UTF-8");
  }

  @Test
  void bytesComeBackAsTheyWerePut() {
    byte[] bytes = new byte[100_000];
    new Random(1).nextBytes(bytes);
    box.pipe(bytes, "file", "--put").ok();
    assertThat(box.loam("file", "--get").outBytes()).isEqualTo(bytes);
  }

  @Test
  void standardInputIsReadOnlyWhenAsked() {
    assertThat(box.bash("printf 'a\\nb\\n' | while read -r x; do loam l + $x; done; loam l").ok())
        .isEqualTo("a\nb\n");
  }

  @Test
  void aFailedWriteToStandardOutputIsAFailure() {
    box.loam("a", "=", "1").ok();
    for (String query : new String[] {"a", "--export", "--export yaml", "--batch <<<a"}) {
      assertThat(box.bash("loam " + query + " >/dev/full").failure(125))
          .contains("cannot write to standard output");
    }
  }

  @Test
  void aBatchAnswersEachLineWhileItsInputStaysOpen() {
    Running batch = box.startLoam("--batch");
    batch.send(Value.of("n --incr 41\n").asBytes()).awaitOutput("41\n");
    batch.send(Value.of("n --incr\n").asBytes()).awaitOutput("42\n").await().ok();
  }

  @Test
  void anEditIsSavedUnlessSomebodyElseChangedTheKey() throws Exception {
    box.loam("a", "b", "=", "one").ok();
    box.bash("EDITOR='sed -i s/one/two/' loam a --editor").ok();
    assertThat(box.loam("a", "b").ok()).isEqualTo("two\n");

    box.write("rival.sh", "sed -i s/two/mine/ \"$1\"; loam a b = theirs");
    String refusal = box.bash("TMPDIR=$PWD EDITOR='sh rival.sh' loam a --editor").failure(3);
    assertThat(box.loam("a", "b").ok()).isEqualTo("theirs\n");
    assertThat(Files.readString(Path.of(refusal.replaceAll(".* kept in ", "").strip())))
        .contains("mine");
  }

  @Test
  void aStoreInUseCanBeCheckedCompactedAndBackedUp() {
    Running user = box.startLoam("--batch");
    user.send(Value.of("a = 1\na\n").asBytes()).awaitOutput("1\n");
    assertThat(box.bash("loam --compact && loam --backup copy && loam --check").ok()).isNotBlank();
    user.send(Value.of("a = 2\n").asBytes()).await().ok();
    assertThat(box.bash("loam --store copy a; loam a").ok()).isEqualTo("1\n2\n");
  }

  @Test
  void besideABusyServerAQueryGoesThroughItsSocket() {
    LoamServer server = LoamServer.start(box);
    String json = Value.of("x".repeat(1 << 20)).toJson();
    box.environment().put("LOAM_JAVA_OPTS", "-Xlog:class+load:stderr");
    // An idle server soon trims its log, so a slow start may find nothing worth asking it for.
    boolean hasAsked = false;
    for (int count = 1; !hasAsked; count++) {
      assertThat(count).as("tries").isLessThan(100);
      Running query = box.startLoam("--stdin", "list", "+");
      server.send("PUT", "/v1/tree/a", json);
      server.send("PUT", "/v1/tree/b", json);
      hasAsked = query.send(Value.of("item").asBytes()).await().err().contains("UnixLink ");
      assertThat(box.loam("list").ok()).hasLineCount(count);
    }
  }

  @Test
  void theConfigurationNamesAServerWhoseTokenGoesToNoOther() {
    LoamServer server = LoamServer.start(box);
    box.write(
        "home/.config/loam/config", "server = " + server.uri() + "\ntoken = " + server.token());
    box.environment().remove("LOAM_STORE");
    String script =
        """
        set -e
        echo '{"b": [1]}' | loam a --import -
        echo 'a b + 2' | loam --txn
        loam --export yaml
        """;
    assertThat(box.bash(script).ok()).isEqualTo("---\na:\n  b:\n  - 1\n  - \"2\"\n");
    String underAnotherName = "http://localhost:" + server.uri().getPort();
    assertThat(box.loam("--server", underAnotherName, "a").failure(125)).contains("token");
  }

  @Test
  void aCommandRunsWithThePastAsItsVariables() {
    String script =
        """
        set -e
        loam app PORT = 80
        loam app PORT = 8080
        loam --at 1 app --exec -- sh -c 'echo $PORT'
        """;
    assertThat(box.bash(script).ok()).isEqualTo("80\n");
    assertThat(box.loam("--at", "0", "app", "--exec", "--", "true").failure(1))
        .contains("was not run");
  }

  @Test
  void rubyReadsAYamlExportAndWritesAStoreThatImports() {
    Extras.assume("ruby");
    String script =
        """
        set -e
        loam --store from v --set '{"<<":["no","1.10","2024-01-01",":a",1e3,{"$bytes":"/wA="}]}'
        loam --store from --export yaml >state
        ruby -ryaml/store -e 'YAML::Store.new("state").transaction { |s| s[:step] = :done }'
        loam --import state
        loam --json
        """;
    assertThat(box.bash(script).ok())
        .isEqualTo(
            """
            {"step":":done","v":{"<<":["no","1.10","2024-01-01",":a",1000.0,{"$bytes":"/wA="}]}}
            """);
  }
}
