package dev.loam.internal.storage.format1;

import static java.util.Objects.requireNonNull;

import dev.loam.LoamException;
import dev.loam.internal.storage.layer.Layer;
import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.Names;
import dev.loam.internal.storage.layer.RecordBuilder;
import dev.loam.internal.storage.layer.RecordCursor;
import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.storage.tree.Orphans;
import dev.loam.internal.storage.tree.Records;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A stack of runs as one layer of format 2, on which a memtable can lie. It is never merged.
 *
 * <p>Format 1 has no numbers for branches, so a branch's number here says where its newest record
 * stands: {@code 1 << 60 | run << 40 | offset}. All else about it can be found again from that, so
 * only a few branches are remembered.
 */
public final class OldLayer implements Layer {
  /** The number of the first branch that is made on top. No store of format 2 gets this far. */
  public static final long NEXT_NUMBER = 1L << 61;

  private static final long FIRST_NUMBER = 1L << 60;
  private static final int REMEMBERED_BITS = 12;

  /** A branch, with its members in each run that has some, newest first. */
  private record Stack(long number, long parent, List<OldMembers> tables) {}

  private final List<OldRun> runs;
  private final Stack root;
  private final @Nullable Consumer<String> unreadable;

  /** Threads race on this freely: a branch that is lost is only looked up again. */
  private final @Nullable Stack[] remembered = new Stack[1 << REMEMBERED_BITS];

  /**
   * Stacks some runs, newest first.
   *
   * @param unreadable for salvage, takes a run's name whenever something in it has to be skipped.
   *     Without it, damage is thrown.
   */
  public OldLayer(List<OldRun> runs, @Nullable Consumer<String> unreadable) {
    this.runs = runs;
    this.unreadable = unreadable;
    List<OldMembers> tables = new ArrayList<>();
    for (OldRun run : runs) {
      tables.add(run.root);
    }
    this.root = new Stack(Records.ROOT, Records.ROOT, tables);
  }

  /** Checks every byte of every run, and throws on damage. */
  public void checkAll() {
    for (OldRun run : runs) {
      run.checkAll();
    }
  }

  @Override
  public @Nullable LayerRecord find(long hash, long parent, byte[] name) {
    boolean isBackLink = parent == Orphans.BACK_LINKS;
    Stack stack = stackOf(isBackLink ? Names.number(name, 0) : parent);
    if (stack == null) {
      return null;
    }
    RecordBuilder record =
        isBackLink
            ? Orphans.backLink(new RecordBuilder(), stack.number, stack.parent)
            : present(stack, versionsOf(stack, name));
    return record == null ? null : record.showIn(new LayerRecord());
  }

  @Override
  public void addCursors(long parent, byte[] from, List<RecordCursor> cursors) {
    Stack stack = stackOf(parent);
    if (stack != null) {
      cursors.add(new Walk(stack, from));
    }
  }

  @Override
  public RecordCursor records() {
    throw new UnsupportedOperationException("format 1 is walked from its root");
  }

  /** Returns the records of a member that count, newest first. */
  private List<OldRecord> versionsOf(Stack parent, byte[] name) {
    List<OldRecord> versions = new ArrayList<>(2);
    for (int i = 0; i < parent.tables.size() && !areComplete(versions); i++) {
      OldMembers table = parent.tables.get(i);
      try {
        OldRecord version = table.find(name);
        if (version != null) {
          versions.add(version);
        }
      } catch (LoamException damage) {
        skip(table, damage);
      }
    }
    return versions;
  }

  private static boolean areComplete(List<OldRecord> versions) {
    return !versions.isEmpty()
        && (versions.get(0).members == null || versions.get(versions.size() - 1).isOpaque);
  }

  /** Returns the record of format 2 that a member's versions amount to, if it exists. */
  private @Nullable RecordBuilder present(Stack parent, List<OldRecord> versions) {
    OldRecord newest = versions.isEmpty() ? null : versions.get(0);
    if (newest == null || newest.member == null) {
      return null;
    } else if (newest.member instanceof Branch branch) {
      branch.number = remember(parent, versions).number;
      branch.hasNumberedMembers = true;
    }
    return Records.build(new RecordBuilder(), parent.number, newest.member, Node.NEVER);
  }

  private Stack remember(Stack parent, List<OldRecord> versions) {
    List<OldMembers> tables = new ArrayList<>(versions.size());
    for (OldRecord version : versions) {
      if (version.members != null) {
        tables.add(version.members);
      }
    }
    OldRecord newest = versions.get(0);
    long run = runs.indexOf(newest.run);
    long number = FIRST_NUMBER | run << OldMembers.OFFSET_BITS | newest.offset;
    Stack stack = new Stack(number, parent.number, tables);
    remembered[slotOf(number)] = stack;
    return stack;
  }

  private static int slotOf(long number) {
    return (int) ((number * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - REMEMBERED_BITS));
  }

  /** Returns the branch with a number, or null if that is not one of this layer's. */
  private @Nullable Stack stackOf(long number) {
    if (number < FIRST_NUMBER || number >= NEXT_NUMBER) {
      return number == Records.ROOT ? root : null;
    }
    Stack stack = remembered[slotOf(number)];
    if (stack != null && stack.number == number) {
      return stack;
    }
    // The branch's own run gives the names on the way to it, and all runs give what they hold.
    stack = root;
    OldMembers table = runs.get((int) ((number - FIRST_NUMBER) >>> OldMembers.OFFSET_BITS)).root;
    while (stack.number != number) {
      OldRecord step = table.holding(number & OldMembers.OFFSET_MASK);
      stack = remember(stack, versionsOf(stack, step.name));
      table = requireNonNull(step.members);
    }
    return stack;
  }

  private void skip(OldMembers table, LoamException damage) {
    if (unreadable == null) {
      throw damage;
    }
    unreadable.accept(table.run().name);
  }

  /** A walk over a branch's members in all runs at once. */
  private final class Walk extends RecordCursor {
    private final Stack stack;
    private final List<TableWalk> walks = new ArrayList<>();
    private final List<OldRecord> versions = new ArrayList<>();

    Walk(Stack stack, byte[] from) {
      this.stack = stack;
      for (OldMembers table : stack.tables) {
        try {
          walks.add(new TableWalk(table, from));
        } catch (LoamException damage) {
          skip(table, damage);
        }
      }
    }

    @Override
    public boolean next() {
      for (byte[] name = nextName(); name != null; name = nextName()) {
        versions.clear();
        for (TableWalk walk : walks) {
          if (walk.head != null && Arrays.equals(walk.head.name, name)) {
            if (!areComplete(versions)) {
              versions.add(walk.head);
            }
            walk.head = null;
          }
        }
        RecordBuilder record = present(stack, versions);
        if (record != null) {
          record.showIn(this);
          return true;
        }
      }
      return false;
    }

    private byte @Nullable [] nextName() {
      byte[] first = null;
      for (TableWalk walk : walks) {
        OldRecord head = walk.peek();
        if (head != null && (first == null || Arrays.compareUnsigned(head.name, first) < 0)) {
          first = head.name;
        }
      }
      return first;
    }
  }

  /** A walk over a branch's members in one run. */
  private final class TableWalk {
    private final OldMembers table;
    private final long size;
    private long index;

    /** The next record, if it has been read and not yet used. */
    @Nullable OldRecord head;

    TableWalk(OldMembers table, byte[] from) {
      this.table = table;
      this.size = table.size();
      this.index = table.indexOf(from);
    }

    @Nullable OldRecord peek() {
      while (head == null && index < size) {
        try {
          OldRecord record = table.get(index++);
          if (unreadable != null) {
            record.read(0, record.length());
          }
          head = record;
        } catch (LoamException damage) {
          skip(table, damage);
        }
      }
      return head;
    }
  }
}
