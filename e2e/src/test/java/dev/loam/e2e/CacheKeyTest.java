package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Two calls share a cached output only if they give their command the same to work on. */
class CacheKeyTest {
  @RegisterExtension final Sandbox box = new Sandbox();

  @Test
  void aCommandThatReadsPipedInputIsStoppedEvenIfItWouldIgnoreAnError() {
    String call = "loam c --cache 1h -- sh -c 'cat | wc -l' ";
    assertThat(box.bash(call + "</dev/null").ok().strip()).isEqualTo("0");
    Result piped = box.bash("echo b | " + call);
    Result brief = box.bash("echo b | loam d --cache 1h -- head -c 1");

    assertThat(piped.failure(2)).contains("--stdin");
    assertThat(brief.failure(2)).contains("--stdin");
    assertThat(piped.out() + brief.out()).isEmpty();
    assertThat(box.loam("d", "results").ok()).isEmpty();
  }

  @Test
  void aCallInALoopEatsNoneOfItsLines() {
    String script =
        """
        printf 'a\\nb\\nc\\n' | while read -r line; do
          loam c --cache 1h -- sh -c 'echo ran >>runs'
          if [ $line = a ]; then loam c --cache 1h -- cat 2>/dev/null; fi
          echo $line
        done
        cat runs
        """;
    assertThat(box.bash(script).ok()).isEqualTo("a\nb\nc\nran\n");
  }

  @Test
  void withStdinEachInputHasItsOwnOutput() {
    String script =
        """
        for input in b z b; do
          { head -c 200000 /dev/zero; echo $input; } |
            loam --stdin c --cache 1h -- sh -c 'echo ran >>runs; tail -c 2'
        done
        cat runs
        """;
    assertThat(box.bash(script).ok()).isEqualTo("b\nz\nb\nran\nran\n");
  }

  @Test
  void theEnvironmentIsInTheKeyButForWhatIsSetAfresh() {
    String script =
        """
        ask() { loam c --cache 1h -- sh -c 'echo $LOAM_FENCE'; }
        PROFILE=hunter2 ask
        PROFILE=dev ask
        PROFILE=hunter2 SHLVL=9 OLDPWD=/ INVOCATION_ID=1 TMUX_PANE=%2 LOAM_RUN_ID=x ask
        PROFILE=$'\\xff' ask
        PROFILE=$'\\xfe' ask
        """;
    assertThat(box.bash(script).ok()).isEqualTo("1\n2\n1\n3\n4\n");
    assertThat(box.start(List.of("grep", "-r", "hunter2", box.store().toString())).await().status())
        .isEqualTo(1);
  }

  @Test
  void theKeyCanBeNarrowedToSomeVariablesAndAnyDirectory() {
    String script =
        """
        ask() { loam c --cache=1h --only-env A,B --any-dir -- sh -c 'echo $LOAM_FENCE'; }
        A=1 C=1 ask
        mkdir d; cd d
        A=1 C=2 ask
        A=1 B= ask
        """;
    assertThat(box.bash(script).ok()).isEqualTo("1\n1\n2\n");
  }
}
