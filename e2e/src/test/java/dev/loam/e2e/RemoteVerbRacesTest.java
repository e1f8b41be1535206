package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Ports;
import dev.loam.Store;
import dev.loam.internal.process.ProcessEntry;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The races through a server, and what a holder does when that goes away. */
class RemoteVerbRacesTest extends VerbRaces {
  private LoamServer server;

  @BeforeEach
  void useServer() {
    // A port that the system gave out might be given to somebody else during a restart.
    server = LoamServer.start(box, "--listen=" + Ports.free());
    server.serve(box);
  }

  @Test
  void aHolderKeepsItsLockAcrossARestart() {
    Running holder =
        box.startLoam("k", "--once", "--lease", "30s", "--", "sh", "-c", "echo ready; cat")
            .awaitOutput("ready");
    server.kill();
    LoamServer.start(box, "--store=" + box.store(), "--listen=" + server.uri().getPort());

    box.loam("k", "--once", "--no-wait", "--", "true").failure(122);
    try (Store store = Loam.open(box.store())) {
      Key notice = Key.of("k", "running");
      Instant renewedSinceRestart = Instant.now().plusSeconds(30);
      await()
          .atMost(Running.PATIENCE)
          .until(
              () ->
                  store
                      .stat(notice)
                      .orElseThrow()
                      .expires()
                      .orElseThrow()
                      .isAfter(renewedSinceRestart));
    }
    holder.await().ok();
    assertThat(box.loam("k", "state").ok()).isEqualTo("done\n");
  }

  @Test
  void aHolderThatCannotRenewEndsAllItsProcesses() {
    String script = "sleep 600 & echo $$ $! ready; wait; echo late";
    Running holder =
        box.startLoam("k", "--lock", "--lease", "3s", "--", "sh", "-c", script)
            .awaitOutput("ready");
    server.kill();
    Result result = holder.await();

    assertThat(result.failure(120)).contains("the lock on k was lost");
    assertThat(result.out()).doesNotContain("late");
    assertThat(Stream.of(result.out().split(" ", -1)).limit(2).map(Long::valueOf))
        .allSatisfy(pid -> assertThat(ProcessEntry.of(pid)).isNull());
  }
}
