package dev.loam.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Ports;
import dev.loam.e2e.Extras;
import dev.loam.e2e.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** No kill can show that a file's name was not synced, so this reads the node's system calls. */
class DirectorySyncTest {
  @RegisterExtension final Sandbox box = new Sandbox();

  private static final String STRACE =
      "strace -f --seccomp-bpf -y -o trace -e trace=openat,fsync,fdatasync,/rename ";

  private final String node =
      "loam-server --listen=0 --node=n1 --peers=n1=127.0.0.1:" + Ports.free();

  @BeforeEach
  void needStrace() {
    Extras.assume("strace");
    box.environment().put("LOAM_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
  }

  @Test
  void theNamesOfTheVoteAndOfTheLogAreSyncedBeforeTheFirstEntryIs() throws IOException {
    box.startBash("exec " + STRACE + node + " --bootstrap").awaitOutput("ready ");
    Path trace = box.directory().resolve("trace");
    Pattern logSync = Pattern.compile("sync\\(\\d+<[^>]*/log_inprogress_0>");
    // The segment's first sync is that of its header.
    Callable<Optional<MatchResult>> second =
        () -> logSync.matcher(Files.readString(trace)).results().skip(1).findFirst();
    int entrySync = ProxiedCluster.await().until(second, Optional::isPresent).orElseThrow().start();

    String beforeTheEntry = Files.readString(trace).substring(0, entrySync);
    for (String change : List.of("/current/raft-meta\"", "/current/log_inprogress_0\"")) {
      assertThat(beforeTheEntry.substring(beforeTheEntry.lastIndexOf(change)))
          .containsPattern("fsync\\(\\d+<[^>]*/current>");
    }
  }

  @Test
  @Tag("ci")
  void aKilledNodesLogIsSyncedBeforeRatisTakesItForSynced() throws Exception {
    Process killed = box.startBash("exec " + node + " --bootstrap").awaitOutput("ready ").process();
    killed.destroyForcibly().waitFor();
    box.startBash("exec " + STRACE + node).awaitOutput("ready ");

    String trace = Files.readString(box.directory().resolve("trace"));
    assertThat(trace.substring(0, trace.indexOf("/in_use.lock")))
        .containsPattern("fsync\\(\\d+<[^>]*/log_inprogress_0>")
        .containsPattern("fsync\\(\\d+<[^>]*/current>");
  }
}
