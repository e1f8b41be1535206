package dev.loam.internal.storage.tree;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.storage.layer.Names;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Takes expired data out of the commits that are kept for watchers, and leaves the rest. It is
 * first shown all of those commits, to learn which keys have ended.
 *
 * <p>Every earlier change at or beneath such a key goes, and so does a put above it that holds it.
 * Loam's own records go too, since they may quote anything and no watcher sees them. What is left
 * of a change is its nearest ancestor that has not ended, and a few bits of the next name's hash.
 * So a watcher that would have seen the change gets a gap, and hardly any other does.
 */
public final class Redaction {
  /** With more keys than this, the history is not worth their memory. */
  private static final int MOST_KEYS = 50_000;

  private static final Value NO_VALUE = Packed.scalar(Value.Type.BYTES, Member.NO_BYTES);

  /** For each key that has ended, and each of its ancestors, the last revision at which it did. */
  private final Map<Key, Long> ended = new HashMap<>();

  private final Map<Key, Long> endedBeneath = new HashMap<>();

  /** The moves whose sources have yet to be counted among the keys that have ended. */
  private final List<Move> moves = new ArrayList<>();

  private record Move(Key from, Key to, long revision) {}

  /** Notes what has ended in some commits, and returns false if that has become too much. */
  public boolean note(byte[] encodedCommits) {
    for (Commit commit : Commit.decodeAll(encodedCommits)) {
      for (Change change : commit.changes()) {
        if (change.endsLifetime()) {
          int size = change.key().size() - (change.kind().isRemoval() ? (int) change.index() : 0);
          noteEnded(change.key().prefix(size), commit.revision());
        }
        if (change.kind() == Change.Kind.MOVE_IN) {
          moves.add(new Move(requireNonNull(change.other()), change.key(), commit.revision()));
        }
        if (ended.size() + endedBeneath.size() + moves.size() > MOST_KEYS) {
          return false;
        }
      }
    }
    return true;
  }

  private void noteEnded(Key key, long revision) {
    ended.put(key, Math.max(revision, ended.getOrDefault(key, -1L)));
    for (int size = 0; size < key.size(); size++) {
      Key ancestor = key.prefix(size);
      endedBeneath.put(ancestor, Math.max(revision, endedBeneath.getOrDefault(ancestor, -1L)));
    }
  }

  /** What has ended was written under its earlier keys too. The newest move comes first. */
  private void followMovesBack() {
    while (!moves.isEmpty()) {
      Move move = moves.remove(moves.size() - 1);
      if (endedBeneath.getOrDefault(move.to, -1L) >= move.revision
          || firstEnded(move.to, move.revision) != null) {
        noteEnded(move.from, move.revision);
      }
    }
  }

  /** Returns some commits without what has ended, or null if they hold nothing of it. */
  public byte @Nullable [] apply(byte[] encodedCommits) {
    followMovesBack();
    Encoder out = new Encoder(encodedCommits.length);
    boolean isChanged = false;
    for (Commit commit : Commit.decodeAll(encodedCommits)) {
      List<Change> changes = new ArrayList<>(commit.changes().size());
      for (Change change : commit.changes()) {
        Change remains = remainsOf(change, commit.revision());
        changes.add(remains == null ? change : remains);
        isChanged |= remains != null;
      }
      new Commit(commit.revision(), commit.timeMillis(), changes).encode(out);
    }
    return isChanged ? out.toByteArray() : null;
  }

  private @Nullable Change remainsOf(Change change, long revision) {
    Key key = change.key();
    if (Packed.isSystem(key)) {
      return change.kind() == Change.Kind.REDACTED || change.kind() == Change.Kind.JUMP
          ? null
          : Change.of(Change.Kind.REDACTED, Packed.systemRoot(), NO_VALUE);
    } else if (change.kind() == Change.Kind.PUBLISH || change.kind() == Change.Kind.JUMP) {
      return null;
    }
    Key gone = firstEnded(key, revision);
    if (gone != null) {
      return redacted(gone);
    }
    Key other = change.other();
    boolean quotesEnded =
        (other != null && firstEnded(other, revision) != null)
            || (change.kind().replaces() && holdsEnded(key, change.value(), revision));
    return quotesEnded ? redacted(key) : null;
  }

  /** Returns the shortest of a key and its ancestors that has ended at a revision or since. */
  private @Nullable Key firstEnded(Key key, long revision) {
    for (int size = 0; size <= key.size() && !ended.isEmpty(); size++) {
      if (ended.getOrDefault(key.prefix(size), -1L) >= revision) {
        return key.prefix(size);
      }
    }
    return null;
  }

  private boolean holdsEnded(Key key, Value value, long revision) {
    if (value.type() != Value.Type.OBJECT || endedBeneath.getOrDefault(key, -1L) < revision) {
      return false;
    }
    Value[] members = Packed.children(value);
    for (int i = 0; i < members.length; i++) {
      Key member = Packed.child(key, Packed.name(value, i));
      if (ended.getOrDefault(member, -1L) >= revision || holdsEnded(member, members[i], revision)) {
        return true;
      }
    }
    return false;
  }

  private static Change redacted(Key key) {
    return key.isRoot()
        ? Change.of(Change.Kind.REDACTED, key, NO_VALUE)
        : new Change(Change.Kind.REDACTED, key.parent(), NO_VALUE, tag(key, key.size() - 1), null);
  }

  /** Returns a number from 1 on that takes two bytes in the log. */
  private static long tag(Key key, int level) {
    return 1 + (Names.hash(0, 0, Packed.name(key, level)) >>> 1) % ((1 << 14) - 1);
  }

  /**
   * Returns whether a commit may have changed something at or beneath a key that it no longer
   * shows.
   */
  public static boolean mayHide(Commit commit, Key watched) {
    for (Change change : commit.changes()) {
      Key parent = change.key();
      if (change.kind() == Change.Kind.REDACTED
          && (parent.startsWith(watched)
              || (watched.startsWith(parent)
                  && (change.index() == 0 || change.index() == tag(watched, parent.size()))))) {
        return true;
      }
    }
    return false;
  }
}
