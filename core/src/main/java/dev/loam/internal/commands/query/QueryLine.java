package dev.loam.internal.commands.query;

import dev.loam.Durations;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.query.Syntax.Category;
import dev.loam.internal.commands.query.Syntax.Trait;
import dev.loam.internal.machine.ItemPath;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Utf8;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A query's words, sorted into options, a path and an operator with its arguments. Parsing refuses
 * the slips that a script can make with words alone, such as an unset variable in a path.
 */
public final class QueryLine {
  private static final Option[] OPTIONS = Option.values();

  private final @Nullable String[] options = new String[OPTIONS.length];
  private final List<String> path = new ArrayList<>();
  private final OperatorWord operator;
  private final Arguments arguments;

  private QueryLine(List<String> words, Vocabulary vocabulary) {
    int pathEnd = readPath(words, readOptions(words, 0, "-"));
    int end = readOptions(words, pathEnd, "--");
    List<String> rest =
        end == words.size() ? List.of() : new ArrayList<>(words.subList(end, words.size()));
    operator = rest.isEmpty() ? Operator.PRINT : takeOperator(rest, vocabulary);
    if (!rest.isEmpty() && syntax().onlyReads(0)) {
      readOptions(LateOptions.takeFrom(rest, syntax()), 0, "--");
    }
    if (end > pathEnd
        && !syntax().onlyReads(rest.size())
        && !(operator instanceof ReservedWords.ShellOnly)) {
      throw misplaced(words.get(pathEnd));
    }
    arguments = new Arguments(syntax(), rest, has(Option.STDIN));
  }

  /**
   * Parses a line outside the shell. If it has one of the shell's own operators, which {@link
   * Query#of} refuses, then what follows that operator is not looked at.
   */
  public static QueryLine parse(List<String> words) {
    return parse(words, Vocabulary.QUERIES);
  }

  public static QueryLine parse(List<String> words, Vocabulary vocabulary) {
    QueryLine line = new QueryLine(words, vocabulary);
    if (!(line.operator instanceof ReservedWords.ShellOnly)) {
      line.checkPath();
      line.checkOptions();
      line.arguments.sort(vocabulary);
    }
    return line;
  }

  public boolean has(Option option) {
    return value(option) != null;
  }

  /** Returns what was given with an option, which is empty for a flag, or null if it is absent. */
  @SuppressWarnings("EnumOrdinal") // An EnumMap would cost a cold JVM a reflective call.
  public @Nullable String value(Option option) {
    return options[option.ordinal()];
  }

  public OperatorWord operator() {
    return operator;
  }

  public Syntax syntax() {
    return operator.syntax();
  }

  /** Returns the words after the operator. */
  public Arguments arguments() {
    return arguments;
  }

  /**
   * Returns whether a failure is only the answer "no", which an exit status gives without a
   * message.
   */
  public boolean isAnsweredBy(LoamException failure) {
    return operator == Operator.EXISTS && failure.kind() == LoamException.Kind.MISSING;
  }

  /** Returns whether the line is an export, of its path or of what it finds there. */
  public boolean exports() {
    return operator == Operator.EXPORT || (operator == Operator.FIND && arguments.has("--export"));
  }

  /** Returns whether the operator's values are to be read from standard input. */
  public boolean readsInput() {
    return has(Option.STDIN)
        || operator == Operator.PUT
        || ((operator == Operator.SET || operator == Operator.APPEND_JSON)
            && arguments.operands().equals(List.of("-")));
  }

  /** Returns the values after the operator, from standard input if the line asks for that. */
  public Value[] values(InputStream input) throws IOException {
    return readsInput() ? StandardInput.values(this, input) : ownValues();
  }

  Value[] ownValues() {
    Value[] words = new Value[arguments.operands().size()];
    for (int i = 0; i < words.length; i++) {
      words[i] = Value.of(arguments.operands().get(i));
    }
    return words;
  }

  /** Refuses the options that choose a store, where one has been chosen already. */
  public QueryLine withinStore() {
    for (Option option : OPTIONS) {
      if (has(option) && option.locatesStore()) {
        throw Query.needsShell(option.spelling());
      }
    }
    return this;
  }

  /** Refuses a line that would read standard input, where there is none for it. */
  public QueryLine withoutInput() {
    if (readsInput()) {
      throw Query.needsShell("reading standard input");
    }
    return this;
  }

  /** Returns the path as a key, for the operators that follow no references. */
  public Key key() {
    String[] names = new String[path.size()];
    for (int i = 0; i < names.length; i++) {
      names[i] = unescaped(path.get(i));
    }
    return Key.of(names);
  }

  /** Returns the lifetime of what the query writes, or null if none was given. */
  public @Nullable Lifetime lifetime() {
    String ttl = value(Option.TTL);
    String idle = value(Option.IDLE);
    if (ttl != null) {
      return Lifetime.ttl(Durations.parse(ttl));
    }
    return idle == null ? null : Lifetime.idle(Durations.parse(idle));
  }

  /** Returns the number that a word spells, as the value of an option such as {@code --count}. */
  static long wholeNumber(String option, String word) {
    boolean isNumber = !word.isEmpty() && word.length() <= 18;
    for (int i = 0; isNumber && i < word.length(); i++) {
      isNumber = word.charAt(i) >= '0' && word.charAt(i) <= '9';
    }
    if (!isNumber) {
      throw LoamException.invalid(option + " takes a whole number, not " + Value.of(word));
    }
    return Long.parseLong(word);
  }

  /** Returns the word that stands for exactly this name in a path. */
  public static String escaped(String name) {
    boolean isSpecial =
        name.isEmpty() || name.startsWith("\\") || name.startsWith("!") || endsPath(name);
    return isSpecial ? "\\" + name : name;
  }

  /** Returns the revision that the node must have, 0 for none at all, or else -1. */
  long expectedRevision() {
    String revision = value(Option.IF_REVISION);
    if (revision != null) {
      return wholeNumber(Option.IF_REVISION.spelling(), revision);
    }
    return has(Option.IF_ABSENT) ? 0 : Query.UNCONDITIONAL;
  }

  int optionBits() {
    int bits = 0;
    for (Option option : OPTIONS) {
      bits |= has(option) ? option.bit() : 0;
    }
    return bits;
  }

  ReferencePath route() {
    byte[][] names = new byte[path.size()][];
    boolean[] spreads = new boolean[names.length];
    for (int i = 0; i < names.length; i++) {
      spreads[i] = path.get(i).startsWith("!");
      names[i] = Utf8.encode(unescaped(path.get(i).substring(spreads[i] ? 1 : 0)));
    }
    return ReferencePath.of(names, spreads);
  }

  @SuppressWarnings("EnumOrdinal")
  private int readOptions(List<String> words, int from, String dashes) {
    int at = from;
    for (Option option;
        at < words.size()
            && words.get(at).startsWith(dashes)
            && (option = Option.spelled(words.get(at))) != null; ) {
      String word = words.get(at++);
      boolean hasValue = word.indexOf('=') > 0 || at < words.size();
      String value = "";
      if (word.indexOf('=') > 0) {
        value = word.substring(word.indexOf('=') + 1);
      } else if (option.takesValue() && at < words.size()) {
        value = words.get(at++);
      }
      if (option == Option.DEFAULT && hasValue) {
        // It is data, and so may be empty or look like an operator.
        options[option.ordinal()] = value;
        continue;
      } else if (option.takesValue() && value.isEmpty()) {
        throw LoamException.invalid(
            option.spelling() + " has an empty value; write " + option.usage());
      } else if (endsPath(value)) {
        throw LoamException.invalid(
            option.spelling() + " cannot take " + Value.of(value) + "; write " + option.usage());
      }
      options[option.ordinal()] = value;
    }
    return at;
  }

  /** Reads names up to the operator, and returns its place. */
  private int readPath(List<String> words, int from) {
    for (int at = from; at < words.size(); at++) {
      String word = words.get(at);
      if (endsPath(word) && (path.isEmpty() || !isNegativeIndex(word))) {
        return at;
      } else if (word.isEmpty() || word.equals("!")) {
        throw emptyName(path.size(), "A read spells the empty name as a lone \\");
      }
      path.add(word);
      Limits.checkDepth(path.size());
    }
    return words.size();
  }

  private static boolean isNegativeIndex(String word) {
    boolean mayBeOne = word.length() > 1 && word.charAt(1) >= '1' && word.charAt(1) <= '9';
    return mayBeOne && ItemPath.index(Utf8.encode(word)) != ItemPath.NO_INDEX;
  }

  /** Returns the name that a word of a second path stands for, which follows no references. */
  static String targetName(Syntax syntax, String word) {
    if (word.isEmpty() || word.equals("\\")) {
      throw LoamException.invalid(
          "a name after " + syntax.spelling() + " is empty; is a variable unset?");
    } else if (Option.spelled(word) != null) {
      throw misplaced(word);
    } else if (word.startsWith("!") || (endsPath(word) && !isNegativeIndex(word))) {
      throw LoamException.invalid(
          "only names may follow "
              + syntax.spelling()
              + "; if "
              + Value.of(word)
              + " is one, put a \\ before it");
    }
    return unescaped(word);
  }

  /** Returns whether a word is an operator, or starts with a dash and so could become one. */
  private static boolean endsPath(String word) {
    return word.startsWith("-") || Vocabulary.QUERIES.spelled(word) != null;
  }

  /** Returns the operator that the words start with, and leaves them holding its arguments. */
  private static OperatorWord takeOperator(List<String> words, Vocabulary vocabulary) {
    String word = words.remove(0);
    OperatorWord operator = vocabulary.spelled(word);
    if (operator == Operator.APPEND_JSON && words.size() > 1 && words.get(0).equals("--import")) {
      throw misplaced(word);
    } else if (operator != null) {
      return operator;
    }
    // A verb's operand may be attached to it, as in --every=1h.
    String[] verbAndOperand = word.split("=", 2);
    operator = vocabulary.spelled(verbAndOperand[0]);
    if (operator != null
        && operator.syntax().is(Category.RUN)
        && operator.syntax().fewestWords > 0) {
      words.add(0, verbAndOperand[1]);
      return operator;
    }
    operator = ReservedWords.shellOperator(word);
    if (operator == null) {
      throw misplaced(word);
    }
    words.clear();
    return operator;
  }

  private static LoamException emptyName(int index, String rule) {
    return LoamException.invalid(
        "name " + (index + 1) + " of the path is empty; is a variable unset? " + rule);
  }

  private static LoamException misplaced(String word) {
    String cause;
    if (Option.spelled(word) != null) {
      cause = " is an option, and must stand before the path";
    } else if (ReservedWords.SHELL_SUBOPTIONS.contains(word)
        || !Vocabulary.QUERIES.ownersOf(word).isEmpty()) {
      cause = " must stand after the operator that it belongs to";
    } else if (!word.startsWith("-")) {
      return LoamException.invalid(
          Value.of(word) + " stands after an option; give all names before it, or all after");
    } else {
      cause = " is no option or operator (see --help)";
    }
    return LoamException.invalid(
        Value.of(word) + cause + "; a name that starts with a dash needs a \\ before it");
  }

  static LoamException lacksPath(Syntax syntax) {
    return LoamException.invalid(
        syntax.spelling() + " needs a path before it; is a variable unset?");
  }

  private void checkPath() {
    if (path.isEmpty() && syntax().needsPath()) {
      throw lacksPath(syntax());
    } else if (!path.isEmpty() && syntax().is(Category.WHOLE_STORE)) {
      throw LoamException.invalid(syntax().spelling() + " takes no path");
    }
    for (int i = 0; i < path.size() && !syntax().onlyReads(arguments.operands().size()); i++) {
      if (path.get(i).equals("\\") || path.get(i).equals("!\\")) {
        throw emptyName(i, "Only a read may go through an empty name");
      }
    }
  }

  private void checkOptions() {
    for (Option option : OPTIONS) {
      if (has(option) && !suitsOperator(option)) {
        String what = operator == Operator.PRINT ? "a plain read" : syntax().spelling();
        throw LoamException.invalid(option.spelling() + " does not go with " + what);
      }
    }
    refuseBoth(Option.TTL, Option.IDLE);
    refuseBoth(Option.IF_REVISION, Option.IF_ABSENT);
    refuseBoth(Option.STALE, Option.TIME);
    refuseBoth(Option.STALE, Option.AT);
    refuseBoth(Option.DEFAULT, Option.TIME);
    refuseBoth(Option.DEFAULT, Option.STRICT);
    refuseBoth(Option.STORE, Option.SERVER);
  }

  /** An option that would change what is written is never ignored in silence. */
  private boolean suitsOperator(Option option) {
    return switch (option) {
      case FORCE, VERBOSE -> syntax().parameterOf(option.spelling()) != null;
      case DELAY -> operator == Operator.APPEND || operator == Operator.APPEND_JSON;
      case TIME -> operator == Operator.PRINT;
      case DEFAULT -> operator == Operator.PRINT || operator == Operator.GET;
      case TTL, IDLE ->
          syntax().is(Category.STORE)
              || syntax().is(Category.RUN)
              || syntax().parameterOf(option.spelling()) != null;
      case IF_REVISION, IF_ABSENT -> syntax().changesNode();
      case STDIN ->
          syntax().has(Trait.TAKES_DATA) || syntax().parameterOf(option.spelling()) != null;
      case AT ->
          syntax().is(Category.SHOW)
              || syntax().has(Trait.USES_VALUES)
              || operator == Operator.STAT;
      case STALE -> syntax().is(Category.SHOW);
      default -> true;
    };
  }

  private void refuseBoth(Option one, Option other) {
    if (has(one) && has(other)) {
      throw LoamException.invalid(
          "give either " + one.spelling() + " or " + other.spelling() + ", not both");
    }
  }

  private static String unescaped(String word) {
    return word.startsWith("\\") ? word.substring(1) : word;
  }
}
