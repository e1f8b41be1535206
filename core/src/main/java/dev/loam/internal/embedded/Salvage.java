package dev.loam.internal.embedded;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Settings;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.machine.ItemNotes;
import dev.loam.internal.machine.JumpRevisions;
import dev.loam.internal.machine.Reapply;
import dev.loam.internal.storage.checkpoint.Checkpoints;
import dev.loam.internal.storage.checkpoint.Manifest;
import dev.loam.internal.storage.checkpoint.SalvageRunReader;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.Failures;
import dev.loam.internal.storage.log.Frame;
import dev.loam.internal.storage.log.SalvageLogReader;
import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.storage.tree.Commit;
import dev.loam.internal.storage.tree.DueIndex;
import dev.loam.internal.storage.tree.Items;
import dev.loam.internal.storage.tree.Member;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.storage.tree.Trash;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.Packed;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Copies what can be read of a damaged store into a new one: the runs node by node, then the intact
 * frames of the log. Values and deadlines are kept. Versions start afresh, and revisions jump as in
 * a backup.
 */
final class Salvage {
  private static final int COMMIT_BYTES = 1 << 20;

  private final Backend target;
  private final Set<String> losses = new LinkedHashSet<>();
  private final List<Change> pending = new ArrayList<>();
  private long pendingBytes;
  private long skippedRemovals;
  private long revision;

  /** The key whose members are being read. */
  private Key reading = Key.root();

  private Salvage(Backend target) {
    this.target = target;
  }

  static List<String> copy(Disk damaged, Disk fresh) {
    try (damaged) {
      if (damaged.list().isEmpty()) {
        throw LoamException.invalid("there is no store in " + damaged.path(""));
      } else if (!damaged.exists(Manifest.FILE)) {
        new Checkpoints(damaged).refuseIfMovedIntoCluster();
      }
      Embedded.createNew(fresh, null);
      try (Backend target = Embedded.open(fresh, Settings.DEFAULTS, OpenMode.SHORT_LIVED)) {
        return new Salvage(target).copyFrom(damaged);
      }
    } catch (IOException e) {
      throw Failures.unavailable(damaged, e);
    }
  }

  private List<String> copyFrom(Disk damaged) throws IOException {
    Tree tree = SalvageRunReader.open(damaged, losses::add, this::noteUnreadable);
    revision = tree.revision();
    target.execute(new JumpRevisions());
    for (Key root : List.of(Key.root(), Packed.systemRoot())) {
      reading = root;
      copyMembers(tree, root, tree.space(Packed.isSystem(root)));
    }
    SalvageLogReader.read(damaged, this::copyCommits, losses::add);
    commit();
    target.execute(new Reapply.HistoryPolicies());
    // A watcher that resumes here must get a gap, and not the commits that made the copy.
    target.compact();
    if (skippedRemovals > 0) {
      losses.add(
          skippedRemovals
              + " removals from lists were left out, because their items had been lost");
    }
    List<String> report = new ArrayList<>(losses);
    report.add(
        (losses.isEmpty() ? "nothing was found missing" : "all else was copied")
            + ", up to revision "
            + revision);
    return report;
  }

  private void noteUnreadable(String file) {
    losses.add(
        file
            + " cannot be read beneath "
            + (Packed.isSystem(reading) ? "Loam's own records" : reading)
            + ": members there are lost, or have older values");
  }

  private void copyMembers(Tree tree, Key key, Branch branch) {
    reading = key;
    Member.Cursor cursor = tree.members(branch, Member.NO_BYTES);
    for (Member member = cursor.next(); member != null; member = cursor.next()) {
      if (member instanceof Node node) {
        Key child = Packed.child(key, node.name);
        if (!child.equals(Trash.AREA)) {
          copyNode(tree, child, node);
        }
        reading = key;
      } else if (branch.type == Value.Type.LIST && !DueIndex.isMark(member)) {
        add(Change.of(Change.Kind.APPEND, key, Value.list(Items.value(member))));
      }
    }
  }

  private void copyNode(Tree tree, Key key, Node node) {
    if (node instanceof Branch branch) {
      if (!branch.implicit) {
        add(
            Change.of(
                Change.Kind.PUT,
                key,
                node.type == Value.Type.LIST ? Value.list() : Value.object(Map.of())));
      }
      copyMembers(tree, key, branch);
    } else {
      add(Change.of(Change.Kind.PUT, key, Packed.scalar(node.type, node.bytes())));
    }
    if (node.deadline != null) {
      add(Change.ofDeadline(Change.Kind.SET_DEADLINE, key, node.deadline));
    }
  }

  private void copyCommits(Frame frame) {
    for (Commit commit : Commit.decodeAll(frame.payload())) {
      long before = commit.revisionBefore();
      if (before > revision) {
        losses.add("the commits from revision " + (revision + 1) + " to " + before + " are lost");
      }

      if (before >= revision) {
        commit.changes().forEach(this::add);
        revision = commit.revision();
      }
    }
  }

  private void add(Change change) {
    if (ItemNotes.owns(change.key())) {
      // They are filed under indexes, which the copy's items do not keep.
      losses.add(
          "queues keep their items, but not the items' delays, attempts and reasons for failing");
      return;
    }
    pending.add(change);
    pendingBytes += Packed.size(change.value()) + 128L;
    if (pendingBytes > COMMIT_BYTES) {
      commit();
    }
  }

  private void commit() {
    skippedRemovals += target.execute(new Reapply(pending));
    pending.clear();
    pendingBytes = 0;
  }
}
