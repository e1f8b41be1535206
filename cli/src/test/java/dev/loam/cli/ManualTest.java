package dev.loam.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.internal.commands.query.Operator;
import dev.loam.internal.commands.query.Option;
import dev.loam.internal.commands.query.QueryLine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ManualTest {
  /** An option's dashes and all of its letters, or a sign that stands alone. */
  private static final Pattern WORD =
      Pattern.compile("(?<![\\w-])--?[a-z0-9][a-z-]*|(?<!\\S)[-=+@](?= WORD)");

  @Test
  void theHelpNamesEveryWord() throws IOException {
    byte[] help = Manual.answer(QueryLine.parse(List.of("--help")));
    assertThat(wordsOf(new String(help, UTF_8))).containsAll(everyWord());
  }

  @Test
  void theManualPageNamesEveryWord() throws IOException {
    String page = Files.readString(Path.of("../share/man/man1/loam.1"));
    assertThat(wordsOf(page.replace("\\-", "-").replaceAll("\\\\f[BIR]", "")))
        .containsAll(everyWord());
  }

  private static List<String> everyWord() {
    List<String> words = new ArrayList<>(Operator.SUBOPTIONS);
    EnumSet.allOf(Option.class).forEach(option -> words.add(option.spelling()));
    for (Operator operator : EnumSet.complementOf(EnumSet.of(Operator.PRINT, Operator.COMPLETE))) {
      words.add(operator.spelling());
      words.addAll(wordsOf(operator.usage()));
    }
    return words;
  }

  private static List<String> wordsOf(String text) {
    return WORD.matcher(text).results().map(MatchResult::group).toList();
  }
}
