package dev.loam.cluster;

import dev.loam.Value;
import dev.loam.cluster.ratis.PeerCalls;
import dev.loam.cluster.records.Roster;
import dev.loam.cluster.storage.Identity;
import java.io.IOException;
import java.util.List;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;

/** Asks a peer whether a directory may use a node's name. The {@link JoinHandler} answers. */
record JoinRequest(Purpose purpose, String node, String directory) {
  /** What the peer does about a name that it finds free. */
  enum Purpose {
    /** It records nothing. An early refusal only avoids creating a directory in vain. */
    INQUIRE,
    /** It records the directory on its own disk. A founder needs that from every other founder. */
    FOUND,
    /** It records the directory in the replicated roster, so one member's answer is enough. */
    JOIN
  }

  /**
   * Sends the request to a peer, and throws a {@code LoamException} if the name is taken.
   *
   * @throws IOException if the peer cannot tell just now
   */
  static void send(Purpose purpose, Identity self, Peer peer, PeerCalls calls) throws IOException {
    Value question =
        Value.list(
            List.of(Value.of(purpose.name()), Value.of(self.node()), Value.of(self.directory())));
    ByteString refusal =
        calls.ask(
            peer.toRatis(),
            RaftGroupId.valueOf(self.group()),
            ByteString.copyFromUtf8(question.toJson()));
    if (!refusal.isEmpty()) {
      throw Roster.taken(self.node());
    }
  }

  static JoinRequest decode(ByteString question) {
    List<Value> fields = Value.parse(question.toStringUtf8()).asList();
    return new JoinRequest(
        Purpose.valueOf(fields.get(0).asString()),
        fields.get(1).asString(),
        fields.get(2).asString());
  }
}
