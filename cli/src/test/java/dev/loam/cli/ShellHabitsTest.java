package dev.loam.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShellHabitsTest {
  private InProcessShell shell;

  @BeforeEach
  void start(@TempDir Path home) {
    shell = new InProcessShell(home);
  }

  private String typed(String... lines) {
    return shell.pipe(String.join("\n", lines), "--shell").ok();
  }

  @ParameterizedTest
  @ValueSource(strings = {"exit", "quit", " QUIT "})
  void theseLeave(String line) {
    assertThat(typed("n --incr", line, "n --incr")).isEqualTo("1\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"help", "?", "--help", "loam --help"})
  void theseExplain(String line) {
    assertThat(typed(line)).isEqualTo(shell.loam("--help").ok());
  }

  @Test
  void aPastedCommandRuns() {
    assertThat(typed("loam a b = 1", "$ loam a b", "bin/loam -s a b", "loamc --keys"))
        .isEqualTo("1\n1\na\n");
  }

  @Test
  void aKeyOfTheSameNameComesFirst() {
    typed("exit = 1", "help = 2", "loam --set '{\"a\":3}'", "loam b = 4");
    assertThat(typed("quit = 5", "quit", "exit", "help", "loam a", "loam b", "b"))
        .isEqualTo("5\n1\n2\n3\n4\n");
  }

  @Test
  void aBatchKnowsNoHabits() {
    assertThat(shell.pipe("exit\nhelp\nloam a = 1\n--keys", "--batch").ok()).isEqualTo("loam\n");
  }
}
