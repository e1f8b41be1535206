package dev.loam.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The interactive shell and the shells' completions, typed at a pseudo-terminal. */
class ShellTerminalTest {
  @RegisterExtension final Sandbox box = new Sandbox();

  @BeforeEach
  void fillTheStore() {
    box.environment().put("TERM", "xterm");
    box.environment().put("SHARE", Sandbox.PROJECT.resolve("share").toString());
    box.loam("sea life", "octopus:big", "=", "eight-legs").ok();
  }

  private Running atTerminal(String command) {
    return box.onTerminal("stty cols 100 rows 30; " + command);
  }

  private static Running type(Running terminal, String keys) {
    return terminal.send(keys.getBytes(UTF_8));
  }

  @Test
  void theShellCompletesKeysSurvivesErrorsAndRemembers() {
    Running shell = atTerminal("loam --shell").awaitOutput("loam> ");
    type(shell, "se\to\t\r").awaitOutput("eight-legs");
    type(shell, "a --dell\r").awaitOutput("no option or operator");
    type(shell, "'!n' \\\\x\r").send("n --incr 1000\r".getBytes(UTF_8));
    type(shell, "n --incr 111\r").awaitOutput("1111");
    shell.close();

    Running next = atTerminal("loam --shell").awaitOutput("loam> ");
    type(next, "\020\r").awaitOutput("1222");
    // Between two prompts the terminal itself would swallow a Ctrl-D.
    await().atMost(Running.PATIENCE).until(() -> next.out().matches("(?s).*1222.*loam> .*"));
    type(next, "\004").await().ok();
  }

  @Test
  void theShellTakesAPastedCommandAndHelpAndExit() {
    Running shell = atTerminal("loam --shell").awaitOutput("loam> ");
    type(shell, "loam 'sea life' octopus:big\r").awaitOutput("eight-legs");
    type(shell, "help\r").awaitOutput("Exit status");
    type(shell, "exit\r").awaitOutput("exit").await().ok();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          bash --norc | . $SHARE/bash-completion/completions/loam
          zsh -f      | fpath=($SHARE/zsh/site-functions $fpath); autoload compinit; compinit -uD
          """)
  void keysAndOperatorsAreCompleted(String shell, String setUp) {
    Extras.assume(shell.substring(0, shell.indexOf(' ')));
    Running terminal = atTerminal(shell);
    type(terminal, setUp + "; PS1=ready$((1+1))\r").awaitOutput("ready2");
    type(terminal, "loam --js\tse\toctopus:\t--ge\t\r").awaitOutput("\"eight-legs\"");
  }

  @Test
  void anExportShowsItsProgressOnlyOnATerminal() {
    box.pipe(new byte[1 << 20], "large", "--put").ok();
    assertThat(box.bash("loam --export >/dev/null").err()).isEmpty();
    // Nothing reads the pipe, so the export lasts until it is killed.
    atTerminal("loam --export | sleep 600").awaitOutput("exporting");
  }

  @Test
  void ctrlCInTheEditorIsTheEditorsOwn() {
    box.write("editor.sh", "trap '' INT; echo ready; read -r line; echo '\"new\"' >\"$1\"");
    Running terminal = box.onTerminal("EDITOR='sh editor.sh' exec loam a --editor");
    type(terminal.awaitOutput("ready"), "\003").awaitOutput("^C");
    type(terminal, "\r").await().ok();

    assertThat(box.loam("a").ok()).isEqualTo("new\n");
  }

  @Test
  void fishCompletesToo() {
    Extras.assume("fish");
    String setUp = "source $SHARE/fish/vendor_completions.d/loam.fish; ";
    String asks = "complete -C 'loam se'; complete -C 'loam sea\\ life --ke'";
    assertThat(box.start(List.of("fish", "-N", "-c", setUp + asks)).await().ok())
        .isEqualTo("sea life\n--keys\n");
  }

  @Test
  void completingALineNeverRunsIt() {
    assertThat(box.loam("--complete", "--", "a", "=", "--", "x", "").ok()).isEmpty();
    assertThat(box.loam("--complete", "--", "a", "--lock", "--", "touch", "ran", "").ok())
        .isEmpty();
    assertThat(box.loam("--keys").ok()).isEqualTo("sea life\n");
    assertThat(box.directory().resolve("ran")).doesNotExist();
  }
}
