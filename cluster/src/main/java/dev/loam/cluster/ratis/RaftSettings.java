package dev.loam.cluster.ratis;

import dev.loam.LoamException;
import dev.loam.cluster.tls.MutualTls;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;
import org.jspecify.annotations.Nullable;

/**
 * How Ratis is set up.
 *
 * @param listen where this node takes its peers' connections
 * @param electionTimeout how long a follower hears nothing before it stands for election
 */
public record RaftSettings(
    InetSocketAddress listen, Duration electionTimeout, @Nullable MutualTls tls) {
  /** The largest payload of one entry. Ratis keeps a buffer of that size outside the heap. */
  public static final int PAYLOAD_BYTES = 512 << 10;

  /** Ratis caches and purges whole segments, so small ones keep memory and erasure cheap. */
  public static final int SEGMENT_BYTES = 2 << 20;

  /** How long a chunk of a snapshot may go unanswered. */
  static final long CHUNK_MILLIS = 8000;

  /**
   * More chunks than {@link SnapshotChunks} ever has in flight, so that Ratis's own wait never
   * runs.
   */
  private static final int CHUNKS_IN_FLIGHT = 16;

  /**
   * Ratis reads a full entry into a buffer of twice the payload. It then fails on the zeros that a
   * killed node's log ends with, unless its limit for an entry is larger than that buffer.
   */
  private static final int ENTRY_BYTES = 2 * PAYLOAD_BYTES + 4096;

  private static final String BUNDLED = "org.apache.ratis.thirdparty";

  /**
   * The bundled gRPC bypasses SLF4J. Its logger keeps its level only while a field refers to it.
   */
  private static final java.util.logging.Logger GRPC_LOG =
      java.util.logging.Logger.getLogger(BUNDLED);

  static {
    GRPC_LOG.setLevel(Level.SEVERE);
    // A handful of connections does not need Netty's default of threads and arenas for each core.
    Map.of(
            "eventLoopThreads",
            "2",
            "allocator.numDirectArenas",
            "1",
            "allocator.numHeapArenas",
            "1",
            "leakDetection.level",
            "disabled")
        .forEach(
            (name, value) ->
                System.getProperties().putIfAbsent(BUNDLED + ".io.netty." + name, value));
    UnderscoreNames.register();
  }

  public RaftSettings {
    if (electionTimeout.toMillis() < 100 || electionTimeout.toSeconds() > 60) {
      throw LoamException.invalid("the election timeout must be from 100ms to 1m");
    }
  }

  /** Returns how long a request waits for a majority: long enough for an election and a retry. */
  public Duration requestTimeout() {
    return Duration.ofMillis(Math.max(3000, 4 * electionTimeout.toMillis()));
  }

  Parameters parameters() {
    Parameters parameters = new Parameters();
    if (tls != null) {
      GrpcConfigKeys.TLS.setConf(parameters, tls.toRatis());
      parameters.put(MutualTls.class.getName(), tls, MutualTls.class);
    }
    return parameters;
  }

  RaftProperties properties() {
    RaftProperties properties = new RaftProperties();
    setTransport(properties);
    setElections(properties);
    setLog(properties);
    return properties;
  }

  private void setTransport(RaftProperties properties) {
    properties.set(RaftConfigKeys.Rpc.TYPE_KEY, PatchedTransport.class.getName());
    // Without a host, Ratis would listen on every interface.
    GrpcConfigKeys.Server.setHost(properties, listen.getAddress().getHostAddress());
    GrpcConfigKeys.Server.setPort(properties, listen.getPort());
    // On a channel of its own, a notice of a commit could overtake the entry that it is about.
    GrpcConfigKeys.Server.setHeartbeatChannel(properties, false);
    GrpcConfigKeys.setMessageSizeMax(properties, SizeInBytes.valueOf(4 * ENTRY_BYTES));
    RaftServerConfigKeys.Log.Appender.setWaitTimeMin(properties, TimeDuration.ZERO);
    RaftServerConfigKeys.Log.Appender.setSnapshotChunkSizeMax(properties, SizeInBytes.ONE_MB);
    // A chunk's timeout is the product of these two settings. SyncBeforeReply syncs as chunks
    // arrive, so that the last one is acknowledged as quickly as the others.
    GrpcConfigKeys.Server.setInstallSnapshotRequestElementLimit(properties, CHUNKS_IN_FLIGHT);
    GrpcConfigKeys.Server.setInstallSnapshotRequestTimeout(
        properties, millis(CHUNK_MILLIS / CHUNKS_IN_FLIGHT));
    // By default a node that returns may wait five seconds to hear from the leader.
    RaftServerConfigKeys.Log.Appender.setRetryPolicy(
        properties, "5ms,10, " + electionTimeout.toMillis() / 5 + "ms,2000000000");
    // A repeated proposal is a new call, and is caught by its sequence number.
    RaftServerConfigKeys.RetryCache.setExpiryTime(properties, millis(200));
  }

  private void setElections(RaftProperties properties) {
    long timeout = electionTimeout.toMillis();
    RaftServerConfigKeys.Rpc.setTimeoutMin(properties, millis(timeout));
    // An election takes a few round trips, so this spread makes two candidates at once rare.
    RaftServerConfigKeys.Rpc.setTimeoutMax(properties, millis(timeout + timeout / 5));
    RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMin(properties, millis(150));
    RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMax(properties, millis(300));
    RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(properties, millis(timeout));
    // A node that has been suspended catches up like any other, and need not close itself.
    RaftServerConfigKeys.setCloseThreshold(properties, TimeDuration.valueOf(3650, TimeUnit.DAYS));
    RaftServerConfigKeys.setStagingTimeout(properties, TimeDuration.ONE_MINUTE);
    RaftServerConfigKeys.setStagingCatchupGap(properties, 100);
  }

  private static void setLog(RaftProperties properties) {
    // Composed appends can be acknowledged without ever being stored.
    RaftServerConfigKeys.Log.setAppendEntriesComposeEnabled(properties, false);
    // Otherwise each commit costs one more entry to replicate and sync.
    RaftServerConfigKeys.Log.setLogMetadataEnabled(properties, false);
    RaftServerConfigKeys.Log.Appender.setBufferByteLimit(
        properties, SizeInBytes.valueOf(ENTRY_BYTES));
    RaftServerConfigKeys.Log.setWriteBufferSize(properties, SizeInBytes.valueOf(ENTRY_BYTES + 8));
    RaftServerConfigKeys.Log.setSegmentSizeMax(properties, SizeInBytes.valueOf(SEGMENT_BYTES));
    RaftServerConfigKeys.Log.setPreallocatedSize(properties, SizeInBytes.valueOf(SEGMENT_BYTES));
    RaftServerConfigKeys.Log.setSegmentCacheNumMax(properties, 1);
    RaftServerConfigKeys.Log.setPurgeGap(properties, 1);
  }

  private static TimeDuration millis(long millis) {
    return TimeDuration.valueOf(millis, TimeUnit.MILLISECONDS);
  }
}
