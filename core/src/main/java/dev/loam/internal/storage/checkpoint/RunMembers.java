package dev.loam.internal.storage.checkpoint;

import dev.loam.internal.storage.tree.Member;
import dev.loam.internal.storage.tree.Members;
import dev.loam.internal.storage.tree.Names;
import dev.loam.internal.storage.tree.Prefetch;
import dev.loam.internal.storage.tree.Records;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One branch's members in one run, searched where they lie. */
final class RunMembers implements Members {
  private static final int RECORDS_AHEAD = 16;
  private static final long OFFSET_MASK = (1L << (8 * RunWriter.OFFSET_BYTES)) - 1;

  private final RunFile run;
  private final long directory;
  private final int chunkCount;
  private final long firstChunk;

  /** Each chunk's first member without its content, filled in by whichever thread needs it. */
  private final @Nullable Member @Nullable [] firsts;

  private RunMembers(RunFile run, long directory, int chunkCount) {
    this.run = run;
    this.directory = directory;
    this.chunkCount = chunkCount;
    this.firstChunk = run.u64(directory);
    this.firsts = chunkCount > 1 ? new Member[chunkCount] : null;
  }

  static Members of(RunFile run, long directory, int chunkCount) {
    return chunkCount == 0 ? Members.none() : new RunMembers(run, directory, chunkCount);
  }

  @Override
  public @Nullable Member find(byte[] name) {
    return find(name, Names.hash(run.seed, name));
  }

  long seed() {
    return run.seed;
  }

  @Nullable Member find(byte[] name, long hash) {
    long chunk = chunk(chunkFor(name));
    int slotCount = RunWriter.slotCount(count(chunk));
    long slots = slots(chunk);
    for (int i = RunWriter.firstSlot(hash, slotCount); ; i = i + 1 == slotCount ? 0 : i + 1) {
      long slot = run.u64(slots + (long) i * Long.BYTES);
      if (slot == 0) {
        return null;
      } else if (RunWriter.tag(slot) == RunWriter.tag(hash)) {
        Member member = run.read((slot >>> RunWriter.TAG_BITS) - 1);
        if (Arrays.equals(member.name, name)) {
          return member;
        }
      }
    }
  }

  @Override
  public void foresee(byte[] name, Prefetch prefetch) {
    foresee(Names.hash(run.seed, name), name, prefetch);
  }

  void foresee(long hash, byte[] name, Prefetch prefetch) {
    long chunk = chunk(chunkFor(name));
    long slot = RunWriter.firstSlot(hash, RunWriter.slotCount(count(chunk)));
    run.foresee(slots(chunk) + slot * Long.BYTES, hash, prefetch);
  }

  private static long slots(long chunk) {
    return table(chunk) + (long) count(chunk) * RunWriter.OFFSET_BYTES;
  }

  @Override
  public Cursor from(byte[] name) {
    int index = name.length == 0 ? 0 : chunkFor(name);
    long chunk = chunk(index);
    int low = 0;
    for (int high = name.length == 0 ? 0 : count(chunk); low < high; ) {
      int middle = (low + high) >>> 1;
      if (Arrays.compareUnsigned(run.read(offset(chunk, middle)).name, name) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return new Walk(index, low);
  }

  @Override
  public Cursor toCopy() {
    return new Walk(0, 0) {
      private @Nullable Member previous;

      @Override
      Member read(long offset, byte[] bytes, int at, int end) {
        previous = Records.readToCopy(run, offset, bytes, at, end, previous);
        return previous;
      }
    };
  }

  /** Returns the last chunk that does not start after the name, or else the first. */
  private int chunkFor(byte[] name) {
    int low = 0;
    for (int high = chunkCount - 1; firsts != null && low < high; ) {
      int middle = (low + high + 1) >>> 1;
      Member first = firsts[middle];
      if (first == null) {
        first = Member.tombstone(run.read(offset(chunk(middle), 0)).name);
        firsts[middle] = first;
      }
      if (Arrays.compareUnsigned(first.name, name) <= 0) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  /** Returns a chunk's entry in the directory. */
  private long chunk(int index) {
    return index == 0 ? firstChunk : run.u64(directory + (long) index * Long.BYTES);
  }

  private static long table(long chunk) {
    return chunk & ((1L << 48) - 1);
  }

  private static int count(long chunk) {
    return (int) (chunk >>> 48);
  }

  private long offset(long chunk, int record) {
    return run.u64(table(chunk) + (long) record * RunWriter.OFFSET_BYTES) & OFFSET_MASK;
  }

  private class Walk implements Cursor {
    /** A copy of a stretch of the run, which serves several records. */
    private final byte[] ahead =
        new byte[Records.HEAD_BYTES * Math.min(RECORDS_AHEAD, count(firstChunk))];

    private long aheadOffset;
    private int aheadBytes;
    private int index;
    private long chunk;
    private int record;

    Walk(int index, int record) {
      this.index = index;
      this.chunk = chunk(index);
      this.record = record;
    }

    @Override
    public final @Nullable Member next() {
      if (record == count(chunk)) {
        if (index + 1 == chunkCount) {
          return null;
        }
        chunk = chunk(++index);
        record = 0;
      }
      return read(offset(chunk, record++));
    }

    private Member read(long offset) {
      if (offset + Records.HEAD_BYTES > aheadOffset + aheadBytes) {
        aheadBytes = run.fill(offset, ahead);
        aheadOffset = offset;
      }
      return read(offset, ahead, (int) (offset - aheadOffset), aheadBytes);
    }

    Member read(long offset, byte[] bytes, int at, int end) {
      return Records.read(run, offset, bytes, at, end);
    }
  }
}
