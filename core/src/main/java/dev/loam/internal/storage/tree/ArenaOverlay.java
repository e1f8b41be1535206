package dev.loam.internal.storage.tree;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An {@link Overlay} of an arena on the layers beneath it, which remembers the branches that
 * look-ups pass through. Threads race on those freely: a lost one is only looked up again.
 */
final class ArenaOverlay implements Members {
  private static final int REMEMBERED_BRANCHES = 8192;

  final ArenaMembers upper;
  final Members lower;

  /** By branch number. All snapshots of one arena on the same lower layers share it. */
  private final @Nullable Passed[] passed;

  /** The first branch that was found here. Near the root, most look-ups want the same. */
  private @Nullable Passed firstPassed;

  /** The final fields publish the branch safely to threads that read the slot without a lock. */
  private record Passed(int address, int number, Branch branch, Members lower) {}

  ArenaOverlay(ArenaMembers upper, Members lower) {
    this(upper, lower, new Passed[REMEMBERED_BRANCHES]);
  }

  private ArenaOverlay(ArenaMembers upper, Members lower, @Nullable Passed[] passed) {
    this.upper = upper;
    this.lower = lower;
    this.passed = passed;
  }

  /** Returns these members with another layer on top. */
  ArenaOverlay plus(Members layer) {
    ArenaMembers grown = upper.plus(layer);
    return grown.arena() == upper.arena()
        ? new ArenaOverlay(grown, lower, passed)
        : new ArenaOverlay(grown, lower);
  }

  @Override
  public @Nullable Member find(byte[] name) {
    Passed first = firstPassed;
    if (first != null && Arrays.equals(first.branch.name, name)) {
      return first.branch;
    }
    int address = upper.locate(name);
    if (address == 0) {
      return lower.find(name);
    }
    Arena arena = upper.arena();
    if (!arena.isBranch(address)) {
      return arena.read(address);
    }
    int number = arena.branchNumber(address);
    Passed known = passed[number % REMEMBERED_BRANCHES];
    if (known == null || known.address != address) {
      known = pass(address, number, known != null && known.number == number ? known.lower : null);
    }
    // Only once, so that threads which read different keys do not fight over this line of memory.
    if (first == null) {
      firstPassed = known;
    }
    return known.branch;
  }

  private Passed pass(int address, int number, @Nullable Members knownLower) {
    Branch branch = (Branch) upper.arena().read(address);
    Members beneath = knownLower;
    if (beneath == null) {
      beneath =
          !branch.opaque && lower.find(branch.name) instanceof Branch under
              ? under.members
              : Members.none();
    }
    branch.members = new ArenaOverlay((ArenaMembers) branch.members, beneath, passed);
    branch.opaque = true;
    Passed made = new Passed(address, number, branch, beneath);
    passed[number % REMEMBERED_BRANCHES] = made;
    return made;
  }

  @Override
  public void foresee(byte[] name, Prefetch prefetch) {
    upper.foresee(name, prefetch);
    lower.foresee(name, prefetch);
  }

  @Override
  public Cursor from(byte[] name) {
    return Overlay.of(upper, lower).from(name);
  }

  @Override
  public Cursor toCopy() {
    return Overlay.of(upper, lower).toCopy();
  }
}
