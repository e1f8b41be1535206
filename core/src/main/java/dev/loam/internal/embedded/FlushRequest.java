package dev.loam.internal.embedded;

import dev.loam.internal.engine.Scheduler;
import dev.loam.internal.storage.checkpoint.Checkpoint;
import dev.loam.internal.storage.checkpoint.Checkpoints;
import dev.loam.internal.storage.disk.SharedHeader;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Has a busy writer in another process flush its memtable before this one opens the store. That
 * writer has the records in memory and its code compiled, so it is several times quicker than a new
 * JVM that replays the log. If the writer does not answer, the log is replayed.
 */
final class FlushRequest {
  private static final long POLL_NANOS = 500_000;

  /** A writer that commits nothing for this long has gone quiet, and will not see the request. */
  private static final long QUIET_NANOS = 30_000_000;

  private static final long LONGEST_WAIT_NANOS = 400_000_000;

  private FlushRequest() {}

  /**
   * Returns a new checkpoint that covers what is committed now, or null if none has come. Only a
   * process that has recovered the log flushes, so this holds even if a power cut has left the
   * header behind the log.
   */
  static @Nullable Checkpoint await(
      SharedHeader header, Checkpoints checkpoints, Scheduler scheduler) throws IOException {
    long flushed = checkpoints.current().manifest().position();
    long wanted = header.position();
    header.askForFlush(wanted);
    long generation = header.generation();
    Checkpoint checkpoint = checkpoints.current();
    long position = wanted;
    long start = scheduler.nanoTime();
    long lastCommit = start;
    for (long now = start;
        checkpoint.manifest().position() < wanted
            && now - lastCommit < QUIET_NANOS
            && now - start < LONGEST_WAIT_NANOS;
        now = scheduler.nanoTime()) {
      scheduler.parkNanos(POLL_NANOS);
      if (header.position() != position) {
        position = header.position();
        lastCommit = scheduler.nanoTime();
      }
      if (header.generation() != generation) {
        generation = header.generation();
        checkpoint = checkpoints.current();
      }
    }
    return checkpoint.manifest().position() >= Math.max(wanted, flushed + 1) ? checkpoint : null;
  }
}
