package dev.loam.internal.commands.query;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The words that a query refuses without knowing what they mean. The shell's own operators are
 * defined in its module, whose tests hold the first two lists to that table.
 */
public final class ReservedWords {
  /** A spelling that ends with = is followed by an operand, as in {@code --every=1h}. */
  public static final List<String> SHELL_OPERATORS =
      words(
          """
          --exec --editor --import --watch --publish --listen --subscribe --unsubscribe --subscribers
          --deliveries --token-create --tokens --token-revoke --batch --txn --shell --check
          --compact --backup --salvage --complete --help -h --version --once --every --every=
          --cache --cache= --lock --claim --on-change --await --failures --retry-failed
          --schedule --schedule= --rate --rate= --hold --hold= --status --runs --forget\
          """);

  public static final List<String> SHELL_SUBOPTIONS =
      words(
          """
          --key --delimiter --header-line --format --append --after --count --read-only --wait --no-wait --timeout --lease --result
          --at-most-once --stdin --only-env --any-dir --attempts --drain --jobs --references
          --backoff --give-up-on --loop --tz --slots --keep-output --force --verbose --failed --since
          --name --ttl --metrics-only --snapshot\
          """);

  /**
   * What is taken for a slip when it stands among several values, as in {@code a = x --ttl 5m}.
   * Scripts may already store any other word, so only a new option that suits a write is added.
   */
  private static final List<String> REFUSED_AMONG_VALUES =
      words(
          """
          --delay
          --context --strict --time --json --null --recursive --ttl --idle --if-revision --if-absent
          --stdin --stale --store --server --token-file --ca-file --keys --edit --set --del --pop
          --get --incr --stat --tree --expire --policy --export --put --editor --import --watch
          --publish --listen --subscribe --unsubscribe --subscribers --deliveries --token-create
          --tokens --token-revoke --batch --txn --shell --check --compact --backup --salvage
          --complete --help --version --once --every --cache --lock --claim --format --after --count
          --read-only --wait --no-wait --timeout --lease --result --at-most-once --attempts --drain
          --jobs\
          """);

  /** Stands for one of the shell's operators, in a line that is read outside the shell. */
  record ShellOnly(Syntax syntax) implements OperatorWord {}

  private ReservedWords() {}

  static @Nullable ShellOnly shellOperator(String word) {
    String spelling = word.split("=", 2)[0];
    return SHELL_OPERATORS.contains(word.contains("=") ? spelling + "=" : word)
        ? new ShellOnly(new Syntax(spelling, "", Syntax.Category.OTHER))
        : null;
  }

  static boolean isRefusedAmongValues(String word) {
    Option option = Option.spelled(word);
    return REFUSED_AMONG_VALUES.contains(option == null ? word : option.spelling());
  }

  private static List<String> words(String text) {
    return List.of(text.replace('\n', ' ').split(" ", -1));
  }
}
