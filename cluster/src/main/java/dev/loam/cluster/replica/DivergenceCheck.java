package dev.loam.cluster.replica;

import dev.loam.cluster.ratis.Raft;
import dev.loam.cluster.storage.NodeDirectory;
import java.io.IOException;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compares the checksum of this node's commits with the other members', and stops the node if a
 * majority agrees on another. It sends no query while a majority is known to share the latest
 * checksum.
 */
public final class DivergenceCheck {
  private static final Logger LOG = LoggerFactory.getLogger(DivergenceCheck.class);

  /** A query is this prefix and an index. The answer is the checksum there, or empty if unknown. */
  private static final ByteString QUESTION = ByteString.copyFromUtf8("checksum ");

  private record Round(long index, int checksum, Map<RaftPeerId, Integer> answers) {}

  private final Raft raft;
  private final CommitChecksums checksums;
  private final NodeDirectory directory;
  private final Set<RaftPeerId> reported = new HashSet<>();
  private final Set<RaftPeerId> unanswered = ConcurrentHashMap.newKeySet();
  private @Nullable Round round;

  /**
   * The index of the next round. It is chosen one step early, so that the peers have applied it by
   * then.
   */
  private long nextIndex = -1;

  private long confirmedIndex = -1;

  DivergenceCheck(Raft raft, CommitChecksums checksums, NodeDirectory directory) {
    this.raft = raft;
    this.checksums = checksums;
    this.directory = directory;
  }

  static boolean isQuestion(ByteString message) {
    return message.startsWith(QUESTION);
  }

  ByteString answer(ByteString question) {
    long index = Long.parseLong(question.substring(QUESTION.size()).toStringUtf8());
    OptionalInt own = checksums.at(index);
    return ByteString.copyFromUtf8(own.isPresent() ? Integer.toString(own.getAsInt()) : "");
  }

  /**
   * Counts the answers so far, and asks again. It never waits, and one thread calls it.
   *
   * @throws dev.loam.LoamException if this node has diverged, which is then recorded on disk
   */
  public void step() throws IOException {
    List<RaftPeer> members = raft.members();
    if (round != null && isOpen(round)) {
      judge(round, members.size() / 2 + 1);
    }
    // Over a slow link, the deciding answer may take several steps.
    if (round == null || !isOpen(round) || unanswered.isEmpty()) {
      OptionalInt own = nextIndex > confirmedIndex ? checksums.at(nextIndex) : OptionalInt.empty();
      round =
          own.isEmpty() ? null : new Round(nextIndex, own.getAsInt(), new ConcurrentHashMap<>());
    }
    if (round != null) {
      round.answers.put(raft.self(), round.checksum);
      for (RaftPeer member : members) {
        ask(member, round);
      }
    }
    nextIndex = checksums.lastWriteIndex();
  }

  /** A snapshot may have replaced the commits that a round was about. */
  private boolean isOpen(Round begun) {
    return begun.index > confirmedIndex && checksums.at(begun.index).isPresent();
  }

  private void ask(RaftPeer member, Round asked) {
    RaftPeerId id = member.getId();
    if (asked.answers.containsKey(id) || !unanswered.add(id)) {
      return;
    }
    ByteString question = QUESTION.concat(ByteString.copyFromUtf8("" + asked.index));
    var unused =
        raft.ask(member, question)
            .whenComplete(
                (answer, unreachable) -> {
                  if (answer != null && !answer.isEmpty()) {
                    asked.answers.put(id, Integer.parseInt(answer.toStringUtf8()));
                  }
                  unanswered.remove(id);
                });
  }

  private void judge(Round ended, int majority) throws IOException {
    Map<RaftPeerId, Integer> answers = Map.copyOf(ended.answers);
    for (int checksum : answers.values()) {
      if (Collections.frequency(answers.values(), checksum) < majority) {
        continue;
      } else if (checksum != ended.checksum) {
        throw directory.markDiverged(ended.index);
      }
      confirmedIndex = ended.index;
      return;
    }
    answers.forEach(
        (member, checksum) -> {
          if (checksum != ended.checksum && reported.add(member)) {
            LOG.error(
                "this node's commits differ from those of {} by log entry {}, and no majority says which are right; start the members that are down, or replace one of the two",
                member,
                ended.index);
          }
        });
  }
}
