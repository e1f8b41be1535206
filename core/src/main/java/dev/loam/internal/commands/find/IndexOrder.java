package dev.loam.internal.commands.find;

import static dev.loam.internal.commands.find.Selection.earlier;
import static dev.loam.internal.commands.find.Selection.endOf;
import static dev.loam.internal.commands.find.Selection.joined;
import static dev.loam.internal.commands.find.Selection.later;
import static java.util.Objects.requireNonNull;

import dev.loam.internal.machine.Context;
import dev.loam.internal.value.fields.SortKeys;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Gives the matches in order, from an index whose next field is the one that is sorted by. It reads
 * the entries that have a value there, and then those without, which come last in both directions.
 *
 * <p>Entries that tie are in the order of their names, unless the index has further fields or their
 * keys are abridged. Such a group of ties is sorted by itself.
 */
final class IndexOrder implements Candidates {
  private static final byte[] NO_VALUE = {SortKeys.NONE};

  private final Context context;
  private final Selection selection;
  private final IndexRange range;
  private final long wanted;

  /** What is left to read of the present half. */
  private byte[] from = {};

  private byte[] to = {};
  private boolean isInSecondHalf;
  private @Nullable IndexScan scan;
  private @Nullable SortedCandidates ties;
  private boolean isAmongTies;

  IndexOrder(Context context, Selection selection, IndexRange range, long wanted) {
    this.context = context;
    this.selection = selection;
    this.range = range;
    this.wanted = wanted;
    rewind();
  }

  @Override
  public void rewind() {
    isAmongTies = false;
    begin(false);
  }

  private void begin(boolean isSecondHalf) {
    isInSecondHalf = isSecondHalf;
    scan = null;
    from = isSecondHalf ? later(range.from, range.startOf(NO_VALUE)) : range.from;
    to = isSecondHalf ? range.to : earlier(range.to, range.startOf(NO_VALUE));
    if (selection.start != null) {
      cutAt(selection.start, !selection.isReversed, !isSecondHalf);
    }
    if (selection.stop != null) {
      cutAt(selection.stop, selection.isReversed, isSecondHalf);
    }
  }

  /**
   * Leaves out the entries on one side of a position.
   *
   * @param excludesOtherHalf whether a position in the other half leaves all of this one out
   */
  private void cutAt(byte[] position, boolean isLowerBound, boolean excludesOtherHalf) {
    if ((position[0] == SortKeys.NONE) != isInSecondHalf) {
      to = excludesOtherHalf ? from : to;
      return;
    }
    byte[] key = Arrays.copyOf(position, selection.nameAt(position));
    if (tiesAreInOrder(key)) {
      byte[] entry = joined(range.prefix, position);
      from = isLowerBound ? later(from, Selection.followedBy(entry, (byte) 0)) : from;
      to = isLowerBound ? to : earlier(to, entry);
    } else {
      from = isLowerBound ? later(from, range.startOf(key)) : from;
      to = isLowerBound ? to : earlier(to, endOf(range.startOf(key)));
    }
  }

  private boolean tiesAreInOrder(byte[] key) {
    return range.isNextFieldLast() && IndexRange.isWhole(key);
  }

  @Override
  public boolean next() {
    while (!isAmongTies || !requireNonNull(ties).next()) {
      isAmongTies = false;
      if (scan == null && Arrays.compareUnsigned(from, to) < 0) {
        scan = new IndexScan(selection, range, from, to, selection.isReversed);
        // What is read ahead is lost at the next group of ties.
        scan.expecting(ties == null && range.isNextFieldLast() ? wanted : 1);
      }
      if (scan != null && scan.next()) {
        int keyEnd = SortKeys.endOfAbridged(scan.entry(), range.prefix.length);
        byte[] key = Arrays.copyOfRange(scan.entry(), range.prefix.length, keyEnd);
        if (tiesAreInOrder(key)) {
          return true;
        }
        sortTies(range.startOf(key));
      } else if (isInSecondHalf) {
        return false;
      } else {
        begin(true);
      }
    }
    return true;
  }

  private void sortTies(byte[] start) {
    IndexScan group = new IndexScan(selection, range, start, endOf(start), false);
    if (ties == null) {
      ties = new SortedCandidates(context, selection, group, wanted);
    } else {
      ties.sortInstead(group);
    }
    isAmongTies = true;
    from = selection.isReversed ? from : endOf(start);
    to = selection.isReversed ? start : to;
    scan = null;
  }
}
