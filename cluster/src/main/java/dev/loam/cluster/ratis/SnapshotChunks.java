package dev.loam.cluster.ratis;

import java.util.Iterator;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.util.Timestamp;
import org.jspecify.annotations.Nullable;

/**
 * The chunks of a snapshot, each held back until the one before is answered. Ratis's own wait for
 * answers does not notice a broken connection, and meanwhile the follower would hear nothing.
 */
final class SnapshotChunks implements Iterator<InstallSnapshotRequestProto> {
  private static final long POLL_NANOS = 500_000;

  private final Iterator<InstallSnapshotRequestProto> chunks;
  private final FollowerInfo follower;
  private final LongConsumer onChunk;
  private long count;
  private @Nullable Timestamp heardBeforeLastChunk;

  /** Makes the chunks. The consumer is told the number of each as it leaves, from 1. */
  SnapshotChunks(
      Iterator<InstallSnapshotRequestProto> chunks, FollowerInfo follower, LongConsumer onChunk) {
    this.onChunk = onChunk;
    this.chunks = chunks;
    this.follower = follower;
  }

  @Override
  public boolean hasNext() {
    return chunks.hasNext();
  }

  /** Throws if the transfer has broken, upon which Ratis gives it up and later starts another. */
  @Override
  public InstallSnapshotRequestProto next() {
    InstallSnapshotRequestProto chunk = chunks.next();
    Timestamp sent = Timestamp.currentTime();
    while (follower.getLastRpcResponseTime().equals(heardBeforeLastChunk)) {
      if (follower.getErrorState().getErrorCountToDelay() > 0
          || Thread.currentThread().isInterrupted()
          || sent.elapsedTimeMs() > RaftSettings.CHUNK_MILLIS) {
        throw new IllegalStateException("the transfer of a snapshot has broken off");
      }
      LockSupport.parkNanos(POLL_NANOS);
    }
    heardBeforeLastChunk = follower.getLastRpcResponseTime();
    onChunk.accept(++count);
    return chunk;
  }
}
