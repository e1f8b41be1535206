package dev.loam.internal.commands.query;

import static dev.loam.internal.commands.query.Syntax.Category.CHANGE;
import static dev.loam.internal.commands.query.Syntax.Category.INSPECT;
import static dev.loam.internal.commands.query.Syntax.Category.SETTING;
import static dev.loam.internal.commands.query.Syntax.Category.SHOW;
import static dev.loam.internal.commands.query.Syntax.Category.STORE;
import static dev.loam.internal.commands.query.Syntax.Trait.APOCRYPHA;
import static dev.loam.internal.commands.query.Syntax.Trait.PRINTS;
import static dev.loam.internal.commands.query.Syntax.Trait.RENEWS;
import static dev.loam.internal.commands.query.Syntax.Trait.TAKES_DATA;
import static java.util.Objects.requireNonNull;

import dev.loam.internal.value.codec.Decoder;
import org.jspecify.annotations.Nullable;

/**
 * The operators that a {@link Query} carries out, wherever its words come from. Each has a code,
 * which the wire and Raft's log hold and which therefore never changes, and a {@link Syntax}. Their
 * order means nothing.
 */
@SuppressWarnings("ImmutableEnumChecker") // A Syntax never changes.
public enum Operator implements OperatorWord {
  /** Stands for no operator at all. */
  PRINT(0, "", "", SHOW, RENEWS),
  ASSIGN(1, "= WORD...", "", STORE, TAKES_DATA, APOCRYPHA),
  APPEND(2, "+ WORD...", "", STORE, TAKES_DATA, APOCRYPHA),
  REMOVE(3, "- WORD...", "", CHANGE, TAKES_DATA, APOCRYPHA),
  SEARCH(4, "@ WORD", "", SHOW, TAKES_DATA, RENEWS, APOCRYPHA),
  KEYS(5, "--keys", "-k", SHOW, RENEWS, APOCRYPHA),
  EDIT(6, "--edit", "-e", SHOW, APOCRYPHA),
  SET(7, "--set JSON", "-s", STORE, TAKES_DATA, APOCRYPHA),
  DELETE(8, "--del", "-d", CHANGE, APOCRYPHA),
  POP(9, "--pop", "-p", CHANGE, PRINTS, APOCRYPHA),
  GET(10, "--get", "", SHOW, RENEWS),
  INCREMENT(11, "--incr [N]", "", STORE, PRINTS),
  STAT(12, "--stat", "", INSPECT),
  TREE(13, "--tree [--depth N]", "", SHOW, RENEWS),
  EXPIRE(14, "--expire D|never", "", CHANGE),
  POLICY(15, "--policy [JSON]", "", SETTING),
  EXPORT(16, "--export [FORMAT]", "", SHOW),
  FIND(
      20,
      "--find [--where TEST]... [--sort FIELD] [--reverse] [--prefix TEXT] [--after NAME]"
          + " [--before NAME] [--limit N] [--fields FIELDS] [--count] [--delete] [--explain]"
          + " [--export FORMAT]",
      "",
      SHOW),
  /** Has no word of its own. It is {@link #FIND} with {@code --delete}. */
  FIND_AND_DELETE(21, "", "", CHANGE, PRINTS),
  /** Becomes {@link #ASSIGN} once standard input has been read, so no query holds its code. */
  PUT(17, "--put", "", STORE),
  /** Becomes {@link #APPEND} once its JSON has been parsed, so no query holds its code. */
  APPEND_JSON(30, "--append JSON", "", STORE, TAKES_DATA),
  SHIFT(31, "--shift", "", CHANGE, PRINTS),
  TRIM(32, "--trim N", "", CHANGE),
  MOVE(33, "--move NAME...", "", CHANGE),
  COPY(34, "--copy NAME...", "", CHANGE),
  EXISTS(35, "--exists", "", SHOW, Syntax.Trait.NEEDS_PATH),
  SLICE(36, "--slice FROM [TO]", "", SHOW, RENEWS),
  HISTORY(50, "--history [--since WHEN] [--limit N]", "", INSPECT),
  REVERT(51, "--revert WHEN", "", CHANGE),
  UNDO(52, "--undo", "", CHANGE, PRINTS),
  /** Has no word of its own. See {@link Query#revise}. */
  REVISE(18, "", "", CHANGE),
  /** Has no word of its own. See {@link Query#merge}. */
  MERGE(19, "", "", CHANGE);

  private static final @Nullable Operator[] BY_CODE = new Operator[256];

  static {
    for (Operator operator : values()) {
      BY_CODE[operator.code] = operator;
    }
  }

  final int code;
  private final Syntax syntax;

  Operator(
      int code,
      String usage,
      String shortSpelling,
      Syntax.Category category,
      Syntax.Trait... traits) {
    this.code = code;
    this.syntax = new Syntax(usage, shortSpelling, category, traits);
  }

  /** Returns the operator that a query holds for this one. */
  Operator encodedAs() {
    return this == PUT ? ASSIGN : this == APPEND_JSON ? APPEND : this;
  }

  static Operator decode(Decoder in) {
    Operator operator = BY_CODE[in.u8()];
    in.require(operator != null);
    return requireNonNull(operator);
  }

  @Override
  public Syntax syntax() {
    return syntax;
  }

  /** Returns whether the operand is a list of all the words, however many there are. */
  boolean takesList() {
    return syntax().mostWords > 1 && this != ASSIGN;
  }
}
