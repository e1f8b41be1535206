package dev.loam;

import static java.util.Objects.requireNonNull;

import dev.loam.internal.value.Limits;
import dev.loam.internal.value.fields.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A question about an object's members or a list's items, for {@link Operations#find}. It is
 * immutable: each step returns a new one. {@link Where} explains fields.
 *
 * <pre>{@code
 * Find.in(Key.of("pkgs")).where(Where.equal("section", "shells")).sort("size").reverse().limit(10)
 * }</pre>
 */
public final class Find {
  /** The limit of a find that has none. */
  public static final long ALL = Long.MAX_VALUE;

  private static final int MOST_PARTS = 1000;

  private final Key key;
  private List<Where> tests = List.of();
  private @Nullable String sortField;
  private boolean isReversed;
  private String prefix = "";
  private @Nullable String after;
  private @Nullable String before;
  private @Nullable String cursor;
  private long limit = ALL;
  private List<String> fields = List.of();

  private Find(Key key) {
    this.key = requireNonNull(key);
  }

  /** Finds all members of the node at a key, in the order of their names. */
  public static Find in(Key key) {
    return new Find(key);
  }

  private Find copy() {
    Find copy = new Find(key);
    copy.tests = tests;
    copy.sortField = sortField;
    copy.isReversed = isReversed;
    copy.prefix = prefix;
    copy.after = after;
    copy.before = before;
    copy.cursor = cursor;
    copy.limit = limit;
    copy.fields = fields;
    return copy;
  }

  /** Keeps only the members that pass these tests too. */
  public Find where(Where... more) {
    List<Where> all = new ArrayList<>(tests);
    all.addAll(List.of(more));
    Find find = copy();
    find.tests = checked("tests", all);
    return find;
  }

  /**
   * Orders by a field: numbers by value, then other scalars by code point, and last the members
   * that have no scalar there. Ties go by name.
   */
  public Find sort(String field) {
    Field.parse(field);
    Find find = copy();
    find.sortField = field;
    return find;
  }

  /** Turns the order round. Members without the field that is sorted by stay last. */
  public Find reverse() {
    Find find = copy();
    find.isReversed = true;
    return find;
  }

  /** Keeps only the members whose names start with a text. */
  public Find prefix(String text) {
    Find find = copy();
    find.prefix = requireNonNull(text);
    return find;
  }

  /** Starts after the member of this name. With a {@link #sort}, that member must exist. */
  public Find after(String name) {
    Find find = copy();
    find.after = requireNonNull(name);
    return find;
  }

  /** Stops before the member of this name. With a {@link #sort}, that member must exist. */
  public Find before(String name) {
    Find find = copy();
    find.before = requireNonNull(name);
    return find;
  }

  /** Goes on where a page ended, given its {@link FindResult#next}, whatever has changed since. */
  public Find cursor(String next) {
    Find find = copy();
    find.cursor = requireNonNull(next);
    return find;
  }

  /** Stops after so many members. */
  public Find limit(long members) {
    if (members < 0) {
      throw LoamException.invalid("a limit cannot be negative");
    }
    Find find = copy();
    find.limit = members;
    return find;
  }

  /** Makes each value an object of just these fields, under the names that they are given here. */
  public Find select(String... wanted) {
    for (String field : wanted) {
      Field.parse(field);
    }
    Find find = copy();
    find.fields = checked("fields", List.of(wanted));
    return find;
  }

  private static <T> List<T> checked(String what, List<T> parts) {
    if (parts.size() > MOST_PARTS) {
      throw Limits.exceeded("the number of " + what, "1,000 in one find");
    }
    return List.copyOf(parts);
  }

  /** Returns the key of the object or the list. */
  public Key key() {
    return key;
  }

  /** Returns the tests, all of which a member must pass. */
  public List<Where> tests() {
    return tests;
  }

  /** Returns the field that is sorted by. */
  public Optional<String> sortField() {
    return Optional.ofNullable(sortField);
  }

  /** Returns whether the order is turned round. */
  public boolean isReversed() {
    return isReversed;
  }

  /** Returns what the names must start with, which may be nothing. */
  public String prefix() {
    return prefix;
  }

  /** Returns the name after which to start. */
  public Optional<String> after() {
    return Optional.ofNullable(after);
  }

  /** Returns the name before which to stop. */
  public Optional<String> before() {
    return Optional.ofNullable(before);
  }

  /** Returns the cursor from which to go on. */
  public Optional<String> cursor() {
    return Optional.ofNullable(cursor);
  }

  /** Returns the most members to give, or {@link #ALL}. */
  public long limit() {
    return limit;
  }

  /** Returns the fields that are selected; none stands for the whole value. */
  public List<String> fields() {
    return fields;
  }
}
