package dev.loam.internal.storage.tree;

import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.List;

/**
 * Changes that happen together or not at all.
 *
 * @param revision the store's revision after them, which is new only if one of them counts
 */
public record Commit(long revision, long timeMillis, List<Change> changes) {
  /** Returns the store's revision before the changes. */
  public long revisionBefore() {
    for (Change change : changes) {
      if (change.kind().counts()) {
        return revision - (change.kind() == Change.Kind.JUMP ? change.index() : 1);
      }
    }
    return revision;
  }

  /** Returns whether some of its changes were taken out, so that it cannot be applied again. */
  public boolean isRedacted() {
    for (int i = 0; i < changes.size(); i++) {
      if (changes.get(i).kind() == Change.Kind.REDACTED) {
        return true;
      }
    }
    return false;
  }

  /** Writes {@code revision:number | time:number | count:number | change...}. */
  public void encode(Encoder out) {
    out.number(revision).number(timeMillis).number(changes.size());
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
      for (int left = in.count(); left > 0; left--) {
        changes.add(Change.decode(in));
      }
      commits.add(new Commit(revision, timeMillis, changes));
    }
    return commits;
  }
}
