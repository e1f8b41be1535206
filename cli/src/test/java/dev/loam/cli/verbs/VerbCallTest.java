package dev.loam.cli.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.cli.words.ShellOperator;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.embedded.Embedded;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VerbCallTest {
  @TempDir static Path directory;

  @ParameterizedTest
  @CsvSource({
    "--once, there is no command",
    "--once --, there is no command",
    "--lock make, put -- before the command",
    "--every -- x, --every needs a duration",
    "--every 60 -- x, it needs a unit",
    "--every forever -- x, is not a duration",
    "--lock --wait 1s --no-wait -- x, contradict",
    "--lock --wait 1s --wait 2s -- x, given twice",
    "--lock --lease 5ms -- x, at least 100ms",
    "--lock --timeout 0s -- x, at least 1ms",
    "--lock --result -- x, goes with --once only",
    "--once --jobs 2 -- x, goes with --claim only",
    "--claim --jobs 257 -- x, from 1 to 256",
    "--lock --wait=1s --wait 2s -- x, given twice",
    "--lock --wait= 1s -- x, is not a duration",
    "--claim --drain=no -- x, takes no value",
    "--once --stdin -- x, goes with --cache only",
    "--cache 1h --only-env A=1 -- x, the names of variables",
    "--cache 1h --only-env --any-dir -- x, the names of variables",
    "--lock --wait -- x, --wait needs a duration",
    "--claim --jobs -- x, --jobs needs a whole number",
    "--claim --attempts none -- x, a whole number"
  })
  void aSlipIsRefusedWithItsRemedy(String line, String message) {
    assertThatThrownBy(() -> parse(line))
        .hasMessageStartingWith("jobs x --")
        .hasMessageContaining(message);
  }

  @Test
  void allAfterTheFirstSeparatorIsTheCommand() {
    VerbCall call = parse("--claim --drain --jobs 4 -- x --jobs 9 -- y");

    assertThat(call.command()).containsExactly("x", "--jobs", "9", "--", "y");
    assertThat(call.jobs()).isEqualTo(4);
  }

  @Test
  void anOptionTakesItsValueAfterAnEqualsSignToo() {
    assertThat(parse("--claim --wait=5s --timeout=1m --lease=2s --attempts=7 --jobs=4 -- x"))
        .isEqualTo(parse("--claim --wait 5s --timeout 1m --lease 2s --attempts 7 --jobs 4 -- x"));
    assertThat(parse("--cache=1h --only-env=B,A -- x"))
        .isEqualTo(parse("--cache 1h --only-env A,B -- x"));
  }

  @Test
  void aCacheTellsArgumentsApartThatJoinToTheSameText() {
    assertThat(parse("--cache 1h -- a bc").request().variant())
        .isNotEqualTo(parse("--cache 1h -- ab c").request().variant());
  }

  private static VerbCall parse(String line) {
    try (Backend backend = Embedded.openBriefly(directory)) {
      return VerbCall.of(ShellOperator.parse(List.of(("jobs x " + line).split(" ", -1))), backend);
    }
  }
}
