package dev.loam.internal.commands.find;

import dev.loam.Where;
import dev.loam.Where.Relation;
import dev.loam.internal.storage.tree.FieldReader;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.codec.Utf8;
import dev.loam.internal.value.fields.Field;
import dev.loam.internal.value.fields.Glob;
import dev.loam.internal.value.fields.SortKeys;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A {@link Where}, ready to be put to many members. */
final class Filter {
  final Field field;
  final Relation relation;

  /** The operand's place in the order of values. */
  final byte[] sortKey;

  private final byte[] operand;
  private final @Nullable Glob glob;
  private final Encoder scratch = new Encoder();

  Filter(Where where) {
    field = Field.parse(where.field());
    relation = where.relation();
    operand = Utf8.encode(where.operand());
    sortKey = SortKeys.of(operand);
    glob = relation == Relation.MATCHES ? new Glob(where.operand()) : null;
  }

  boolean isUpperBound() {
    return relation == Relation.LESS || relation == Relation.AT_MOST;
  }

  boolean isLowerBound() {
    return relation == Relation.GREATER || relation == Relation.AT_LEAST;
  }

  boolean passes(FieldReader member) {
    if (!member.read(field)) {
      return relation == Relation.ABSENT || relation == Relation.NOT_EQUAL;
    } else if (isUpperBound() || isLowerBound()) {
      return member.isScalar() && member.nextText() && isWithinBound(member);
    } else if (relation == Relation.PRESENT || relation == Relation.ABSENT) {
      return relation == Relation.PRESENT;
    }
    return hasFittingText(member) != (relation == Relation.NOT_EQUAL);
  }

  private boolean hasFittingText(FieldReader member) {
    while (member.nextText()) {
      if (glob != null
          ? glob.matches(member.text, member.textFrom, member.textTo)
          : Arrays.equals(
              member.text, member.textFrom, member.textTo, operand, 0, operand.length)) {
        return true;
      }
    }
    return false;
  }

  private boolean isWithinBound(FieldReader member) {
    scratch.truncate(0);
    SortKeys.write(member.text, member.textFrom, member.textTo, scratch);
    if (SortKeys.isNumber(scratch.array()[0]) != SortKeys.isNumber(sortKey[0])) {
      return false;
    }
    int order =
        Arrays.compareUnsigned(scratch.array(), 0, scratch.size(), sortKey, 0, sortKey.length);
    return order == 0
        ? relation == Relation.AT_MOST || relation == Relation.AT_LEAST
        : order < 0 == isUpperBound();
  }
}
