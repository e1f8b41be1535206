package dev.loam.internal.commands.find;

import static dev.loam.internal.commands.find.Selection.earlier;
import static dev.loam.internal.commands.find.Selection.endOf;
import static dev.loam.internal.commands.find.Selection.joined;
import static dev.loam.internal.commands.find.Selection.later;

import dev.loam.Where.Relation;
import dev.loam.internal.storage.tree.Index;
import dev.loam.internal.value.fields.Field;
import dev.loam.internal.value.fields.SortKeys;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The entries of an index among which a selection's matches lie. Tests with {@code =} fix its first
 * fields, and those with {@code <} and {@code >} bound the next one.
 */
final class IndexRange {
  final Index index;

  /** How many fields are fixed, and their keys, with which all entries in the range start. */
  int fixedFields;

  byte[] prefix = {};

  /** The field after the fixed ones, if the index has one. */
  final @Nullable Field nextField;

  boolean isBounded;
  byte[] from;
  byte[] to;

  /** The number of tests that every entry in the range is sure to pass. */
  private int settledTests;

  /** Whether every entry in the range is a match's, so that no member needs testing. */
  final boolean isExact;

  IndexRange(Index index, Selection selection) {
    this.index = index;
    List<Field> fields = index.definition.fields();
    while (fixedFields < fields.size() && fix(fields.get(fixedFields), selection)) {
      fixedFields++;
    }
    nextField = fixedFields < fields.size() ? fields.get(fixedFields) : null;
    from = nextField == null ? joined(prefix, selection.firstName) : prefix;
    to = nextField == null ? joined(prefix, selection.endOfNames) : endOf(prefix);
    for (Filter filter : selection.filters) {
      if ((filter.isLowerBound() || filter.isUpperBound()) && filter.field.equals(nextField)) {
        bound(filter);
      }
    }
    isExact =
        settledTests == selection.filters.length
            && !selection.hasPrefix()
            && !selection.members.hasDeadlines();
  }

  private boolean fix(Field field, Selection selection) {
    for (Filter filter : selection.filters) {
      if (filter.relation == Relation.EQUAL && filter.field.equals(field)) {
        prefix = joined(prefix, SortKeys.abridged(filter.sortKey));
        // Numbers that print differently can have the same key.
        settledTests += isWhole(filter.sortKey) && !SortKeys.isNumber(filter.sortKey[0]) ? 1 : 0;
        return true;
      }
    }
    return false;
  }

  private void bound(Filter filter) {
    boolean isNumber = SortKeys.isNumber(filter.sortKey[0]);
    from = later(from, startOf(new byte[] {isNumber ? SortKeys.NUMBERS : SortKeys.TEXT}));
    to = earlier(to, startOf(new byte[] {isNumber ? SortKeys.TEXT : SortKeys.NONE}));
    byte[] first = startOf(filter.sortKey);
    boolean isStrict =
        isWhole(filter.sortKey)
            && (filter.relation == Relation.LESS || filter.relation == Relation.GREATER);
    if (filter.isLowerBound()) {
      from = later(from, isStrict ? endOf(first) : first);
    } else {
      to = earlier(to, isStrict ? first : endOf(first));
    }
    isBounded = true;
    settledTests += isWhole(filter.sortKey) ? 1 : 0;
  }

  /** Returns whether an entry would hold all of a key. */
  static boolean isWhole(byte[] key) {
    return key.length < SortKeys.KEPT_BYTES;
  }

  /** Returns the start of all entries whose next field may have a key. */
  byte[] startOf(byte[] key) {
    return joined(prefix, isWhole(key) ? key : Arrays.copyOf(key, SortKeys.KEPT_BYTES));
  }

  /** Returns whether only the member's name follows the next field in an entry. */
  boolean isNextFieldLast() {
    return fixedFields + 1 == index.definition.fields().size();
  }
}
