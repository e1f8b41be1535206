package dev.loam.internal.storage.tree;

import org.jspecify.annotations.Nullable;

/**
 * One branch's members in an {@link Arena}.
 *
 * @param snapshot the address from which entries do not count
 */
record ArenaMembers(Arena arena, int branch, int snapshot) implements Members {
  /** Returns the address of a member, or 0. */
  int locate(byte[] name) {
    int newest = arena.index.newest(hash(name), branch, name, 0, name.length);
    return arena.versionBefore(snapshot, newest);
  }

  private int hash(byte[] name) {
    return arena.index.hash(branch, name, 0, name.length);
  }

  @Override
  public @Nullable Member find(byte[] name) {
    int address = locate(name);
    return address == 0 ? null : arena.read(address);
  }

  @Override
  public void foresee(byte[] name, Prefetch prefetch) {
    arena.index.foresee(hash(name), prefetch);
  }

  @Override
  public Cursor from(byte[] name) {
    int[] names = arena.order.sorted(branch);
    int low = 0;
    for (int high = name.length == 0 ? 0 : names.length; low < high; ) {
      int middle = (low + high) >>> 1;
      if (arena.compareName(names[middle], name, 0, name.length) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return new Walk(names, low);
  }

  @Override
  public Cursor toCopy() {
    return new Walk(arena.order.sorted(branch), 0) {
      private @Nullable Member previous;

      @Override
      Member read(int address) {
        previous = arena.readToCopy(address, previous);
        return previous;
      }
    };
  }

  /** Returns this layer with another on top. It stays as it is itself. */
  ArenaMembers plus(Members layer) {
    synchronized (arena) {
      if (arena.end() == snapshot) {
        arena.absorb(branch, layer);
        return new ArenaMembers(arena, branch, arena.end());
      }
    }
    // A batch that could not be stored has grown the arena, and must not show.
    return of(this).plus(layer);
  }

  /** Returns the top-level members of a new arena that holds a layer. */
  static ArenaMembers of(Members layer) {
    Arena arena = new Arena();
    return new ArenaMembers(arena, Arena.ROOT, arena.end()).plus(layer);
  }

  private class Walk implements Cursor {
    private final int[] names;
    private int next;

    Walk(int[] names, int next) {
      this.names = names;
      this.next = next;
    }

    @Override
    public final @Nullable Member next() {
      while (next < names.length) {
        int first = names[next++];
        if (first < snapshot) {
          return read(arena.versionSince(first, snapshot));
        }
      }
      return null;
    }

    Member read(int address) {
      return arena.read(address);
    }
  }
}
