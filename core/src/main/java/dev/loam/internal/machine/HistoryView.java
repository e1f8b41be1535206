package dev.loam.internal.machine;

import dev.loam.Event;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.When;
import dev.loam.internal.storage.history.Floor;
import dev.loam.internal.storage.tree.KeptCommit;
import dev.loam.internal.storage.tree.KeyHistory;
import dev.loam.internal.storage.tree.Past;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.Timestamps;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The history as one command sees it: within its access, and from its token's creation on. */
public final class HistoryView {
  final Context context;
  final Past past;

  /** Starts a look at the history. That may take long, so it is never done on an event loop. */
  public HistoryView(Context context) {
    context.requireTime();
    this.context = context;
    // A trial's own changes leave no history.
    Tree tree = context.isTrialRun() ? context.draft.base() : context.draft.snapshot();
    this.past = new Past(tree, context.nowMillis());
  }

  /** Returns a context that reads the tree as it was at a revision which {@link #resolve} gave. */
  public Context at(long revision) {
    return context.reading(past.at(revision).draft());
  }

  /** Returns the revision of a point, and refuses one at which a key can no longer be read. */
  public long resolve(Key key, When when) {
    context.access().checkRead(key);
    long revision = when.kind() == When.Kind.REVISION ? when.number() : revisionAt(key, when);
    requireKept(key, revision, when);
    return revision;
  }

  /** Returns the revision of a point, and refuses one at which no key at all can be read. */
  public long resolveForAnyKey(When when) {
    Key scope = context.access().scope();
    Floor floor = past.floors.at(scope);
    long least = Math.max(floor.lowest(), context.firstVisibleRevision);
    long revision = when.number();
    if (when.kind() != When.Kind.REVISION) {
      long millis = millisOf(when);
      revision = past.entries.revisionAt(millis, past.revision());
      for (Floor each : past.floors.stored()) {
        long highest = Math.max(each.own().dropped(), each.own().forgotten());
        revision = each.own().timeMillis() <= millis ? Math.max(revision, highest) : revision;
      }
      revision = revision == 0 && millis < floor.timeMillis() ? -1 : revision;
    }
    if (revision < least || revision > past.revision()) {
      requireKept(scope, revision, when);
    }
    return revision;
  }

  private long revisionAt(Key key, When when) {
    long millis = millisOf(when);
    Floor floor = past.floors.at(key);
    if (millis < Math.max(floor.oldestReadableMillis(), context.firstVisibleMillis)) {
      return -1;
    }
    // The entries that would tell the last revision of that time may have been dropped.
    long found = past.entries.revisionAt(millis, past.revision());
    return Math.max(found, Math.min(past.revision(), oldest(key)));
  }

  /**
   * Like {@link #resolve}, for a write. Nodes of a cluster differ in which dropped entries they
   * still hold, so it goes only by the key's own.
   */
  long resolveExactly(Key key, When when) {
    if (when.kind() == When.Kind.REVISION) {
      return resolve(key, when);
    }
    long millis = millisOf(when);
    long revision = -1;
    if (millis
        >= Math.max(past.floors.at(key).oldestReadableMillis(), context.firstVisibleMillis)) {
      revision = past.revision();
      KeyHistory history = new KeyHistory(past, key, revision, oldest(key));
      for (KeptCommit commit = history.previous();
          commit != null && commit.timeMillis > millis;
          commit = history.previous()) {
        revision = commit.revision - 1;
      }
    }
    requireKept(key, revision, when);
    return revision;
  }

  private long millisOf(When when) {
    return when.kind() == When.Kind.TIME ? when.number() : context.nowMillis() - when.number();
  }

  /** Returns whether the tree as it was at a revision leaves out a key, with all beneath it. */
  public boolean hidesAll(Key key, long revision) {
    return past.floors.at(key).isWhollyHidden(revision);
  }

  /** Returns whether the tree as it was at a revision leaves out anything at or beneath a key. */
  public boolean hidesSomething(Key key, long revision) {
    return past.floors.at(key).hidesSomething(revision);
  }

  /** Returns the oldest revision at which the caller can read a key. */
  long oldest(Key key) {
    return Math.max(past.floors.at(key).oldestReadable(), context.firstVisibleRevision);
  }

  private void requireKept(Key key, long revision, When when) {
    if (revision > past.revision()) {
      throw LoamException.invalid(
          ("there is no revision " + revision + " yet; the newest is " + past.revision())
              + (oldest(key) == Floor.ALWAYS
                  ? ""
                  : ", and the oldest that is kept " + oldest(key)));
    } else if (revision >= oldest(key)) {
      return;
    } else if (oldest(key) == context.firstVisibleRevision && oldest(key) > 0) {
      throw LoamException.invalid(
          ("the token sees no history from before its creation; the oldest that it sees is revision "
                  + oldest(key))
              + (", of " + Timestamps.format(context.firstVisibleMillis)));
    }
    String suffix = when.kind() == When.Kind.AGO ? " ago" : "";
    throw past.notKept(key, (when.kind() == When.Kind.REVISION ? "revision " : "") + when + suffix);
  }

  /**
   * Starts a walk back through the commits that have changed anything at or beneath a key.
   *
   * @param since where it stops, or null for the oldest that is kept
   * @param before the revision that it starts below
   */
  public Listing list(Key key, @Nullable When since, long before) {
    context.access().checkRead(key);
    Key listed = Objects.requireNonNullElse(context.enteredList(key), key);
    long after = context.firstVisibleRevision;
    // In a store that has all of its history, no time is too long ago.
    boolean isAll = since != null && oldest(listed) == 0 && since.kind() != When.Kind.REVISION;
    if (since != null) {
      after = isAll ? Math.max(0, revisionAt(listed, since)) : resolve(listed, since);
    }
    return new Listing(
        listed, new KeyHistory(past, listed, Math.min(past.revision(), before - 1), after));
  }

  /** A walk back through a key's history. */
  public final class Listing {
    private final Key key;
    private final KeyHistory history;

    private Listing(Key key, KeyHistory history) {
      this.key = key;
      this.history = history;
    }

    /** Returns the next older commit as a watcher of the key was shown it, or null for none. */
    public @Nullable Event next() {
      for (KeptCommit commit = history.previous(); commit != null; commit = history.previous()) {
        Event event = eventOf(commit, key);
        if (event != null) {
          return event;
        }
      }
      return null;
    }
  }

  @Nullable Event eventOf(KeptCommit commit, Key key) {
    return Events.of(commit.forListing(key), key, context.access().scope(), past);
  }
}
