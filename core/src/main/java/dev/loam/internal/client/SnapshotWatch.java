package dev.loam.internal.client;

import dev.loam.Event;
import dev.loam.Key;
import dev.loam.Watch;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.commands.history.PastReads;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A watch that starts with a key's value, and goes on from the revision at which that was read. */
public final class SnapshotWatch implements Watch {
  private final Watch later;
  private volatile @Nullable Event snapshot;

  public SnapshotWatch(Backend backend, Key key) {
    Event first = backend.execute(new PastReads.TakeSnapshot(key));
    this.snapshot = first;
    this.later = backend.follow(Interest.subtree(key), first.revision());
  }

  @Override
  public Optional<Event> poll(Duration timeout) throws InterruptedException {
    Event first = snapshot;
    snapshot = null;
    return first == null ? later.poll(timeout) : Optional.of(first);
  }

  @Override
  public long position() {
    return later.position();
  }

  @Override
  public void close() {
    snapshot = null;
    later.close();
  }
}
