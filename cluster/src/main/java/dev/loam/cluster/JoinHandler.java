package dev.loam.cluster;

import dev.loam.LoamException;
import dev.loam.cluster.ratis.Raft;
import dev.loam.cluster.records.Roster;
import dev.loam.cluster.replica.Proposer;
import dev.loam.cluster.replica.Replica;
import dev.loam.cluster.replica.ReplicaState;
import dev.loam.cluster.storage.KnownFounders;
import dev.loam.cluster.storage.NodeDirectory;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.machine.Context;
import dev.loam.internal.storage.tree.Tree;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

/** Answers other nodes' {@link JoinRequest}s, so that no two directories ever use the same name. */
final class JoinHandler {
  private static final Message ACCEPTED = Message.EMPTY;
  private static final Message TAKEN = Message.valueOf("taken");

  private final NodeDirectory directory;
  private final ReplicaState state;
  private final Raft raft;
  private final Proposer proposer;

  JoinHandler(NodeDirectory directory, Replica replica) {
    this.directory = directory;
    this.state = replica.state();
    this.raft = replica.raft();
    this.proposer = replica.proposer();
  }

  CompletableFuture<Message> answer(ByteString encoded) {
    JoinRequest request = JoinRequest.decode(encoded);
    Roster.Enrol known = recordOf(request, state.tree());
    KnownFounders knownFounders = directory.knownFounders();
    if (knownFounders.knowsAnother(request.node(), request.directory())
        || (known != null && !known.directory().equals(request.directory()))) {
      return CompletableFuture.completedFuture(TAKEN);
    }
    return switch (request.purpose()) {
      case INQUIRE -> CompletableFuture.completedFuture(ACCEPTED);
      case FOUND -> register(request);
      case JOIN -> claim(request);
    };
  }

  private CompletableFuture<Message> register(JoinRequest founder) {
    try {
      if (directory.identity().founders().isEmpty()) {
        throw new IOException(raft.self() + " is no founder, and cannot vouch for one");
      }
      return CompletableFuture.completedFuture(
          directory.knownFounders().register(founder.node(), founder.directory())
              ? ACCEPTED
              : TAKEN);
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private CompletableFuture<Message> claim(JoinRequest joiner) {
    CompletableFuture<Message> answer = new CompletableFuture<>();
    Reply<Void> reply =
        (result, failure) -> {
          if (failure == null) {
            answer.complete(ACCEPTED);
          } else if (failure instanceof LoamException e && e.kind() == LoamException.Kind.INVALID) {
            answer.complete(TAKEN);
          } else {
            answer.completeExceptionally(failure);
          }
        };
    proposer.read(
        current -> {
          // A founder may have voted without ever getting as far as the roster.
          if (recordOf(joiner, current) == null && raft.isMember(joiner.node())) {
            answer.complete(TAKEN);
          } else {
            proposer.write(new Roster.Claim(joiner.node(), joiner.directory()), reply);
          }
        },
        reply);
    return answer;
  }

  private static Roster.@Nullable Enrol recordOf(JoinRequest request, Tree tree) {
    return Roster.read(Context.reading(tree, 0)).get(request.node());
  }
}
