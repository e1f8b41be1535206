package dev.loam.cli.words;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.internal.commands.query.OperatorWord;
import dev.loam.internal.commands.query.Option;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Holds the help and the manual page to the table of words, and generates the page's lists. */
class ManualTest {
  private static final Path PAGE = Path.of("../share/man/man1/loam.1");
  private static final String BEGIN = ".\\\" ManualTest generates these lists from words.txt.\n";
  private static final String END = ".\\\" The generated lists end here.\n";

  @Test
  void everyWordIsDescribedOnce() throws IOException {
    Set<String> words = new HashSet<>(ShellListsTest.suboptionsIn(ShellOperator.AFTER_EVERY_VERB));
    for (Option option : Option.values()) {
      words.add(option.spelling());
    }
    for (OperatorWord operator : ShellOperator.VOCABULARY.operators()) {
      if (operator != ShellOperator.COMPLETE) {
        words.add(operator.syntax().spelling());
      }
    }
    assertThat(Manual.items())
        .filteredOn(item -> !item.isHeading())
        .map(item -> item.title().split("[ ,]", 2)[0])
        .containsExactlyInAnyOrderElementsOf(words);
  }

  @Test
  void theHelpShowsEachUsageBesideItsSummary() throws IOException {
    String help = new String(Manual.answer(ShellOperator.parse(List.of("--help"))), UTF_8);
    assertThat(help.lines())
        .contains(
            "  --set JSON, -s          Store any JSON. A single dash reads it from standard input.")
        .contains(
            "  --claim [--attempts N] [--backoff D..MAX] [--give-up-on CODE,...] [--drain] [--jobs N] [--loop]")
        .allSatisfy(line -> assertThat(line).hasSizeLessThanOrEqualTo(100));
  }

  @Test
  void theManualPageIsCurrent() throws IOException {
    String page = Files.readString(PAGE);
    String current =
        page.substring(0, page.indexOf(BEGIN))
            + BEGIN
            + lists()
            + page.substring(page.indexOf(END));
    if (Boolean.getBoolean("updateManual")) {
      Files.writeString(PAGE, current);
    }
    assertThat(Files.readString(PAGE))
        .as("run this test with -DupdateManual to rewrite the page")
        .isEqualTo(current);
  }

  private static String lists() throws IOException {
    List<String> lines = new ArrayList<>();
    for (Manual.Item item : Manual.items()) {
      if (item.isHeading()) {
        lines.add(".SH " + item.title().toUpperCase(Locale.ROOT));
      } else {
        // What is typed as it stands is bold, and a placeholder is italic.
        lines.add(".TP");
        lines.add("\\fB" + roff(item.title()).replaceAll("[A-Z]+", "\\\\fI$0\\\\fB") + "\\fR");
      }
      if (!item.summary().isEmpty()) {
        lines.add(roff(item.summary()));
      }
      item.details().forEach(detail -> lines.add(roff(detail)));
    }
    return String.join("\n", lines) + "\n";
  }

  /** A plain dash would be set as a hyphen, and a dot or a quote in front starts a request. */
  private static String roff(String text) {
    return text.replace("\\", "\\e").replace("-", "\\-").replaceAll("^[.']", "\\\\&$0");
  }
}
