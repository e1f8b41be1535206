package dev.loam.internal.commands.find;

import dev.loam.Find;
import dev.loam.internal.machine.Context;
import dev.loam.internal.storage.tree.Index;
import org.jspecify.annotations.Nullable;

/**
 * The way in which a find reaches its matches. It keeps no statistics: the index that fixes the
 * most fields wins, so the same words always take the same way.
 */
final class FindPlan {
  private final Context context;
  private final Selection selection;
  private final long limit;
  private final boolean needsOrder;
  private final @Nullable IndexRange range;
  private final Candidates candidates;

  /**
   * Chooses the way.
   *
   * @param needsOrder false if the matches are only counted
   */
  FindPlan(Context context, Selection selection, long limit, boolean needsOrder) {
    this.context = context;
    this.selection = selection;
    this.limit = limit;
    this.needsOrder = needsOrder;
    IndexRange best = null;
    int bestMerit = 0;
    for (Index index : selection.members.indexes()) {
      IndexRange offered = index.isReady ? new IndexRange(index, selection) : null;
      int merit = offered == null ? 0 : meritOf(offered);
      if (merit > bestMerit) {
        best = offered;
        bestMerit = merit;
      }
    }
    range = best;
    candidates = best == null ? byName() : byIndex(best);
  }

  private int meritOf(IndexRange offered) {
    if (offered.nextField == null && offered.index.definition.isUnique()) {
      return Integer.MAX_VALUE;
    }
    int merit = 16 * offered.fixedFields + (offered.isBounded ? 4 : 0);
    if (needsOrder && givesOrder(offered) && (merit > 0 || !selection.hasPrefix())) {
      // With a limit, the order saves reading the rest.
      merit += (limit == Find.ALL ? 2 : 6) + (offered.isNextFieldLast() ? 1 : 0);
    }
    return merit;
  }

  private boolean givesOrder(IndexRange offered) {
    if (selection.sortField == null) {
      return offered.nextField == null;
    }
    // Until it is swept, a field that has expired still has its member's entry in the wrong place.
    return selection.sortField.equals(offered.nextField)
        && (offered.isNextFieldLast() || limit != Find.ALL)
        && !selection.members.hasExpiredInsideMembers();
  }

  private Candidates byName() {
    boolean isBackward = needsOrder && selection.isReversed;
    boolean isInOrder =
        selection.sortField == null && (!isBackward || selection.members.canWalkBackward());
    return !needsOrder || isInOrder
        ? new NameScan(selection, isBackward)
        : new SortedCandidates(context, selection, new NameScan(selection, false), wanted());
  }

  private Candidates byIndex(IndexRange chosen) {
    if (!needsOrder && chosen.isExact) {
      return IndexScan.counting(selection, chosen);
    }
    boolean isInOrder = needsOrder && givesOrder(chosen);
    if (isInOrder && selection.sortField != null) {
      return new IndexOrder(context, selection, chosen, wanted());
    }
    IndexScan scan =
        new IndexScan(selection, chosen, chosen.from, chosen.to, isInOrder && selection.isReversed)
            .expecting(wanted());
    return !needsOrder || isInOrder
        ? scan
        : new SortedCandidates(context, selection, scan, wanted());
  }

  /** One more than the limit tells whether there is a next page. */
  private long wanted() {
    return limit == Find.ALL ? limit : limit + 1;
  }

  Candidates candidates() {
    return candidates;
  }

  /** Returns a line for people, which starts with "index" or "scan". */
  String explanation() {
    String line = range == null ? "scan" : "index " + range.index.definition.fieldNames();
    line += candidates instanceof SortedCandidates ? ", then sort" : "";
    for (Index index : selection.members.indexes()) {
      line += index.isReady ? "" : "; not built yet: " + index.definition.fieldNames();
    }
    return line;
  }
}
