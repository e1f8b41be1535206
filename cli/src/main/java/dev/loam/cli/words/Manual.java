package dev.loam.cli.words;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.loam.internal.commands.query.OperatorWord;
import dev.loam.internal.commands.query.Option;
import dev.loam.internal.commands.query.QueryLine;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/** What the command says about itself: its version, and the help with the table's words. */
public final class Manual {
  private static final String HEADING_MARK = "== ";
  private static final int HELP_COLUMNS = 100;
  private static final int SUMMARY_COLUMN = 26;

  /**
   * A word or a heading in {@code words.txt}.
   *
   * @param title a word's usage as the table gives it, or the heading
   * @param details the further lines, which only the manual page shows
   */
  record Item(boolean isHeading, String title, String summary, List<String> details) {}

  private Manual() {}

  /** Returns whether the line asks for the help or the version. */
  public static boolean answers(QueryLine line) {
    return line.operator() == ShellOperator.HELP || line.operator() == ShellOperator.VERSION;
  }

  public static byte[] answer(QueryLine line) throws IOException {
    String text =
        line.operator() == ShellOperator.HELP
            ? resource("help.txt").replace("{words}\n", summaries())
            : resource("version.txt");
    return text.getBytes(UTF_8);
  }

  static List<Item> items() throws IOException {
    List<Item> items = new ArrayList<>();
    for (String line : resource("words.txt").split("\n", -1)) {
      if (line.startsWith(" ")) {
        items.get(items.size() - 1).details().add(line.strip());
      } else if (!line.isEmpty() && !line.startsWith("#")) {
        boolean isHeading = line.startsWith(HEADING_MARK);
        String[] nameAndSummary =
            line.substring(isHeading ? HEADING_MARK.length() : 0).split(":", 2);
        String title = isHeading ? nameAndSummary[0] : usage(nameAndSummary[0]);
        items.add(new Item(isHeading, title, nameAndSummary[1].strip(), new ArrayList<>()));
      }
    }
    return items;
  }

  private static String summaries() throws IOException {
    StringBuilder text = new StringBuilder();
    for (Item item : items()) {
      if (item.isHeading()) {
        text.append('\n').append(item.title()).append(item.summary().isEmpty() ? "" : ": ");
      } else {
        String title = "  " + item.title();
        while (title.length() > HELP_COLUMNS) {
          int cut = title.lastIndexOf(" [", HELP_COLUMNS);
          text.append(title, 0, cut).append('\n');
          title = "     " + title.substring(cut);
        }
        int gap = SUMMARY_COLUMN - title.length();
        text.append(title).append(gap >= 2 ? " ".repeat(gap) : "\n" + " ".repeat(SUMMARY_COLUMN));
      }
      text.append(item.summary()).append('\n');
    }
    return text.toString();
  }

  /** Returns how an option, an operator or a suboption of every verb is written. */
  private static String usage(String word) {
    Option option = Option.spelled(word);
    OperatorWord operator = ShellOperator.VOCABULARY.spelled(word);
    if (option != null) {
      return withShortSpelling(option.usage(), option.shortSpelling());
    } else if (operator != null) {
      String own = operator.syntax().usage().replace(ShellOperator.AFTER_EVERY_VERB, "");
      return withShortSpelling(own, operator.syntax().shortSpelling());
    }
    return (word + " " + requireNonNull(ShellOperator.LOCK.syntax().parameterOf(word), word))
        .strip();
  }

  private static String withShortSpelling(String usage, String shortSpelling) {
    return shortSpelling.isEmpty() ? usage : usage + ", " + shortSpelling;
  }

  private static String resource(String name) throws IOException {
    try (InputStream in = requireNonNull(Manual.class.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
