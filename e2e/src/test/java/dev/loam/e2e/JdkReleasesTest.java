package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands behave the same on the oldest and the newest JDK that Loam supports. */
@Tag("ci")
class JdkReleasesTest {
  @RegisterExtension final Sandbox box = new Sandbox();

  private void useJdk(int release) {
    box.environment().put("JAVA_HOME", Extras.jdk(release).toString());
  }

  @Test
  void theServerUnderLoadTakesAsLittleMemoryOnBoth() throws IOException {
    Extras.assume("cc");
    box.bash("cc -O2 -o load '%s/bench/src/main/c/load.c'".formatted(Sandbox.PROJECT)).ok();
    // The garbage of these writes is over 300 MiB. Two readings on one JDK differ by up to 50.
    assertThat(kibUnderLoad(25)).isLessThan(kibUnderLoad(17) + (100 << 10));
  }

  private long kibUnderLoad(int release) throws IOException {
    useJdk(release);
    LoamServer server = LoamServer.start(box, "--apocrypha=0");
    box.bash("./load apocrypha %d fill 50 16 170 1000000".formatted(server.port("apocrypha"))).ok();
    long kib = Footprint.of(server.running().process(), box.store()).memoryKib();
    assertThat(server.stop().err()).doesNotContain("WARNING");
    box.bash("rm -r store").ok();
    return kib;
  }

  @Test
  void aBulkJobOnTheNewestCollectsItsOldGarbage() {
    useJdk(25);
    box.environment().put("LOAM_JAVA_OPTS", "-Xms16m -Xmn8m -Xmx4g -Xlog:gc:stderr");
    Running batch =
        box.startBash("yes \"k = $(printf %01000d 0)\" | head -n 1000000 | loam --batch");
    await()
        .atMost(Running.PATIENCE)
        .until(() -> !batch.process().isAlive() || batch.err().contains("Pause Full"));
    assertThat(batch.err()).contains("Pause Full");
  }

  @ParameterizedTest
  @ValueSource(ints = {17, 25})
  void theJvmLogsNothingToStandardOutput(int release) {
    useJdk(release);
    box.loam("a", "=", "1").ok();
    for (String variable :
        List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "LOAM_JAVA_OPTS")) {
      for (String option :
          List.of("-verbose:gc", "-XX:+PrintGCDetails", "-Xlog:gc", "-Xloggc:gc.log")) {
        String setting = variable + "=" + option;
        assertThat(box.bash(setting + " loam a").ok()).as(setting).isEqualTo("1\n");
      }
      assertThat(box.bash(variable + "=-verbose:gc loam k --lock -- printenv " + variable).ok())
          .isEqualTo("-verbose:gc\n");
    }
    assertThat(box.bash("JAVA_TOOL_OPTIONS=-verbose:gc loam-server --version").ok())
        .hasLineCount(1);
    // A heap this large has pointers of another size than the class-data archive.
    assertThat(box.bash("LOAM_JAVA_OPTS=-Xmx40g loam a").err()).isEmpty();
  }

  @Test
  void aShimThatChangesItsJdkGetsAnArchiveForEach() {
    box.write("shim/bin/java", "#!/bin/sh\nexec \"$CHOSEN/bin/java\" \"$@\"\n")
        .toFile()
        .setExecutable(true);
    String loam = Installation.in(box, "unpacked").resolve("bin/loam").toString();
    box.environment().put("JAVA_HOME", box.directory().resolve("shim").toString());
    for (int release : new int[] {17, 25, 17}) {
      box.environment().put("CHOSEN", Extras.jdk(release).toString());
      // With this option the JVM refuses to start unless the archive suits it.
      Result query = box.bash("LOAM_JAVA_OPTS=-Xshare:on %s n --incr".formatted(loam));
      assertThat(query.ok()).hasLineCount(1);
      assertThat(query.err()).isEmpty();
    }
    assertThat(box.bash("find home -name '*.jsa'").ok()).hasLineCount(2);
  }
}
