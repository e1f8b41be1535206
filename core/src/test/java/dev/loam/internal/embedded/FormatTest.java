package dev.loam.internal.embedded;

import static dev.loam.EncodedResults.encoded;
import static dev.loam.internal.client.BackedStore.backendOf;
import static dev.loam.internal.embedded.FormatSample.HOUR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import dev.loam.Event;
import dev.loam.FakeClock;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Stat;
import dev.loam.Store;
import dev.loam.Subscription;
import dev.loam.Value;
import dev.loam.Watch;
import dev.loam.internal.commands.humus.Entities;
import dev.loam.internal.commands.humus.EntityPath;
import dev.loam.internal.commands.retry.WriteOutcome;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.machine.Command;
import dev.loam.internal.storage.checkpoint.Manifest;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.LocalDisk;
import dev.loam.internal.storage.log.Frame;
import dev.loam.internal.storage.log.LogReader;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.storage.tree.Commit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Opens a store that {@link FormatSample} wrote in format 1. If this fails, people's stores can no
 * longer be read: mend the code, and leave the sample as it is.
 */
class FormatTest {
  @TempDir Path directory;
  private final FakeClock clock = new FakeClock();
  private final Instant start = clock.instant();
  private Store store;

  @BeforeEach
  void openACopy() throws IOException {
    try (ZipInputStream zip =
        new ZipInputStream(FormatTest.class.getResourceAsStream("format-1.zip"))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        Files.copy(zip, directory.resolve(entry.getName()));
      }
    }
    clock.advance(FormatSample.AGE);
    store = FormatSample.open(directory, clock);
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void theSampleHasSeveralRunsAndEveryKindOfChangeInItsTail() throws IOException {
    Set<Change.Kind> kinds = EnumSet.noneOf(Change.Kind.class);
    try (Disk disk = LocalDisk.at(directory)) {
      Manifest manifest = Manifest.read(disk);
      assertThat(manifest.runs()).hasSize(3);
      long end = disk.sharedHeader().position();
      try (LogReader log = new LogReader(disk, manifest.salt(), manifest.position())) {
        for (Frame frame = log.next(end); frame != null; frame = log.next(end)) {
          for (Commit commit : Commit.decodeAll(frame.payload())) {
            commit.changes().forEach(change -> kinds.add(change.kind()));
          }
        }
      }
    }
    assertThat(kinds).isEqualTo(EnumSet.range(Change.Kind.PUT, Change.Kind.REFILE));
  }

  @Test
  void valuesComeBackExactlyAlsoOnceTheyAreRewritten() {
    checkValues();
    store.compact();
    checkValues();
  }

  private void checkValues() {
    assertThat(store.check()).startsWith("ok");
    Value everyType = Value.parse(FormatSample.EVERY_TYPE);
    assertThat(store.fetch(Key.of("types", "run"))).isEqualTo(everyType);
    assertThat(store.fetch(Key.of("types", "log"))).isEqualTo(everyType);
    assertThat(store.fetch(Key.of("large"))).isEqualTo(FormatSample.LARGE);
    assertThat(store.fetch(Key.of("medium"))).isEqualTo(FormatSample.MEDIUM);
    assertThat(json("list")).isEqualTo("[0,1,2,4,6,7,8]");
    assertThat(json("layers")).isEqualTo("{\"count\":20,\"replaced\":{\"new\":2}}");
  }

  @Test
  void itemsAreFoundAmongHolesThatWereNeverCounted() {
    Key list = Key.of("list");
    assertThat(store.slice(list, 3, 5)).containsExactly(Value.of(4), Value.of(6));
    store.delete(list.child("4"));
    assertThat(store.fetch(list.child("4"))).isEqualTo(Value.of(7));
    assertThat(json("list")).isEqualTo("[0,1,2,4,7,8]");
  }

  @Test
  void metadataIsKept() {
    assertThat(stat("layers", "count"))
        .isEqualTo(
            new Stat(Value.Type.NUMBER, 2, 19, 52, start, Lifetime.sticky(), Optional.empty()));
    assertThat(stat("list"))
        .isEqualTo(
            new Stat(
                Value.Type.LIST, 7, 5, 57, clock.instant(), Lifetime.sticky(), Optional.empty()));
    store.delete(Key.of("implicit", "only"));
    assertThat(store.contains(Key.of("implicit"))).isFalse();
  }

  @Test
  void lifetimesRunOn() {
    assertThat(stat("lives", "ttl").expires()).contains(start.plus(HOUR));
    assertThat(stat("lives", "idle").lifetime()).isEqualTo(Lifetime.idle(HOUR));
    assertThat(stat("lives", "idle").expires()).contains(clock.instant().plus(HOUR));
    assertThat(store.keys(Key.of("lives"))).containsExactly("idle", "shortened", "ttl");
    clock.advance(HOUR.minusMillis(1));
    assertThat(store.keys(Key.of("lives"))).containsExactly("idle", "shortened");
    clock.advance(Duration.ofMillis(1));
    assertThat(store.contains(Key.of("lives"))).isFalse();
  }

  @Test
  void policiesStillApply() {
    assertThat(store.policy(Key.of("fading"))).isEqualTo(FormatSample.FADING);
    assertThat(store.policy(Key.of("capped"))).isEqualTo(FormatSample.CAPPED);
    assertThat(json("capped")).isEqualTo("{\"second\":2,\"third\":3}");
    assertThat(store.fetch(Key.of("fading", "memory")).asString()).hasSize(100).doesNotMatch("m*");
    assertThat(store.entry(Key.of("fading", "memory")).orElseThrow().value().asString())
        .isEqualTo("m".repeat(100));
  }

  @Test
  void theTokenStillHolds() {
    assertThat(TokenCommands.access(run(new TokenCommands.Verify(FormatSample.TOKEN))))
        .isEqualTo(FormatSample.ACCESS);
  }

  @Test
  void messagesStillWaitAndHistoryCanBeRead() throws InterruptedException {
    assertThat(store.subscriptions(Key.root()))
        .containsExactly(
            new Subscription(FormatSample.TOPIC, FormatSample.SUBSCRIBER, 2, 0, Optional.empty()));
    try (Watch news = store.listen(FormatSample.TOPIC, stat("list").revision())) {
      assertThat(news.poll(Duration.ZERO).orElseThrow().changes())
          .containsExactly(
              new Event.Change(
                  Event.Op.PUBLISH, FormatSample.TOPIC, Optional.of(Value.of("in the log"))));
    }
  }

  @Test
  void stepsAreNotRunAgainAndTheLockIsHeld() {
    assertThat(store.once(Key.of("steps", "once"), () -> Value.NULL)).isEqualTo(Value.of("done"));
    assertThat(store.cached(Key.of("steps", "cached"), HOUR, () -> Value.NULL))
        .isEqualTo(Value.of("cached"));
    assertThat(store.every(Key.of("steps", "every"), HOUR, () -> fail("it ran"))).isFalse();
    assertThat(backendOf(store).execute(new LeaseCommands.Survey(Key.root(), 10)))
        .singleElement()
        .satisfies(
            lease -> {
              assertThat(lease.key()).isEqualTo(Key.of("steps", "lock"));
              assertThat(lease.expiresMillis()).isEqualTo(start.plus(HOUR).toEpochMilli());
            });
  }

  @Test
  void retriesAreAnsweredFromTheirReceipts() {
    assertThat(WriteOutcome.open(run(FormatSample.NUMBERED))).isEqualTo(Value.of(1));
    assertThat(WriteOutcome.open(run(FormatSample.KEYED))).isEqualTo(Value.of(1));
    assertThat(json("retried")).isEqualTo("{\"keyed\":1,\"numbered\":1}");
  }

  @Test
  void entitiesAreFoundInAllTheirPlaces() {
    assertThat(entities(FormatSample.PLACE)).isEqualTo("[\"leaf\",\"spade\"]");
    assertThat(entities(FormatSample.OTHER_PLACE)).isEqualTo("[\"spade\"]");
  }

  private String entities(EntityPath place) {
    return run(new Entities.Gather(place, Entities.Renewing.OWN_PATH)).fetch("values").toJson();
  }

  private Value run(Command<?> command) {
    return backendOf(store).execute(encoded(command));
  }

  private String json(String name) {
    return store.fetch(Key.of(name)).toJson();
  }

  private Stat stat(String... names) {
    return store.stat(Key.of(names)).orElseThrow();
  }
}
