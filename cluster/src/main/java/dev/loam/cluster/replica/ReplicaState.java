package dev.loam.cluster.replica;

import dev.loam.cluster.ratis.Snapshots;
import dev.loam.internal.engine.CommitBatch;
import dev.loam.internal.engine.History;
import dev.loam.internal.engine.StoreView;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.storage.tree.Tree;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

/** This node's tree: a checkpoint, and the entries since then applied on top. */
public final class ReplicaState {
  /** A payload is dropped if its next part has not arrived within this time, by the log's clock. */
  private static final long ASSEMBLY_MILLIS = 30_000;

  /** Large entries count as several towards the length of the log since the checkpoint. */
  private static final int FRAME_BYTES = 2048;

  private record Assembly(ByteString payload, long lastPartMillis) {}

  /** A view with a frozen layer, and the term and the checksum with which that layer ends. */
  record Freeze(StoreView view, long term, int checksum) {}

  private final Snapshots snapshots;
  private final History history = new History(null);
  private final Map<Long, Assembly> assemblies = new HashMap<>();
  private final CommitBatch batch = new CommitBatch();
  private final CommitChecksums checksums = new CommitChecksums();
  private volatile StoreView view;
  private volatile long term;
  private long frozenTerm;
  private int frozenChecksum;

  public ReplicaState(Snapshots snapshots) throws IOException {
    this.snapshots = snapshots;
    this.view = StoreView.of(snapshots.publish(), 0);
    loadCheckpointState();
  }

  private void loadCheckpointState() throws IOException {
    term = view.checkpoint().manifest().mark();
    checksums.restart(view.position(), snapshots.checksumAt(view.position()));
  }

  public StoreView view() {
    return view;
  }

  public Tree tree() {
    return view.tree();
  }

  public History history() {
    return history;
  }

  CommitChecksums checksums() {
    return checksums;
  }

  /** Returns the term of the last entry that was applied. */
  long term() {
    return term;
  }

  /**
   * Returns the commands that an entry completes, after running them; null if it completes none.
   */
  synchronized @Nullable Payload apply(
      TermIndex position, Proposal proposal, long timeMillis, RulesVersion rules) {
    ByteString joined = assemble(proposal, timeMillis);
    Payload payload = joined == null ? null : new Payload(joined, rules);
    Tree after =
        payload == null
            ? view.tree()
            : payload.run(view.tree(), checksums.latest(), timeMillis, batch, history);
    // Loam 0.1.0 kept no checksum, so each node would count its entries from another checkpoint.
    if (payload == null || payload.commandCount() == 0 || rules == RulesVersion.V1) {
      checksums.pass(position.getIndex());
    } else {
      checksums.add(position.getIndex(), payload.checksum());
    }
    view = view.advanced(after, position.getIndex(), 1 + proposal.payload().size() / FRAME_BYTES);
    term = position.getTerm();
    return payload;
  }

  private @Nullable ByteString assemble(Proposal proposal, long timeMillis) {
    assemblies
        .values()
        .removeIf(open -> Math.abs(timeMillis - open.lastPartMillis) > ASSEMBLY_MILLIS);
    Assembly earlier = assemblies.remove(proposal.proposer());
    ByteString payload = proposal.payload();
    if (!proposal.part().starts()) {
      if (earlier == null) {
        return null;
      }
      payload = earlier.payload.concat(payload);
    }
    if (proposal.part().ends()) {
      return payload;
    }
    assemblies.put(proposal.proposer(), new Assembly(payload, timeMillis));
    return null;
  }

  /** Moves past one of Ratis's own entries, which carries no commands. */
  synchronized void pass(TermIndex position) {
    checksums.pass(position.getIndex());
    view = view.advanced(view.tree(), position.getIndex(), 1);
    term = position.getTerm();
  }

  /** Freezes the memtable for a flush. It returns null between the parts of a payload. */
  synchronized @Nullable Freeze freeze() {
    if (view.frozen() == null) {
      if (!assemblies.isEmpty()) {
        return null;
      }
      view = view.freeze();
      frozenTerm = term;
      frozenChecksum = checksums.latest();
    }
    return new Freeze(view, frozenTerm, frozenChecksum);
  }

  /** Moves onto the checkpoint that a flush or a merge has made. */
  synchronized void rebase() throws IOException {
    view = view.on(snapshots.publish(), 0);
  }

  /** Discards the tree, and starts again from the checkpoint that the leader has sent. */
  synchronized void restart() throws IOException {
    assemblies.clear();
    view = StoreView.of(snapshots.publish(), 0);
    loadCheckpointState();
    history.forgetThrough(view.tree().revision());
  }
}
