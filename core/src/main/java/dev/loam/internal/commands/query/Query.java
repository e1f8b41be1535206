package dev.loam.internal.commands.query;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Policy;
import dev.loam.Value;
import dev.loam.When;
import dev.loam.internal.commands.history.PastReads;
import dev.loam.internal.commands.query.Syntax.Category;
import dev.loam.internal.commands.query.Syntax.Trait;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.StreamingCommand;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query of the shell's language, as a command. Its result is the text that it prints. */
public final class Query implements StreamingCommand {
  static final long UNCONDITIONAL = -1;
  static final Value NOTHING_PRINTED = Packed.scalar(Value.Type.BYTES, new byte[0]);

  private static final int SHAPING_OPTIONS =
      Option.CONTEXT.bit() | Option.TIME.bit() | Option.JSON.bit() | Option.NUL.bit();

  /**
   * Among the options' bits, says that the operand arrived as data and so makes no references. A
   * query of 0.1.0 never has it.
   */
  private static final int DATA = 1 << 30;

  /** Whose rules apply. */
  enum Dialect {
    LOAM,
    APOCRYPHA
  }

  final Dialect dialect;

  /** Where references start, and what is left out of a printed context. */
  final Key root;

  private final int optionBits;
  final ReferencePath route;
  final Operator operator;
  private final @Nullable Value operand;
  final @Nullable Lifetime lifetime;
  final long expectedRevision;

  Query(
      Dialect dialect,
      Key root,
      int optionBits,
      ReferencePath route,
      Operator operator,
      @Nullable Value operand,
      @Nullable Lifetime lifetime,
      long expectedRevision) {
    this.dialect = dialect;
    this.root = root;
    this.optionBits = optionBits;
    this.route = route;
    this.operator = operator;
    this.operand = operand;
    this.lifetime = lifetime;
    this.expectedRevision = expectedRevision;
  }

  /** Parses words that come without a shell, and so without standard input, files or a terminal. */
  public static StreamingCommand parse(List<String> words) {
    QueryLine line = QueryLine.parse(words).withinStore().withoutInput();
    return of(line, line.ownValues());
  }

  /** Parses the UTF-8 words of a request to the Apocrypha listener, which sees one subtree. */
  public static Query parseApocrypha(byte[][] utf8Words, Key root) {
    return ApocryphaWords.parse(utf8Words, root);
  }

  /** Returns the query of a line, given its {@linkplain QueryLine#values values}. */
  public static StreamingCommand of(QueryLine line, Value[] words) {
    StreamingCommand query = QueryBuilder.inThePresent(line, words);
    return line.has(Option.AT) ? at(line, query) : query;
  }

  /** Returns a read as of the point that a line's {@code --at} gives, if it has one. */
  public static StreamingCommand at(QueryLine line, StreamingCommand read) {
    String when = line.value(Option.AT);
    return when == null ? read : new PastReads.PrintAt(line.route().head(), When.parse(when), read);
  }

  /** Returns the write that merges objects member by member, and replaces all else. */
  public static Query merge(Key key, Value value) {
    return literalWrite(key, Operator.MERGE, value, UNCONDITIONAL);
  }

  /** Returns the write that adds a list's items at the end of the list at a key. */
  public static Query append(Key key, Value items) {
    return literalWrite(key, Operator.APPEND, items, UNCONDITIONAL);
  }

  /**
   * Returns the write that makes a node equal to a value, if it still has a revision or, for 0, is
   * still missing. It touches only what differs, and every node that stays keeps its lifetime.
   */
  public static Query revise(Key key, Value value, long revision) {
    return literalWrite(key, Operator.REVISE, value, revision);
  }

  private static Query literalWrite(Key key, Operator operator, Value value, long revision) {
    ReferencePath route = new ReferencePath(key, null);
    int optionBits = Option.JSON.bit() | Option.RECURSIVE.bit();
    return new Query(Dialect.LOAM, Key.root(), optionBits, route, operator, value, null, revision);
  }

  /** Returns this write as it is without {@code -r}: refused if it would end all a node holds. */
  public Query guarded() {
    return withOptions(optionBits & ~Option.RECURSIVE.bit());
  }

  /** Returns this write with its operand taken as data, which makes no references. */
  public Query asData() {
    return operand != null && Packed.hasMarkable(operand) ? withOptions(optionBits | DATA) : this;
  }

  private Query withOptions(int bits) {
    return new Query(dialect, root, bits, route, operator, operand, lifetime, expectedRevision);
  }

  public static LoamException needsShell(String what) {
    return LoamException.invalid(what + " works only on the command line of loam itself");
  }

  public static Query decode(Decoder in) {
    return decode(Dialect.LOAM, in);
  }

  public static Query decodeApocrypha(Decoder in) {
    return decode(Dialect.APOCRYPHA, in);
  }

  private static Query decode(Dialect dialect, Decoder in) {
    Query query =
        new Query(
            dialect,
            in.key(),
            (int) in.number(),
            ReferencePath.decode(in, 0),
            Operator.decode(in),
            in.optionalValue(),
            in.lifetime(),
            in.signed());
    in.require(query.isWellFormed());
    return query;
  }

  private boolean isWellFormed() {
    boolean hasWhatItNeeds =
        switch (operator) {
          case INCREMENT, MERGE, REVISE -> operand != null;
          case EXPIRE -> lifetime != null;
          case PUT, APPEND_JSON -> false;
          case FIND, FIND_AND_DELETE -> FindOperator.fits(operand);
          case TREE -> true;
          case HISTORY -> operand != null && Packed.children(operand).length > 0;
          case PRINT, GET -> operand != null || !has(Option.DEFAULT);
          case SLICE -> operand != null && Packed.children(operand).length == 2;
          default ->
              operand == null
                  ? operator.syntax().fewestWords == 0 && !operator.takesList()
                  : operand.type() == Value.Type.LIST || !operator.takesList();
        };
    return hasWhatItNeeds
        && (!has(Option.DELAY)
            || (operator == Operator.APPEND && Packed.children(operand()).length == 2))
        && route.head().startsWith(root)
        && expectedRevision >= UNCONDITIONAL;
  }

  @Override
  public void encode(Encoder out) {
    CommandCode code = dialect == Dialect.LOAM ? CommandCode.QUERY : CommandCode.APOCRYPHA_QUERY;
    route.encode(code.writeTo(out).key(root).number(optionBits));
    out.u8(operator.code).optionalValue(operand).lifetime(lifetime).signed(expectedRevision);
  }

  @Override
  public boolean writes() {
    return !operator.syntax().onlyReads(operand == null ? 0 : 1);
  }

  public Operator operator() {
    return operator;
  }

  /** Returns where a move or a copy goes, or null for any other query. */
  public @Nullable Key target() {
    if (operator != Operator.MOVE && operator != Operator.COPY) {
      return null;
    }
    Key target = root;
    for (Value name : Packed.children(operand())) {
      target = target.child(name.asString());
    }
    return target;
  }

  /** Returns whether it is a write whose result is always empty. */
  public boolean printsNothing() {
    return operator.syntax().changesNode() && !operator.syntax().has(Trait.PRINTS);
  }

  /** Returns whether a command is one that {@link #merge} has made. */
  public static boolean isMerge(Command<?> command) {
    return command instanceof Query query && query.operator == Operator.MERGE;
  }

  /** Returns whether a command is a query that a cluster's node may answer from its own copy. */
  public static boolean mayBeStale(Command<?> command) {
    return command instanceof Query query
        && query.has(Option.STALE)
        && query.operator.syntax().is(Category.SHOW)
        && !query.has(Option.TIME);
  }

  @Override
  public List<Key> indexedKeys() {
    return operator == Operator.POLICY && operand != null
        ? new Lifetimes.SetPolicy(route.head(), Policy.fromValue(operand)).indexedKeys()
        : List.of();
  }

  @Override
  public Key likelyKey() {
    return route.head();
  }

  @Override
  public boolean isSingleEdit() {
    // An increment prints after its edit, which can fail; deleting by --set {} prunes as well.
    return route.rest() == null
        && (operator == Operator.ASSIGN
            || (operator == Operator.APPEND && !has(Option.DELAY))
            || (operator == Operator.SET && dialect == Dialect.LOAM));
  }

  @Override
  public void print(Context context, OutputStream out) throws IOException {
    followDialect(context);
    Printer printer = new Printer(this, context, out);
    new Evaluation(this, context, printer).run();
    printer.flush();
  }

  @Override
  public Value run(Context context) {
    followDialect(context);
    if (printedKey() != null) {
      // Most requests to a server read one string, and need none of the machinery below.
      LiveNode node = context.read(route.head());
      byte[] line = node == null ? null : node.plainLine();
      if (line != null) {
        return Packed.scalar(Value.Type.BYTES, line);
      }
    }
    Printer printer = new Printer(this, context, null);
    try {
      new Evaluation(this, context, printer).run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return printer.held();
  }

  /**
   * Returns the key, if all that this query does with a plain string there is print it as a line.
   */
  public @Nullable Key printedKey() {
    boolean isBare = route.rest() == null && (optionBits & SHAPING_OPTIONS) == 0;
    return operator == Operator.PRINT && isBare ? route.head() : null;
  }

  private void followDialect(Context context) {
    if (dialect == Dialect.APOCRYPHA) {
      context.stopAtLists();
    }
  }

  boolean has(Option option) {
    return (optionBits & option.bit()) != 0;
  }

  boolean isData() {
    return (optionBits & DATA) != 0;
  }

  Value operand() {
    return requireNonNull(operand);
  }

  boolean hasOperand() {
    return operand != null;
  }

  /**
   * Returns whether the query has an answer for a key that is missing, whatever stands in its way.
   */
  boolean expectsAbsence() {
    return operator == Operator.EXISTS || (has(Option.DEFAULT) && operand != null);
  }

  /** Returns whether stored references are followed, or are plain text. */
  boolean followsReferences() {
    return !has(Option.JSON) && operator != Operator.GET && operator != Operator.EXPORT;
  }
}
