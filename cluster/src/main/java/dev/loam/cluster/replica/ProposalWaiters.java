package dev.loam.cluster.replica;

import dev.loam.LoamException;
import dev.loam.cluster.ratis.RaftSettings;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.storage.tree.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;

/** The writes and reads that wait for the same proposal. */
final class ProposalWaiters {
  private record Read(Consumer<Tree> reader, Reply<?> onFailure) {}

  private final List<byte[]> commands = new ArrayList<>();
  private final List<Reply<?>> replies = new ArrayList<>();
  private final List<Read> reads = new ArrayList<>();
  private int bytes;

  /** Returns whether a command would still leave the payload in one part. */
  boolean hasRoomFor(int commandBytes) {
    return bytes + Integer.BYTES + commandBytes <= RaftSettings.PAYLOAD_BYTES;
  }

  void addWrite(byte[] command, Reply<?> reply) {
    commands.add(command);
    replies.add(reply);
    bytes += Integer.BYTES + command.length;
  }

  void addRead(Consumer<Tree> reader, Reply<?> onFailure) {
    reads.add(new Read(reader, onFailure));
  }

  int count() {
    return replies.size() + reads.size();
  }

  boolean hasWrites() {
    return !replies.isEmpty();
  }

  ByteString payload() {
    return Payload.of(commands);
  }

  void answer(Payload outcomes, Tree tree) {
    for (int i = 0; i < replies.size(); i++) {
      outcomes.answer(i, replies.get(i));
    }
    for (Read read : reads) {
      read.reader.accept(tree);
    }
  }

  /** Fails all callers, and tells the writers that nothing was written. */
  void refuse(String why) {
    failWrites(notWritten(why));
    failReads(why);
  }

  static LoamException notWritten(String why) {
    return new LoamException(LoamException.Kind.UNAVAILABLE, why + "; nothing was written");
  }

  /** Tells the writers that their writes may yet take effect. */
  void leaveInDoubt(String why) {
    failWrites(
        new LoamException(
            LoamException.Kind.OUTCOME_UNKNOWN,
            "outcome unknown: "
                + why
                + "; the write may still take effect, so read the key before you repeat it"));
    failReads(why);
  }

  private void failWrites(LoamException failure) {
    replies.forEach(reply -> reply.complete(null, failure));
  }

  private void failReads(String why) {
    LoamException failure =
        new LoamException(LoamException.Kind.UNAVAILABLE, why + "; try another node");
    reads.forEach(read -> read.onFailure.complete(null, failure));
  }
}
