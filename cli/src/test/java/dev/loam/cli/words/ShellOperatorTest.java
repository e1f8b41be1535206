package dev.loam.cli.words;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.LoamException;
import dev.loam.internal.commands.query.Arguments;
import dev.loam.internal.commands.query.Query;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ShellOperatorTest {
  @ParameterizedTest
  @CsvSource({
    "a --watch --count, \"--count\" does not fit here; write --watch [--after REVISION]",
    "a --watch 5, \"5\" does not fit here",
    "a --watch --after 1 --count 2 --snapshot 3, \"3\" is one word too many",
    "a --import, a word is missing after --import",
    "a --import --append, a word is missing; write --import FILE",
    "a --import f --append=no, does not fit here",
    "a --token-create --readonly, does not fit here; write --token-create [--read-only]",
    "a --count 5 --watch, must stand after the operator",
    "a --watch=5, is no option or operator",
    "a --lock=5 -- x, is no option or operator",
    "--once make, --once needs a path",
    "a --check, --check takes no path",
    "--ttl 1s a --watch, --ttl does not go with --watch",
    "--stdin a --lock -- x, --stdin does not go with --lock",
    "a --publish x --wait, stands among the values"
  })
  void aSlipIsRefusedWithItsRemedy(String line, String message) {
    assertThatThrownBy(() -> ShellOperator.parse(words(line)))
        .isInstanceOf(LoamException.class)
        .hasMessageContaining(message);
  }

  @Test
  void suboptionsStandOnEitherSideOfAnOperand() {
    Arguments arguments =
        ShellOperator.parse(words("--import --format=yaml a=b --append")).arguments();
    assertThat(arguments.operands()).containsExactly("a=b");
    assertThat(arguments.value("--format", "a format")).isEqualTo("yaml");
    assertThat(arguments.has("--append")).isTrue();
  }

  @Test
  void helpAndTheVersionMayFollowAPath() {
    assertThat(Manual.answers(ShellOperator.parse(words("a b --help")))).isTrue();
    assertThat(Manual.answers(ShellOperator.parse(words("a b --version")))).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void aQueryOutsideTheShellRefusesItByName(ShellOperator operator) {
    String spelling = operator.syntax().spelling();
    assertThatThrownBy(() -> Query.parse(List.of("a", spelling, "x")))
        .hasMessage(spelling + " works only on the command line of loam itself");
  }

  private static List<String> words(String line) {
    return List.of(line.split(" ", -1));
  }
}
