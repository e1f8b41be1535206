package dev.loam.internal.storage.tree;

import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Changes that happen together or not at all.
 *
 * @param revision the store's revision after them, which is new only if one of them counts
 * @param author in UTF-8, and empty for the store itself. It is null in a commit of Loam 0.1.0,
 *     which leaves no history.
 */
public record Commit(
    long revision, long timeMillis, byte @Nullable [] author, List<Change> changes) {
  /** Returns the store's revision before the changes. */
  public long revisionBefore() {
    for (Change change : changes) {
      if (change.kind().counts()) {
        return revision - (change.kind() == Change.Kind.JUMP ? change.index() : 1);
      }
    }
    return revision;
  }

  /** Returns whether it comes from the history, which can no longer tell some of its changes. */
  public boolean isRedacted() {
    for (int i = 0; i < changes.size(); i++) {
      if (changes.get(i).kind() == Change.Kind.REDACTED) {
        return true;
      }
    }
    return false;
  }

  /**
   * Writes {@code revision | time | (0 | author)? | count | change...}. No commit is empty, so the
   * 0 cannot be taken for a count.
   */
  public void encode(Encoder out) {
    out.number(revision).number(timeMillis);
    if (author != null) {
      out.number(0).bytes(author);
    }
    out.number(changes.size());
    for (int i = 0; i < changes.size(); i++) {
      changes.get(i).encode(out);
    }
  }

  /** Reads the commits that stand one after another in an array. Zeros may follow them. */
  public static List<Commit> decodeAll(byte[] encoded) {
    Decoder in = Decoder.trusted(encoded, 0, encoded.length);
    List<Commit> commits = new ArrayList<>();
    while (in.hasMore()) {
      long revision = in.number();
      if (revision == 0) {
        break;
      }
      long timeMillis = in.number();
      List<Change> changes = new ArrayList<>();
      int count = in.count();
      byte[] author = count == 0 ? in.bytes() : null;
      for (int left = author == null ? count : in.count(); left > 0; left--) {
        changes.add(Change.decode(in));
      }
      commits.add(new Commit(revision, timeMillis, author, changes));
    }
    return commits;
  }
}
