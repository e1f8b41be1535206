package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.cli.words.ShellOperator;
import dev.loam.internal.commands.query.Option;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One build and one server serve all of these, so each keeps to its own keys. */
class LoamcTest {
  private static final Sandbox BOX = new Sandbox();
  private static LoamServer server;

  @BeforeEach
  void buildAndServeOnce() {
    Extras.assume("make", "cc");
    if (server != null) {
      return;
    }
    Path sources = Sandbox.PROJECT.resolve("clients/c");
    String out = "OUT=" + BOX.directory().resolve("loamc");
    BOX.start(List.of("make", "-C", sources.toString(), out, "CFLAGS=-O1 -Werror")).await().ok();
    BOX.environment().merge("PATH", BOX.directory().toString(), (path, own) -> own + ":" + path);
    // A path too long for a socket's address.
    BOX.environment().put("LOAM_STORE", BOX.directory().resolve("s".repeat(120)).toString());
    server = LoamServer.start(BOX, "--apocrypha=0");
  }

  @AfterAll
  static void stop() throws Exception {
    BOX.close();
  }

  @Test
  void itGivesWhatLoamGives() {
    String script =
        """
        run() { "$CLIENT" "$@" 2>&1; echo "[$?]"; }
        run same list = 'a b' '' $'line\\nbreak' é --store
        run same list = -- 'a b' '' $'line\\nbreak' é --store
        run -c same
        run -s same missing
        run same '' = 1
        run same --del
        run same npm --set '{"":{"name":"x"},"b":1}'
        run same npm --set 5
        run same npm '\\' name
        run --store - a = 1
        run --if-absent same list = 1
        run same $'\\xff'
        printf '\\377\\0' | run same bytes --put
        run same bytes --get | od -An -tx1
        printf 'x\\0y\\0' | run --stdin -0 same list +
        run --json same
        run -r same --del
        """;
    String byLoam = BOX.bash("CLIENT=loam\n" + script).ok();

    assertThat(byLoam)
        .contains("[0]", "[1]", "[2]", "[3]", "ff 00", "none of its members", "\nx\n");
    assertThat(BOX.bash("CLIENT=loamc\n" + script).ok()).isEqualTo(byLoam);
  }

  @Test
  void largeValuesPassBothWaysAndLimitsAreNamed() {
    BOX.bash(
            """
            head -c 3000000 /dev/urandom >big
            loamc big --put <big && loamc big --get | cmp - big
            """)
        .ok();
    assertThat(BOX.bash("loamc big --put </dev/zero").failure(2)).contains("16 MiB");
    assertThat(BOX.bash("loamc big --get >/dev/full").failure(125)).contains("standard output");
    assertThat(BOX.bash("loamc big --get >&-").failure(125)).contains("standard output");
    assertThat(BOX.bash("loamc big --get | head -c 0; exit ${PIPESTATUS[0]}"))
        .extracting(Result::status, Result::err)
        .containsExactly(125, "");
  }

  @Test
  void itFindsTheStoreAsLoamDoes() {
    String script =
        """
        set -e
        store=$LOAM_STORE
        export XDG_CONFIG_HOME=$PWD/config XDG_DATA_HOME=$PWD/data
        LOAM_STORE=elsewhere loamc --ttl 1h --store "$store" found = option
        unset LOAM_STORE
        mkdir -p data config/loam
        ln -s "$store" data/loam
        loamc found
        rm data/loam
        printf '# mine\\nLOAM_STORE = "../../%s"\\n' "${store##*/}" >config/loam/config
        loamc found
        """;
    assertThat(BOX.bash(script).ok()).isEqualTo("option\noption\n");
    assertThat(BOX.bash("LOAM_STORE= loamc a").failure(2)).contains("empty");
  }

  @Test
  void withoutAServerItHandsOverToLoam() {
    String unserved = "u".repeat(120);
    BOX.bash("loamc --store %s a = 1".formatted(unserved)).ok();
    assertThat(
            BOX.bash(
                    "echo 2 | loamc --store %s b --put; loamc --json --store %<s"
                        .formatted(unserved))
                .ok())
        .isEqualTo("{\"a\":\"1\",\"b\":\"2\\n\"}\n");
    assertThat(BOX.bash("PATH=$PWD loamc --store nowhere a").failure(2))
        .contains("without a server");
  }

  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"STORE", "SERVER"})
  void noOptionHidesTheStoreThatFollowsIt(Option option) {
    String words = option.spelling() + (option.takesValue() ? " 1" : "") + " --store nowhere a";
    assertThat(BOX.bash("PATH=$PWD loamc " + words).failure(2)).contains("at nowhere");
    assertThat(BOX.bash("PATH=$PWD loamc a " + words).failure(2)).contains("needs loam itself");
  }

  @Test
  void whatNeedsTheShellIsHandedToLoam() {
    assertThat(BOX.bash("loamc job --lock -- echo ran").ok()).isEqualTo("ran\n");
    assertThat(BOX.bash("LOAM_SERVER=" + server.uri() + " loamc a = 1").failure(125))
        .contains("needs a token");
    assertThat(BOX.bash("PATH=$PWD loamc a --watch").failure(2)).contains("needs loam itself");
  }

  /** Without {@code loam} on the PATH, all that {@code loamc} would hand over exits 2. */
  @Test
  void aCacheHitNeedsNoLoamAndAnythingThatDiffersIsAMiss() {
    String script =
        """
        mkdir -p real && ln -sfn real link && cd link && exec </dev/null
        client=$(command -v loamc) && f() { :; } && export -f f
        hit() { "$client" "$@" 2>/dev/null; echo "[$?]"; }
        mkdir -p bin && ln -sf "$(command -v loam)" bin/loam && export PATH=$PWD/bin:/usr/bin:/bin
        "$client" prompt --cache 1h -- printf 'main\\377\\n' >/dev/null
        "$client" prompt --cache 1h --only-env A --any-dir -- echo anywhere
        rm bin/loam
        hit prompt --cache 1h -- printf 'main\\377\\n' | tr '\\377' '?'
        hit prompt --cache 1h -- printf other
        A=1 hit prompt --cache 1h -- printf 'main\\377\\n'
        : | hit prompt --cache 1h -- printf 'main\\377\\n'
        (cd -P . && hit prompt --cache 1h -- printf 'main\\377\\n')
        (cd / && B=1 hit prompt --cache=1h --any-dir --only-env A -- echo anywhere)
        A=1 hit prompt --cache 1h --any-dir --only-env A -- echo anywhere
        hit prompt --cache 1ms --any-dir --only-env A -- echo anywhere
        """;
    assertThat(BOX.bash(script).ok().lines())
        .containsExactly(
            "anywhere",
            "main?",
            "[0]",
            "[2]",
            "[2]",
            "[2]",
            "[2]",
            "anywhere",
            "[0]",
            "[2]",
            "[2]");
  }

  @Test
  void aSkippedStepNeedsNoLoamUnlessItsWordsCouldChangeTheAnswer() {
    BOX.bash("loamc skips a --once --result -- echo kept && loamc skips b --every 1h -- true").ok();
    assertThat(alone("skips a --once --result --lease 1s -- false").ok()).isEqualTo("kept\n");
    assertThat(alone("--ttl 1h skips a --once -- false").ok()).isEmpty();
    assertThat(alone("skips b --every 1h --no-wait -- false").ok()).isEmpty();
    for (String words :
        List.of(
            "skips c --once -- true",
            "skips b --every 1ms -- true",
            "skips b --every 1h --loop -- true",
            "skips a --once --force -- true",
            "--force skips a --once -- true",
            "--verbose skips a --once -- true",
            "skips a --once --lease 1ms -- true",
            "skips a --once")) {
      assertThat(alone(words).failure(2)).as(words).contains("needs loam itself");
    }
  }

  @ParameterizedTest
  @EnumSource
  void eachOfTheShellsOwnOperatorsIsHandedOver(ShellOperator operator) {
    assertThat(alone("a " + operator.syntax().spelling()).failure(2)).contains("needs loam itself");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--at 2020-01-02 a",
        "a --revert 2020-01-02T09:30",
        "a --history --since 2020-01-02",
        "a --find --export csv",
        "a --export env"
      })
  void whatDependsOnTheCallersZoneOrFormatsIsHandedOver(String words) {
    assertThat(alone(words).failure(2)).contains("needs loam itself");
  }

  private static Result alone(String words) {
    return BOX.bash("PATH=$PWD loamc " + words);
  }

  @Test
  void withTcpItSpeaksToAnApocryphaListener() {
    String tcp = "loamc --tcp 127.0.0.1:" + server.port("apocrypha");

    assertThat(BOX.bash(tcp + " colors = red 'light green' && " + tcp + " colors").ok())
        .isEqualTo("red\nlight green\n");
    assertThat(BOX.bash(tcp + " colors '' --del").failure(2)).contains("word 2 is empty");
    assertThat(BOX.bash(tcp + " colors = $'a\\nb'").failure(2)).contains("newline");
    assertThat(BOX.bash(tcp + " colors --keys").failure(2)).contains("colors");
    assertThat(BOX.bash("loamc --tcp localhost a").failure(2)).contains("HOST:PORT");
    assertThat(BOX.bash("loamc apocrypha colors").ok()).isEqualTo("red\nlight green\n");
  }
}
