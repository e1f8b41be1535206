package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loam.Ports;
import dev.loam.Value;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The parts of jobs that only real processes show: streams, signals and loops. */
class JobsTest {
  @RegisterExtension final Sandbox box = new Sandbox();

  @Test
  void keptOutputPassesThroughOnItsOwnStreamsAlsoFromAChildThatOutlivesTheCommand() {
    Result run =
        box.loam(
            "k",
            "--lock",
            "--keep-output",
            "--",
            "sh",
            "-c",
            "seq 5000; (read x; sleep 0.2; echo late >&2) & exit 3");
    assertThat(run.status()).isEqualTo(3);
    assertThat(run.out()).hasLineCount(5000);
    assertThat(run.err()).endsWith("late\n");
    assertThat(Value.parse(box.loam("k", "--runs").ok()).fetch("output").asString())
        .hasSize(4096)
        .endsWith("5000\nlate\n");
  }

  @Test
  void aLoopPausesAfterAFailureOutlastsItsLeaseAndEndsOnASignal() {
    LoamServer server = LoamServer.start(box, "--listen=" + Ports.free());
    server.serve(box);
    String script = "echo $LOAM_ATTEMPT; [ $LOAM_ATTEMPT -ge 3 ] && exec sleep 600";
    Running loop =
        box.startLoam(
                "k",
                "--every=1h",
                "--loop",
                "--backoff=10ms",
                "--lease=2s",
                "--",
                "sh",
                "-c",
                script)
            .awaitOutput("1\n2\n3\n");
    assertThat(loop.err()).contains("k: the command has exited 1, and runs again in");
    server.kill();
    await().atMost(Running.PATIENCE).until(() -> loop.err().contains("the lock on k was lost"));
    LoamServer.start(box, "--store=" + box.store(), "--listen=" + server.uri().getPort());
    loop.awaitOutput("4\n").process().destroy();
    assertThat(loop.await().status()).isEqualTo(143);
  }

  @Test
  void aClaimLoopStaysForNewItemsAndKeepsWhyOneFailed() {
    Running loop =
        box.startLoam(
            "q",
            "--claim",
            "--loop",
            "--attempts",
            "1",
            "--keep-output",
            "--",
            "sh",
            "-c",
            "echo got $0; [ $0 = b ]");
    box.loam("q", "+", "a").ok();
    loop.awaitOutput("got a");
    box.loam("q", "+", "b").ok();
    loop.awaitOutput("got b");
    assertThat(box.loam("q", "--failures").ok()).contains("\"output\":\"got a\\n\"");
  }

  @Test
  void aKilledHolderShowsAsInterruptedAndItsWaiterTakesOver() {
    Running step =
        box.startLoam("a", "--once", "--lease", "1h", "--", "sh", "-c", "echo ready; cat");
    Running first =
        box.startLoam(
                "leader", "--hold", "one", "--lease", "1h", "--", "sh", "-c", "echo ready; cat")
            .awaitOutput("ready");
    Running second = box.startLoam("leader", "--hold=two", "--", "loam", "leader");
    step.awaitOutput("ready").close();
    await()
        .atMost(Running.PATIENCE)
        .untilAsserted(
            () ->
                assertThat(box.loam("--status").ok())
                    .containsPattern(
                        "\na +once +interrupted .*\nleader +hold +running .* 1 +pid "));
    first.close();
    assertThat(second.await().ok()).isEqualTo("two\n");
  }

  @Test
  void aCacheMissNamesWhatDifferedAndNoValue() {
    Result calls =
        box.bash(
            """
        KEY=hunter2 loam k --cache 1h -- echo a
        mkdir d; cd d; KEY=hunter3 loam --verbose k --cache 1h -- echo b
        ! grep -r hunter "$LOAM_STORE"
        """);
    assertThat(calls.ok()).isEqualTo("a\nb\n");
    assertThat(calls.err())
        .endsWith(
            "loam: k: runs, because it differs from the last stored call in $KEY, the command, the directory\n");
  }
}
