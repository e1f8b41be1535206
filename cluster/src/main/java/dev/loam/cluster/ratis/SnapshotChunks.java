package dev.loam.cluster.ratis;

import java.util.Iterator;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.util.Timestamp;
import org.jspecify.annotations.Nullable;

/**
 * The chunks of a snapshot, each held back until the previous one is acknowledged. Ratis's own wait
 * does not notice a broken connection, and the follower would get no heartbeats meanwhile.
 */
final class SnapshotChunks implements Iterator<InstallSnapshotRequestProto> {
  private static final long POLL_NANOS = 500_000;

  private final Iterator<InstallSnapshotRequestProto> chunks;
  private final FollowerInfo follower;
  private final LongConsumer onChunk;
  private long count;
  private @Nullable Timestamp heardBeforeLastChunk;

  /** Wraps Ratis's chunks. {@code onChunk} gets the number of each, from 1, as it is sent. */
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

  /** Throws if the transfer has broken off. Ratis then abandons it, and later starts another. */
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
