package dev.loam.internal.commands.find;

import dev.loam.internal.machine.Context;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Puts candidates into a selection's order, in bounded memory. One pass keeps the positions of the
 * first so many, as far as they fit. If more are asked for, another pass finds those that follow.
 */
final class SortedCandidates implements Candidates {
  private static final long SERVER_BUDGET_BYTES = 32 << 20;
  private static final long EMBEDDED_BUDGET_BYTES = 96 << 20;
  private static final int BYTES_PER_POSITION = 32;

  private final Context context;
  private final Selection selection;
  private final long wanted;
  private final long budgetBytes;

  private Candidates source;
  private final List<byte[]> kept = new ArrayList<>();
  private long keptBytes;
  private long countedBytes;
  private int next;

  /** The last position that was given, or where the selection starts. */
  private byte @Nullable [] last;

  /** The position from which this pass has no room, or where the selection stops. */
  private byte @Nullable [] cutoff;

  private boolean needsPass = true;

  /**
   * Sorts the candidates of a source.
   *
   * @param wanted how many are likely to be asked for
   */
  SortedCandidates(Context context, Selection selection, Candidates source, long wanted) {
    this.context = context;
    this.selection = selection;
    this.source = source;
    this.wanted = wanted;
    this.budgetBytes =
        context.roomBytes() == Long.MAX_VALUE ? EMBEDDED_BUDGET_BYTES : SERVER_BUDGET_BYTES;
    this.last = selection.start;
  }

  @Override
  public boolean next() {
    if (next == kept.size() && needsPass) {
      pass();
    }
    if (next == kept.size()) {
      return false;
    }
    last = kept.get(next++);
    return selection.members.lookUp(Arrays.copyOfRange(last, selection.nameAt(last), last.length));
  }

  @Override
  public void rewind() {
    kept.clear();
    next = 0;
    last = selection.start;
    needsPass = true;
  }

  /** Starts again on other candidates, within the memory that has been counted already. */
  void sortInstead(Candidates others) {
    source = others;
    rewind();
  }

  private void pass() {
    kept.clear();
    keptBytes = 0;
    next = 0;
    cutoff = selection.stop;
    needsPass = false;
    for (source.rewind(); source.next(); ) {
      Encoder position = selection.position();
      if ((cutoff == null || selection.compare(position.array(), position.size(), cutoff) < 0)
          && (last == null || selection.compare(position.array(), position.size(), last) > 0)) {
        keep(position.toByteArray());
      }
    }
    kept.sort(selection);
  }

  private void keep(byte[] position) {
    kept.add(position);
    keptBytes += BYTES_PER_POSITION + position.length;
    if (keptBytes > countedBytes) {
      context.collect(keptBytes - countedBytes);
      countedBytes = keptBytes;
    }
    if (kept.size() / 2 > wanted || (keptBytes > budgetBytes && kept.size() > 1)) {
      dropTheLast();
    }
  }

  private void dropTheLast() {
    kept.sort(selection);
    do {
      cutoff = kept.remove(kept.size() - 1);
      keptBytes -= BYTES_PER_POSITION + cutoff.length;
    } while (kept.size() > 1 && (kept.size() > wanted || keptBytes > budgetBytes / 4 * 3));
    needsPass = true;
  }
}
