package dev.loam.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loam.internal.process.ProcessEntry;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The script verbs as a faithful wrapper, and what they make of bad input. */
class VerbsTest {
  @RegisterExtension final Sandbox box = new Sandbox();

  @ParameterizedTest
  @ValueSource(strings = {"--once", "--every 1h", "--cache 1h --stdin", "--lock"})
  void argumentsStreamsAndStatusPassThrough(String verb) {
    Result result =
        box.bash(
            "printf in | loam k "
                + verb
                + " -- sh -c 'cat; printf [%s] \"$@\"; echo err >&2; exit 7'"
                + " sh 'my file' '' '$HOME' é --ttl --");

    assertThat(result.out()).isEqualTo("in[my file][][$HOME][é][--ttl][--]");
    assertThat(result.failure(7)).isEqualTo("err\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "LC_ALL=", "LC_ALL=POSIX"})
  void theEnvironmentIsTheCallers(String locale) {
    String script =
        """
        export odd=$'\\xff' %s
        show() { grep -av '^\\(_\\|SHLVL\\|LOAM_RUN_ID\\|LOAM_FENCE\\|LOAM_ATTEMPT\\|LOAM_HELD\\)=' | sort; }
        diff -a <(env | show) <(loam k --lock -- env | show)
        """;
    assertThat(box.bash(script.formatted(locale)).ok()).isEmpty();
  }

  @Test
  void exportedFunctionsAndOddNamesReachTheCommand() {
    String script =
        """
        greet() { echo "hello $1"; }
        export -f greet
        wide=$(printf %0100000d 0)
        env a.b=$'\\xc3\\xa9\\nc=d' x-1="$wide" x-2="$wide" loam k --lock -- bash -c '
          greet you; printenv a.b; printenv x-1 x-2 | wc -c; echo "[${!LOAM_DROPPED*}]"'
        """;
    assertThat(box.bash(script).ok()).isEqualTo("hello you\né\nc=d\n200002\n[]\n");
  }

  @Test
  void theCommandHasTheTerminalAndGetsCtrlCOnce() {
    box.write(
        "count.sh",
        """
        trap 'echo caught' INT
        test -t 0 && test -t 1 && echo ready
        until [ "${line-}" = end ]; do read -r line; done
        """);
    Running terminal = box.onTerminal("exec loam k --lock -- sh count.sh");
    terminal.awaitOutput("ready").send(new byte[] {3}).awaitOutput("caught");
    assertThat(box.loam("k", "--lock", "--no-wait", "--", "true").failure(122))
        .contains("k is busy");

    assertThat(terminal.send("end\n".getBytes(UTF_8)).await().ok()).containsOnlyOnce("caught");
  }

  @ParameterizedTest
  @ValueSource(strings = {"k --once", "q --claim --drain"})
  void ctrlCEndsTheScriptAroundLoam(String verb) {
    box.loam("q", "+", "a", "b").ok();
    box.write("script.sh", "loam " + verb + " -- sh -c 'echo ready; exec sleep 600'; echo next");
    Running terminal = box.onTerminal("exec bash script.sh");
    terminal.awaitOutput("ready").send(new byte[] {3});
    await().atMost(Running.PATIENCE).until(() -> !terminal.process().isAlive());

    assertThat(terminal.out()).containsOnlyOnce("ready").doesNotContain("next");
  }

  @ParameterizedTest
  @ValueSource(strings = {"TERM", "USR1"})
  void aSignalIsPassedOn(String name) {
    String script = "trap 'kill $!; exit 42' " + name + "; sleep 600 & echo ready; wait";
    Running loam = box.startLoam("k", "--lock", "--", "sh", "-c", script).awaitOutput("ready");
    box.bash("kill -s " + name + " " + loam.process().pid()).ok();

    assertThat(loam.await().status()).isEqualTo(42);
  }

  @Test
  void anInterruptedOnceIsRepeatedWithItsRunIdAndLeavesNothingRunning() {
    String script = "sleep 600 & echo $LOAM_RUN_ID $! ready; wait";
    Running loam = box.startLoam("k", "--once", "--", "sh", "-c", script).awaitOutput("ready");
    loam.process().destroy();
    assertThat(loam.process().onExit().join().exitValue()).isEqualTo(143);
    List<String> printed = List.of(loam.out().split(" ", -1));

    assertThat(ProcessEntry.of(Long.parseLong(printed.get(1)))).isNull();
    box.loam("k", "--once", "--at-most-once", "--", "true").failure(123);
    assertThat(box.loam("k", "--once", "--", "printenv", "LOAM_RUN_ID").ok().strip())
        .isEqualTo(printed.get(0));
  }

  @Test
  void aTimeoutEndsEvenAnOrphanThatIgnoresTerm() {
    String script = "(trap '' TERM; sleep 600 & echo $!); sleep 600; echo late";
    Result result =
        box.loam("k", "--once", "--timeout", "2s", "--lease", "10s", "--", "sh", "-c", script);

    assertThat(result.failure(124)).contains("stopped after 2s");
    assertThat(ProcessEntry.of(Long.parseLong(result.out().strip()))).isNull();
    assertThat(box.loam("k", "state").ok()).isEqualTo("timed-out\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "sleep 0.5;"})
  void aCommandWithNoEnvironmentKeepsTheLockAfterLoamIsKilled(String delay) {
    String script = delay + "kill -9 $PPID; echo $$; exec sleep 600";
    Running loam = box.startLoam("k", "--lock", "--", "env", "-i", "/bin/sh", "-c", script);
    loam.await();
    await().atMost(Running.PATIENCE).until(() -> loam.out().endsWith("\n"));
    ProcessHandle orphan = ProcessHandle.of(Long.parseLong(loam.out().strip())).orElseThrow();
    try {
      box.loam("k", "--lock", "--no-wait", "--", "true").failure(122);
    } finally {
      orphan.destroyForcibly();
    }

    // Far less than the lease, which therefore cannot be what frees the lock.
    box.loam("k", "--lock", "--wait", "10s", "--", "true").ok();
  }

  @Test
  void aSuspendedHolderKeepsItsLockPastTheLease() {
    // On the store's own files it might be suspended inside a commit, and hold up every writer.
    LoamServer.start(box).serve(box);
    Running loam =
        box.startLoam("k", "--lock", "--lease", "3s", "--", "sh", "-c", "echo ready; cat")
            .awaitOutput("ready");
    box.bash("kill -STOP " + loam.process().pid()).ok();
    box.loam("k", "--lock", "--wait", "3100ms", "--", "true").failure(122);
    box.bash("kill -CONT " + loam.process().pid()).ok();

    loam.await().ok();
  }

  @Test
  void aNestedVerbOnTheSameKeyFails() {
    assertThat(box.bash("loam k --lock -- env -u LOAM_HELD loam k --lock -- true").failure(122))
        .contains("runs inside");
  }

  @Test
  void aCacheStreamsLiveAndReplaysBytesForEachCommandAndDirectory() {
    String script = "printf 'a\\377\\0'; until [ -e end ]; do sleep 0.02; done; cat end; rm end";
    String[] cached = {"c", "--cache", "forever", "--", "sh", "-c", script};
    Running live = box.startLoam(cached).awaitOutput("a");
    box.bash("printf z >next; mv next end").ok();
    byte[] first = live.await().outBytes();
    String elsewhere =
        box.bash("loam c --cache 1h -- pwd; mkdir d; cd d; loam c --cache 1h -- pwd").ok();

    assertThat(first).containsExactly('a', 0xFF, 0, 'z');
    assertThat(box.loam(cached).outBytes()).isEqualTo(first);
    assertThat(elsewhere).endsWith("/d\n");
    assertThat(box.loam("--json", "c").ok()).doesNotContain("printf");
  }

  @Test
  void outputThatComesAfterTheCommandHasExitedIsKeptToo() {
    String[] cached = {"c", "--cache", "1h", "--", "sh", "-c", "(sleep 0.2; echo b) & echo a"};

    assertThat(box.loam(cached).ok()).isEqualTo("a\nb\n");
    assertThat(box.loam(cached).ok()).isEqualTo("a\nb\n");
  }

  @Test
  void aReaderThatGoesAwayEndsTheCommand() {
    assertThat(box.bash("loam c --cache 1h -- yes | head -1; echo $PIPESTATUS").ok())
        .isEqualTo("y\n141\n");
  }

  @Test
  void oversizedOutputPassesThroughUnstored() {
    String call = "loam c --cache 1h -- head -c 16777217 /dev/zero | wc -c; loam c results";
    assertThat(box.bash(call).ok()).isEqualTo("16777217\n");
  }

  @Test
  void outputThatCannotBeWrittenIsAFailureAndIsNotCached() {
    box.bash("loam c --cache 1h -- echo hi >/dev/full").failure(125);
    assertThat(box.loam("c", "results").ok()).isEmpty();
  }

  @Test
  void aLiveClaimIsNotTakenAndJobsRunSideBySide() {
    box.loam("q", "--set", "[\"a b\",{\"n\":1}]").ok();
    String script = "echo \"<$0>\"; cat";
    Running workers =
        box.startLoam("q", "--claim", "--drain", "--jobs", "2", "--", "sh", "-c", script);
    workers.awaitOutput("<a b>").awaitOutput("<{\"n\":1}>");

    assertThat(box.loam("q", "--claim", "--", "true").status()).isEqualTo(121);
    workers.await().ok();
    assertThat(box.loam("--json").ok()).isEqualTo("{\"q\":[]}\n");
  }

  @Test
  void underStrictAMissingListOrParentIsAnError() {
    assertThat(box.loam("-s", "q", "--claim", "--drain", "--", "echo").failure(1))
        .contains("q is missing");
    box.loam("-s", "a", "b", "--once", "--", "echo").failure(1);
    box.loam("q", "--set", "[]").ok();
    box.loam("-s", "q", "--claim", "--drain", "--", "echo").ok();
    box.loam("-s", "a", "--every=1h", "--wait=5s", "--", "true").ok();
  }

  @Test
  void aDrainFailsIfAnItemFailsAfterItsListHasExpired() {
    String script =
        """
        loam q + x
        loam q --claim --drain -- sh -c 'loam q --expire 1ms; exit 9'
        """;
    assertThat(box.bash(script).failure(9)).contains("its list has ended");
    assertThat(box.loam("--json").ok()).isEqualTo("{}\n");
  }

  @Test
  void aCommandThatCannotRunUsesUpNothing() {
    box.write("plain", "");
    box.loam("q", "+", "x").ok();

    assertThat(box.loam("q", "--claim", "--", "no-such").failure(127)).contains("not found");
    assertThat(box.loam("k", "--once", "--", "./plain").failure(126)).contains("not executable");
    assertThat(box.loam("q", "--once", "--", "true").failure(2)).contains("holds other data");
    assertThat(box.loam("--json").ok()).doesNotContain("\"k\"").contains("\"x\"");
  }
}
