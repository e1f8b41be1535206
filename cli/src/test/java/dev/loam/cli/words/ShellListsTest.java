package dev.loam.cli.words;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.internal.commands.query.Operator;
import dev.loam.internal.commands.query.Option;
import dev.loam.internal.commands.query.QueryLine;
import dev.loam.internal.commands.query.ReservedWords;
import dev.loam.internal.commands.query.Syntax;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds to the table each list of words that is kept where the table cannot be read. */
class ShellListsTest {
  private static final Pattern LONG_WORD = Pattern.compile("--[a-z][a-z-]*=?");

  @Test
  void coreReservesEachOfTheShellsWords() {
    List<String> operators = new ArrayList<>();
    List<String> suboptions = new ArrayList<>();
    for (ShellOperator operator : ShellOperator.values()) {
      operators.addAll(spellings(operator.syntax()));
      suboptions.addAll(suboptionsIn(operator.syntax().usage()));
    }
    assertThat(ReservedWords.SHELL_OPERATORS).containsExactlyInAnyOrderElementsOf(operators);
    assertThat(ReservedWords.SHELL_SUBOPTIONS).hasSameElementsAs(suboptions);
  }

  @Test
  void noTwoOperatorsShareASpelling() {
    assertThat(ShellOperator.VOCABULARY.operators())
        .flatMap(operator -> spellings(operator.syntax()))
        .doesNotHaveDuplicates();
  }

  @Test
  void theLauncherKnowsEachOperatorThatStartsAProcess() throws IOException {
    List<String> expected = new ArrayList<>(spellings(ShellOperator.EDITOR.syntax()));
    expected.addAll(spellings(ShellOperator.EXEC.syntax()));
    for (ShellOperator operator : ShellOperator.values()) {
      if (operator.syntax().is(Syntax.Category.RUN)) {
        expected.addAll(spellings(operator.syntax()));
      }
    }
    assertThat(launcherCases("_loam_runs_command=yes ;;"))
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  /** Under -s the launcher runs such a query in the background, where it must end by itself. */
  @Test
  void whatTheLauncherTakesForAPlainQueryNeedsNeitherInputNorTheShell() throws IOException {
    assertThat(launcherCases(") ;;"))
        .isNotEmpty()
        .allSatisfy(
            word -> {
              Option option = Option.spelled(word);
              if (option == null) {
                QueryLine line = ShellOperator.parse(List.of("a", word));
                assertThat(line.operator()).isInstanceOf(Operator.class);
                assertThat(line.readsInput()).isFalse();
              }
              assertThat(option).isNotEqualTo(Option.STDIN);
            });
  }

  @Test
  void theLauncherNamesOnlyWordsThatExist() throws IOException {
    assertThat(launcherCases(";;"))
        .contains("--strict", "--import", "--shell")
        .allMatch(
            word ->
                Option.spelled(word) != null
                    || ShellOperator.VOCABULARY.operators().stream()
                        .anyMatch(operator -> spellings(operator.syntax()).contains(word)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "bash-completion/completions/loam",
        "zsh/site-functions/_loam",
        "fish/vendor_completions.d/loam.fish"
      })
  void aCompletionScriptOffersFilesAfterEachWordThatTakesOne(String script) throws IOException {
    List<String> takeFiles =
        Stream.concat(
                Stream.of(Option.values()).map(Option::usage),
                ShellOperator.VOCABULARY.operators().stream().map(each -> each.syntax().usage()))
            .filter(usage -> usage.matches("\\S+ (FILE|DIR)\\b.*"))
            .map(usage -> usage.split(" ", 2)[0])
            .toList();
    assertThat(takeFiles).contains("--store", "--import");
    assertThat(longWords(Files.readString(Path.of("../share", script)))).containsAll(takeFiles);
  }

  static List<String> suboptionsIn(String usage) {
    return usage.contains("[--") ? longWords(usage.substring(usage.indexOf("[--"))) : List.of();
  }

  /** A verb with an operand is also spelled with an = after it, as in {@code --every=1h}. */
  private static List<String> spellings(Syntax syntax) {
    boolean attaches = syntax.is(Syntax.Category.RUN) && syntax.usage().matches("\\S+ [A-Z].*");
    return Stream.of(
            syntax.spelling(), syntax.shortSpelling(), attaches ? syntax.spelling() + "=" : "")
        .filter(spelling -> !spelling.isEmpty())
        .toList();
  }

  /** Returns the long words in the patterns of the launcher's cases that end with this text. */
  private static List<String> launcherCases(String ending) throws IOException {
    return Files.readAllLines(Path.of("../bin/loam")).stream()
        .filter(line -> line.startsWith("  -") && line.endsWith(ending))
        .flatMap(line -> longWords(line.substring(0, line.indexOf(')'))).stream())
        .toList();
  }

  private static List<String> longWords(String text) {
    return LONG_WORD.matcher(text).results().map(MatchResult::group).toList();
  }
}
