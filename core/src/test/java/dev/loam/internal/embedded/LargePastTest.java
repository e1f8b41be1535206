package dev.loam.internal.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.loam.Event;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.When;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Questions about the past of a large object do not walk it. A walk shows in what it allocates. */
class LargePastTest {
  private static final int MEMBERS = 100_000;
  private static final Key TOP = Key.of("top");
  private static final Key WIDE = TOP.child("wide");
  private static final Value TEXT = Value.of("x".repeat(100));
  private static final Value CONTENT =
      Value.object(
          IntStream.range(0, MEMBERS).boxed().collect(Collectors.toMap(i -> "k" + i, i -> TEXT)));

  private Store store;

  @BeforeEach
  void open(@TempDir Path directory) {
    store = Loam.open(directory);
  }

  @AfterEach
  void close() {
    store.close();
  }

  /** Runs some work twice, since the first time loads classes. */
  private static void assertWalksNothing(Runnable preparation, Runnable work) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    preparation.run();
    work.run();
    preparation.run();
    long before = threads.getCurrentThreadAllocatedBytes();
    work.run();
    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(MEMBERS * 40L);
  }

  @Test
  void undoingItsDeletion() {
    store.put(WIDE, CONTENT);
    assertWalksNothing(() -> store.delete(WIDE), () -> store.undo(WIDE));
    assertWalksNothing(() -> store.delete(TOP), () -> store.undo(TOP));
    assertThat(store.fetch(WIDE)).isEqualTo(CONTENT);
  }

  @Test
  void undoingTheDeletionOfALongList() {
    store.put(WIDE, Value.list(Collections.nCopies(MEMBERS, TEXT)));
    store.put(WIDE.child("7"), Value.NULL);
    store.remove(WIDE, Value.NULL);
    Value before = store.fetch(WIDE);
    assertWalksNothing(() -> store.delete(WIDE), () -> store.undo(WIDE));
    assertThat(store.fetch(WIDE)).isEqualTo(before);

    long revision = store.stat(WIDE).orElseThrow().revision();
    store.delete(WIDE);
    assertThat(store.at(When.revision(revision)).fetch(WIDE)).isEqualTo(before);
    assertThat(store.at(When.revision(revision)).fetch(WIDE.child("-1"))).isEqualTo(TEXT);
  }

  @Test
  void listingItsReturn() {
    store.put(WIDE, CONTENT);
    store.delete(WIDE);
    store.undo(WIDE);
    store.delete(WIDE);
    assertWalksNothing(
        () -> {},
        () ->
            assertThat(store.history(WIDE, 10))
                .hasSize(4)
                .flatMap(Event::changes)
                .allMatch(change -> change.value().isEmpty()));
  }

  @Test
  void askingWhetherItWasThere() {
    long revision = store.put(WIDE, CONTENT);
    store.put(WIDE.child("k7"), Value.NULL);
    assertWalksNothing(
        () -> {}, () -> assertThat(store.at(When.revision(revision)).contains(TOP)).isTrue());
  }

  @Test
  void aValueThatWasSmallIsListedHoweverItHasGrown() {
    Value small = Value.object(Map.of("a", Value.of("x".repeat(70_000))));
    store.put(WIDE, small);
    store.expire(WIDE, Lifetime.ttl(Duration.ofDays(1)));
    store.merge(WIDE, CONTENT);
    List<Event> events = store.history(WIDE, 10);
    assertThat(events.get(events.size() - 1).changes().get(0).value()).contains(small);
  }
}
