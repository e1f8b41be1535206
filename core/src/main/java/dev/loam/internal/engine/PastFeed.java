package dev.loam.internal.engine;

import dev.loam.Event;
import dev.loam.Key;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.machine.Events;
import dev.loam.internal.storage.history.Floor;
import dev.loam.internal.storage.tree.Commit;
import dev.loam.internal.storage.tree.KeptCommit;
import dev.loam.internal.storage.tree.KeyHistory;
import dev.loam.internal.storage.tree.Past;
import dev.loam.internal.storage.tree.Tree;
import java.lang.ref.SoftReference;
import org.jspecify.annotations.Nullable;

/** Gives a feed the commits that are no longer among the recent ones, from the tree's history. */
final class PastFeed {
  private final Interest interest;

  /** It holds a snapshot, which a feed that nobody reads must not keep from being collected. */
  private SoftReference<@Nullable Reading> reading = new SoftReference<>(null);

  /** One snapshot's history, from some revision on. */
  private final class Reading {
    final Past past;
    final KeptCommit.Reader commits;
    long position;

    Reading(Past past, long position) {
      this.past = past;
      this.position = position;
      this.commits = new KeptCommit.Reader(past, interest.key(), isTopic(), position);
    }
  }

  /**
   * How far the feed has come.
   *
   * @param event what the commit at the position did, if that concerns the feed
   * @param isGap whether something up to the position can no longer be told
   */
  record Step(long position, @Nullable Event event, boolean isGap) {}

  PastFeed(Interest interest) {
    this.interest = interest;
  }

  private boolean isTopic() {
    return interest.kind() == Interest.Kind.TOPIC;
  }

  /** Moves on from a revision, at most up to another, which the tree has reached. */
  Step next(Tree tree, long position, long through, long nowMillis) {
    Key key = interest.key();
    Reading open = reading.get();
    if (open == null || open.position != position || open.past.revision() <= position) {
      Past past = new Past(tree, nowMillis);
      Floor floor = past.floors.at(key);
      long missing = isTopic() ? floor.through() : floor.incompleteThrough();
      if (missing > position || interest.kind() == Interest.Kind.RELEASES) {
        return new Step(missing > position ? Math.min(missing, through) : through, null, true);
      } else if (!isTopic() && !new KeyHistory(past, key, through, position).mayHaveAny()) {
        return new Step(through, null, false);
      }
      open = new Reading(past, position);
      reading = new SoftReference<>(open);
    }
    open.past.advanceTo(nowMillis);
    long last = Math.min(through, open.past.revision());
    KeptCommit kept = open.commits.next(last);
    open.position = kept == null ? last : kept.revision;
    if (open.position == last) {
      reading.clear();
    }
    if (kept == null) {
      return new Step(last, null, false);
    }
    Commit commit = kept.forWatcher(key);
    if (commit.isRedacted()) {
      return new Step(kept.revision, null, true);
    }
    Event event =
        isTopic()
            ? Events.ofTopic(commit, key)
            : Events.of(commit, key, interest.scope(), open.past);
    return new Step(kept.revision, event, false);
  }
}
