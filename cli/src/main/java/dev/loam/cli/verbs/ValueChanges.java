package dev.loam.cli.verbs;

import dev.loam.Event;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.value.Sha256;
import java.io.IOException;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Tells when a key's value has changed. A write of the value that it had already is no change, and
 * neither is a new lifetime.
 */
final class ValueChanges implements AutoCloseable {
  /** More keys than this are not remembered, and such a burst of writes counts as a change. */
  private static final int MOST_KEYS = 10_000;

  private final Backend backend;
  private final Key key;
  private final Feed feed;
  private byte[] digest;

  ValueChanges(Backend backend, Key key) throws IOException {
    this.backend = backend;
    this.key = key;
    this.digest = digest();
    this.feed = backend.follow(Interest.subtree(key), Feed.NOW);
  }

  /** Waits until the value differs, or has differed, from what it was when this last returned. */
  void await() throws IOException, InterruptedException {
    // The first look finds a change from before the feed began.
    for (Event event = feed.pollNow(); ; event = feed.next().orElseThrow(this::ended)) {
      boolean hasWavered = false;
      Map<Key, Event.Change> firstChanges = new HashMap<>();
      for (; event != null; event = feed.pollNow()) {
        for (Event.Change change : event.changes()) {
          hasWavered = hasWavered || showsDifference(change, firstChanges);
        }
      }
      byte[] before = digest;
      digest = digest();
      if (hasWavered || !Arrays.equals(before, digest)) {
        return;
      }
    }
  }

  /**
   * Returns whether a change proves that the value has differed, even if it is the old one again by
   * now. The command may have read it in between.
   */
  private static boolean showsDifference(Event.Change change, Map<Key, Event.Change> firstChanges) {
    if (change.op() == Event.Op.LIFETIME) {
      return false;
    }
    Event.Change first = firstChanges.putIfAbsent(change.key(), change);
    return firstChanges.size() > MOST_KEYS
        || (first != null && !(first.op() == change.op() && first.value().equals(change.value())));
  }

  private byte[] digest() throws IOException {
    MessageDigest sha = Sha256.newDigest();
    backend.print(
        new Reads.Export(key, 0), new DigestOutputStream(OutputStream.nullOutputStream(), sha));
    return sha.digest();
  }

  private LoamException ended() {
    return new LoamException(
        LoamException.Kind.UNAVAILABLE,
        "the store has ended the watch on " + key + "; start again");
  }

  @Override
  public void close() {
    feed.close();
  }
}
