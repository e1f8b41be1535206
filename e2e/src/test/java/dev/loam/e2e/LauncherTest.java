package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LauncherTest {
  @RegisterExtension final Sandbox box = new Sandbox();

  @BeforeEach
  void nameTheProject() {
    box.environment().put("PROJECT", Sandbox.PROJECT.toString());
  }

  @Test
  void runsThroughSymlinksAndByARelativePath() {
    String script =
        """
        set -e
        mkdir 'a b'; ln -s "$PROJECT/bin/loam" 'a b/first'; ln -s 'a b/first' second
        ./second a = '*'
        cd "$PROJECT/bin"; sh loam a
        """;
    assertThat(box.bash(script).ok()).isEqualTo("*\n");
  }

  @Test
  void noFileOfTheJvmTakesThePlaceOfAClosedStream() {
    String script =
        """
        loam k --lock -- bash -c 'seen=$(readlink /proc/$PPID/fd/[012]); echo $seen >seen' <&- >&- 2>&-
        cat seen
        """;
    assertThat(box.bash(script).ok()).isEqualTo("/dev/null /dev/null /dev/null\n");
    assertThat(box.bash("loam a --put <&-").failure(125)).contains("cannot read standard input");
    assertThat(box.bash("loam k >&-").failure(125)).contains("standard output");
  }

  @Test
  void aDeletedWorkingDirectoryIsNotTakenForAMissingKey() {
    String script = "mkdir gone; cd gone; rmdir ../gone; loam -s a 2>&1; echo status $?";
    assertThat(box.bash(script).out())
        .endsWith("no longer exists; change to another\nstatus 125\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"-s a", "--strict a --pop", "-s a --export", "-s a --claim --drain -- true"})
  void onlyAMissingKeyEndsAStrictCallWithOne(String words) {
    assertThat(box.bash("loam " + words).status()).isEqualTo(1);

    box.write("broken/bin/java", "#!/bin/sh\nexit 1\n").toFile().setExecutable(true);
    for (String obstacle :
        List.of("ulimit -v 500000;", "LOAM_JAVA_OPTS=-Xbad", "JAVA_HOME=$PWD/broken")) {
      Result result = box.bash(obstacle + " loam " + words);
      assertThat(result.status()).as("%s", result).isEqualTo(125);
      assertThat(result.err()).contains("Java could not start");
    }
  }

  @Test
  void aSignalToAStrictCallEndsItsJvm() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Running query = box.startLoam("-s", "--server", "127.0.0.1:" + silent.getLocalPort(), "a");
      try (Socket unanswered = silent.accept()) {
        List<ProcessHandle> jvm = query.process().descendants().toList();
        query.process().toHandle().destroy();
        assertThat(query.await().status()).isEqualTo(143);
        assertThat(jvm).noneMatch(ProcessHandle::isAlive);
      }
    }
  }

  @Test
  void theServerRefusesAMistypedFlagOfTheJvm() {
    Result result = box.bash("LOAM_JAVA_OPTS=-XX:MaxRamPercentage=50 loam-server --version");
    assertThat(result.status()).isNotZero();
    assertThat(result.err()).contains("MaxRamPercentage");
  }

  /** Each of these costs a cold JVM milliseconds, and start-up is most of a query's time. */
  @Test
  void aPlainQueryLoadsOnlyArchivedClassesAndNoHeavyOnes() {
    box.loam("a", "b", "=", "1").ok();
    box.environment().put("LOAM_JAVA_OPTS", "-Xlog:class+load:stderr");
    for (Result query : List.of(box.loam("a", "b"), box.loam("a", "b", "=", "2"))) {
      assertThat(query.err().lines().filter(line -> line.contains(" dev.loam.")))
          .isNotEmpty()
          .allMatch(line -> line.contains("shared objects file") && !line.contains("Lambda"));
      assertThat(query.err())
          .doesNotContain("jackson", "java.util.Formatter ", "ObjectMethods", "CompletableFuture");
    }
  }

  @Test
  void anUnpackedArchiveRunsWithoutWritingToItself() {
    Installation.in(box, "un packed");
    String script =
        """
        set -e
        before=$(find 'un packed')
        HOME=/dev/null 'un packed/bin/loam' a = 1
        'un packed/bin/loam' a
        test "$before" = "$(find 'un packed')"
        find "$HOME/.cache/loam" -name '*.jsa' | wc -l
        """;
    Result result = box.bash(script);
    assertThat(result.ok().lines().map(String::strip)).containsExactly("1", "1");
    assertThat(result.err()).isEmpty();
  }

  @Test
  void aChosenCollectorIsRespected() {
    box.environment().put("LOAM_JAVA_OPTS", "-XX:+UseParallelGC");
    assertThat(box.pipe("n --incr", "--batch").ok()).isEqualTo("1\n");
  }

  @Test
  @Tag("long") // It runs Maven.
  void firstRunsAtOnceShareOneBuildAndAnEditLeadsToAnother() {
    Extras.assume("git");
    box.environment().remove("LOAM_PREBUILT");
    box.bash("git clone -q \"$PROJECT\" clone").ok();
    List<Running> calls =
        IntStream.range(0, 4).mapToObj(i -> box.startBash("clone/bin/loam n --incr")).toList();
    assertThat(calls.stream().map(call -> call.await().ok()))
        .containsExactlyInAnyOrder("1\n", "2\n", "3\n", "4\n");
    assertThat(calls).filteredOn(call -> call.err().contains("building")).hasSize(1);

    assertThat(box.bash("clone/bin/loam n").err()).isEmpty();
    String edit = "echo edited >>clone/cli/src/main/resources/dev/loam/cli/words/help.txt";
    assertThat(box.bash(edit + "; clone/bin/loam --help").ok()).endsWith("edited\n");
  }
}
