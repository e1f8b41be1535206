/**
 * Apache Ratis, with the workarounds that make it keep Loam's promises. This package treats entries
 * as bytes.
 *
 * <p>Invariants: a follower acknowledges an entry only once it is synced, and a vote or a term only
 * once its file's name is. A node whose directory has not been accepted acknowledges nothing, and
 * neither gives votes nor asks for them.
 *
 * <p>The patches rely on Ratis's internals, so {@code Raft} refuses any release but the one that
 * they were written for. To upgrade, check each row below against the new source, and then change
 * {@code Raft.PATCHED_VERSION}. {@code Interception} refuses new methods that would bypass a patch.
 *
 * <pre>
 * DEFECT                                      PATCH                         TEST
 * A repeated append is acknowledged before    SyncBeforeReply               SyncBeforeReplyTest
 *   its sync
 * A composed append can be acknowledged and   RaftSettings                  SyncBeforeReplyTest
 *   never stored
 * A vote or a new term is acknowledged        SyncBeforeReply               SyncBeforeReplyTest
 *   before its file's name is synced
 * A candidate asks for votes before its own   SyncBeforeVoteRequest         SyncBeforeVoteRequestTest
 *   is synced
 * The name of a new segment is not synced     PatchedStateMachine           DirectorySyncTest
 * Segments found at a start are taken for     RatisDirectory                DirectorySyncTest
 *   synced
 * A received snapshot is not synced           PatchedStateMachine,          none: only a power cut
 *                                             SyncBeforeReply               or a trace of a
 *                                                                           follower would show it
 * A node that has lost its log starts afresh  RatisDirectory                MembershipTest
 *   under its old name
 * A torn last entry keeps the node from       TornLogTail                   TornLogTest
 *   starting
 * A large last entry keeps a killed node      RaftSettings                  ClusterTest
 *   from starting
 * An oversized entry deposes the leader       RaftSettings.PAYLOAD_BYTES    ClusterTest
 * A leader that is cut off serves stale       unused; a read waits for an   FaultTest
 *   reads                                     entry of its own
 * The retry cache is not durable              unused; proposals have        ProposalFilterTest
 *                                             sequence numbers
 * The node stays up after its log or its      PatchedStateMachine,          PatchedStateMachineTest
 *   state machine has failed                  Raft.isAlive
 * The chunks of two snapshots can be mixed    SyncBeforeReply               SyncBeforeReplyTest
 * A snapshot that arrives during a purge      Snapshots.purgeLock           SyncBeforeReplyTest
 *   makes the purge hang
 * A snapshot is installed in steps that a     Snapshots                     SnapshotsTest
 *   crash can separate
 * The transfer of a snapshot does not notice  SnapshotChunks                SnapshotChunksTest
 *   a broken connection
 * The log that a follower needs after its     CatchUp                       CatchUpTest
 *   snapshot can be purged
 * The open segment cannot be purged, so       LogTrimmer.closeSegmentOf     ClusterTest
 *   expired data stays in it
 * The signal for a new entry can be lost      LatchedSignal                 LatchedSignalTest
 * Followers hear of a commit only with the    Followers.announceCommit      none: only speed is at
 *   next heartbeat                                                          stake
 * A follower can take two timeouts to notice  ElectionTimer                 ElectionTimerTest
 *   that its leader is silent
 * The leader spins when it cannot send        FollowerAppender              none: only speed is at
 *                                                                           stake
 * A failed channel backs off for ever longer  PeerCalls                     none: only speed is at
 *                                                                           stake
 * The default metrics sample every entry,     NoMetrics                     none: only speed is at
 *   and start JMX                                                           stake
 * Closing can deadlock                        Raft.closeWithin              SyncBeforeReplyTest
 * A port that is taken ends the JVM           Raft.start                    MembershipTest
 * The server listens on every interface       RaftSettings                  none: it needs a second
 *                                                                           address
 * A host name with an underscore is refused   UnderscoreNames               HostNamesTest
 * </pre>
 */
@NullMarked
package dev.loam.cluster.ratis;

import org.jspecify.annotations.NullMarked;
