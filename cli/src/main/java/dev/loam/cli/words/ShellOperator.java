package dev.loam.cli.words;

import static dev.loam.internal.commands.query.Syntax.Category.INSPECT;
import static dev.loam.internal.commands.query.Syntax.Category.OTHER;
import static dev.loam.internal.commands.query.Syntax.Category.RUN;
import static dev.loam.internal.commands.query.Syntax.Category.WHOLE_STORE;
import static dev.loam.internal.commands.query.Syntax.Trait.NEEDS_PATH;
import static dev.loam.internal.commands.query.Syntax.Trait.PRINTS;
import static dev.loam.internal.commands.query.Syntax.Trait.TAKES_DATA;
import static dev.loam.internal.commands.query.Syntax.Trait.USES_VALUES;

import dev.loam.internal.commands.query.OperatorWord;
import dev.loam.internal.commands.query.QueryLine;
import dev.loam.internal.commands.query.Syntax;
import dev.loam.internal.commands.query.Vocabulary;
import java.util.List;

/** The operators that only {@code loam} itself carries out. None of them is ever encoded. */
@SuppressWarnings("ImmutableEnumChecker") // A Syntax never changes.
public enum ShellOperator implements OperatorWord {
  EDITOR("--editor", "", OTHER),
  IMPORT(
      "--import FILE [--format FORMAT] [--key COLUMN] [--append] [--references]"
          + " [--delimiter CHARACTER] [--header-line N]",
      "",
      OTHER),
  EXEC("--exec -- COMMAND...", "", OTHER, NEEDS_PATH, USES_VALUES),
  WATCH("--watch [--after REVISION] [--count N] [--snapshot]", "", INSPECT),
  PUBLISH("--publish TEXT", "", OTHER, NEEDS_PATH, TAKES_DATA),
  LISTEN("--listen [--after REVISION] [--count N]", "", INSPECT, NEEDS_PATH),
  SUBSCRIBE("--subscribe URL", "", OTHER, NEEDS_PATH),
  UNSUBSCRIBE("--unsubscribe URL", "", OTHER, NEEDS_PATH),
  SUBSCRIBERS("--subscribers", "", INSPECT, NEEDS_PATH),
  DELIVERIES("--deliveries", "", INSPECT),
  TOKEN_CREATE(
      "--token-create [--read-only] [--name TEXT] [--ttl D] [--metrics-only]", "", OTHER, PRINTS),
  TOKENS("--tokens", "", INSPECT),
  TOKEN_REVOKE("--token-revoke ID", "", OTHER),
  STATUS("--status [--failed] [--since WHEN]", "", INSPECT),
  RUNS("--runs", "", INSPECT, NEEDS_PATH),
  FAILURES("--failures", "", INSPECT, NEEDS_PATH),
  RETRY_FAILED("--retry-failed", "", OTHER, NEEDS_PATH, PRINTS),
  AWAIT("--await [WORD] [--timeout D]", "", INSPECT, NEEDS_PATH),
  BATCH("--batch", "", WHOLE_STORE),
  TXN("--txn", "", WHOLE_STORE),
  SHELL("--shell", "", WHOLE_STORE),
  CHECK("--check", "", WHOLE_STORE),
  FORGET("--forget", "", OTHER),
  COMPACT("--compact", "", WHOLE_STORE),
  BACKUP("--backup DIR", "", WHOLE_STORE),
  SALVAGE("--salvage DIR", "", WHOLE_STORE),
  /** For the completion scripts, and so missing from the help. */
  COMPLETE("--complete WORD...", "", WHOLE_STORE),
  HELP("--help", "-h", OTHER),
  VERSION("--version", "", OTHER),
  ONCE(
      "--once [--result] [--at-most-once] [--attempts N] [--backoff D..MAX] [--give-up-on CODE,...]",
      "",
      RUN),
  EVERY("--every D [--loop] [--backoff D..MAX] [--give-up-on CODE,...]", "", RUN),
  SCHEDULE(
      "--schedule CRON [--tz ZONE] [--loop] [--backoff D..MAX] [--give-up-on CODE,...]", "", RUN),
  CACHE("--cache D|forever [--stdin] [--only-env NAME,...] [--any-dir]", "", RUN),
  LOCK("--lock [--slots N]", "", RUN),
  RATE("--rate N/D", "", RUN),
  HOLD("--hold VALUE", "", RUN),
  CLAIM(
      "--claim [--attempts N] [--backoff D..MAX] [--give-up-on CODE,...] [--drain] [--jobs N]"
          + " [--loop]",
      "",
      RUN),
  ON_CHANGE("--on-change -- COMMAND...", "", RUN);

  /** Every operator that {@code loam} understands. */
  public static final Vocabulary VOCABULARY = new Vocabulary(values());

  /** What a verb's usage ends with, unless it names its command itself and so takes no lease. */
  static final String AFTER_EVERY_VERB =
      " [--wait D] [--no-wait] [--timeout D] [--lease D] [--keep-output] [--force] [--verbose]"
          + " -- COMMAND...";

  private final Syntax syntax;

  ShellOperator(
      String usage, String shortSpelling, Syntax.Category category, Syntax.Trait... traits) {
    String whole = category == RUN && !usage.contains(" -- ") ? usage + AFTER_EVERY_VERB : usage;
    this.syntax = new Syntax(whole, shortSpelling, category, traits);
  }

  /** Parses the words of a call of {@code loam}, or of a line that it reads. */
  public static QueryLine parse(List<String> words) {
    return QueryLine.parse(words, VOCABULARY);
  }

  @Override
  public Syntax syntax() {
    return syntax;
  }
}
