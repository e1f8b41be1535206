package dev.loam.cli;

import dev.loam.Event;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.Watch;
import dev.loam.cli.environment.StoreLocation;
import dev.loam.cli.environment.Streams;
import dev.loam.cli.words.ShellOperator;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.client.SnapshotWatch;
import dev.loam.internal.commands.history.EventValues;
import dev.loam.internal.commands.query.QueryLine;
import dev.loam.internal.commands.topics.TopicCommands;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/** Prints the changes beneath a key, or the messages of a topic, as they are committed. */
record WatchPrinter(QueryLine line, Streams streams) {
  void follow(StoreLocation location) throws IOException, InterruptedException {
    long after = line.arguments().wholeNumber("--after", Feed.NOW);
    long left = line.arguments().wholeNumber("--count", Long.MAX_VALUE);
    boolean isTopic = line.operator() == ShellOperator.LISTEN;
    Interest interest =
        isTopic
            ? Interest.topic(TopicCommands.checkTopic(line.key()))
            : Interest.subtree(line.key());
    boolean hasSnapshot = line.arguments().has("--snapshot");
    if (hasSnapshot && after != Feed.NOW) {
      throw LoamException.invalid("give either --snapshot or --after, not both");
    }
    try (Backend backend = location.open();
        Watch feed =
            hasSnapshot
                ? new SnapshotWatch(backend, line.key())
                : backend.follow(interest, after)) {
      // A commit is printed whole, so that resuming after its revision misses nothing.
      while (left > 0) {
        Optional<Event> next = feed.next();
        if (next.isEmpty()) {
          throw new LoamException(
              LoamException.Kind.UNAVAILABLE,
              "the store has ended the watch; resume with --after " + feed.position());
        }
        if (isTopic) {
          printMessages(next.get());
        } else {
          printChanges(next.get());
        }
        streams.out().flush();
        left -= next.get().changes().size();
      }
    }
  }

  private void printMessages(Event event) throws IOException {
    if (event.isGap()) {
      streams.warn("messages up to revision " + event.revision() + " may have been missed");
    }
    for (Event.Change change : event.changes()) {
      Statement.printItem(line, change.value().orElseThrow(), streams.out());
    }
  }

  private void printChanges(Event event) throws IOException {
    if (event.isGap()) {
      printChange(event, Map.of("op", Value.of("gap"), "key", line.key().toValue()));
    }
    for (Event.Change change : event.changes()) {
      printChange(event, change.toValue().asMap());
    }
  }

  private void printChange(Event event, Map<String, Value> change) throws IOException {
    Statement.printItem(line, EventValues.line(event, change), streams.out());
  }
}
