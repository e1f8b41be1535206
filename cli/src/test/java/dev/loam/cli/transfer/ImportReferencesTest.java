package dev.loam.cli.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.cli.InProcessShell;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImportReferencesTest {
  private InProcessShell shell;

  @BeforeEach
  void start(@TempDir Path home) {
    shell = new InProcessShell(home);
    shell.loam("pay", "=", "secret").ok();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          json  | ["!pay","x","!pay"]
          jsonl | "!pay"~"x"~"!pay"
          yaml  | - "!pay"~- x~- "!pay"
          """)
  void areMadeOnRequestOrBeneathApocryphaAndElseCounted(String format, String lines) {
    String file = lines.replace('~', '\n');
    assertThat(shell.pipe(file, "data", "--import", "-", "--format", format).err())
        .hasLineCount(1)
        .contains("plain text: 2;", "--references");
    assertThat(shell.pipe(file, "refs", "--import", "-", "--format", format, "--references").err())
        .isEmpty();
    assertThat(shell.pipe(file, "apocrypha", "x", "--import", "-", "--format", format).err())
        .isEmpty();

    assertThat(shell.loam("data").ok()).isEqualTo("!pay\nx\n!pay\n");
    assertThat(shell.loam("refs").ok()).isEqualTo("secret\nx\nsecret\n");
    assertThat(shell.loam("apocrypha", "x").ok()).isEqualTo("secret\nx\nsecret\n");
    assertThat(shell.loam("data", "--export", "yaml").ok())
        .isEqualTo(shell.loam("refs", "--export", "yaml").ok())
        .isEqualTo("---\n- \"!pay\"\n- x\n- \"!pay\"\n");
  }

  @Test
  void everyPartOfALongListIsTreatedAlike() {
    String file = "[\"!pay\"" + ",\"!pay\"".repeat(44_999) + "]";
    assertThat(shell.pipe(file, "a", "--import", "-").err()).contains("plain text: 45000;");
    shell.pipe(file, "a", "--import", "-", "--append", "--references").ok();
    shell.pipe(file, "b", "--import", "-", "--references").ok();

    String followed = "secret\n".repeat(45_000);
    assertThat(shell.loam("a").ok().equals("!pay\n".repeat(45_000) + followed)).isTrue();
    assertThat(shell.loam("b").ok().equals(followed)).isTrue();
  }
}
