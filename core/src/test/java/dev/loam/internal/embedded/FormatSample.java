package dev.loam.internal.embedded;

import static dev.loam.internal.client.BackedStore.backendOf;

import dev.loam.FakeClock;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Policy;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.commands.humus.Entities;
import dev.loam.internal.commands.humus.EntityPath;
import dev.loam.internal.commands.retry.IdempotentWrite;
import dev.loam.internal.commands.retry.SequencedWrite;
import dev.loam.internal.commands.steps.Holder;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Command;
import dev.loam.internal.storage.disk.LocalDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Makes the store that {@link FormatTest} opens. Its arguments are a new directory to work in and
 * the zip to write. A sample is never made again: a new format gets a new one beside the old.
 */
final class FormatSample {
  static final Duration HOUR = Duration.ofHours(1);

  /** How far the clock has moved when the sample is finished. */
  static final Duration AGE = Duration.ofMinutes(40);

  static final String EVERY_TYPE =
      """
      {"": "", "bytes": {"$bytes": "AP8="}, "escaped": {"$$bytes": "AP8="}, "false": false,
       "huge": 123456789012345678901234567890, "list": [[], {}, [1], {"a": null}], "null": null,
       "object": {}, "text": "é\\u0000😀", "true": true, "zeros": 1.10}
      """;
  static final Value LARGE = Value.of("large ".repeat(40_000));
  static final Value MEDIUM = Value.of("medium ".repeat(8_000));
  static final Policy FADING = Policy.of(Lifetime.idle(HOUR)).withFading();
  static final Policy CAPPED =
      Policy.of(Lifetime.ttl(Duration.ofDays(1))).withJitter(0.25).withCapacity(2);
  static final Token TOKEN = Token.of("the sample's token");
  static final Access ACCESS = new Access(Key.of("types"), true);
  static final Key TOPIC = Key.of("news", "local");
  static final String SUBSCRIBER = "http://subscriber.invalid/";
  static final EntityPath PLACE = EntityPath.of(Key.of("humus"), List.of("garden", "bed"));
  static final EntityPath OTHER_PLACE = EntityPath.of(Key.of("humus"), List.of("shed"));
  static final Command<?> NUMBERED = new SequencedWrite(7, 1, 1, 0, increment("numbered"));
  static final Command<?> KEYED =
      IdempotentWrite.of("owner", "key", increment("keyed"), new byte[] {1});

  private FormatSample() {}

  public static void main(String[] args) throws IOException {
    Path directory = Path.of(args[0]);
    FakeClock clock = new FakeClock();
    try (Store store = open(directory, clock)) {
      writeData(store);
      writeOwnRecords(store);
      store.compact();
    }
    // Each of these is long enough to become a run on closing, and too small to be merged.
    try (Store store = open(directory, clock)) {
      store.put(Key.of("medium"), MEDIUM);
      store.delete(Key.of("layers", "deleted"));
      store.put(Key.of("layers", "replaced"), Value.parse("{\"new\": 2}"));
      store.remove(Key.of("list"), Value.of(3));
    }
    try (Store store = open(directory, clock)) {
      for (int i = 0; i < 20; i++) {
        store.increment(Key.of("layers", "count"), 1);
      }
    }
    try (Store store = open(directory, clock)) {
      writeTail(store, clock);
      // Closing would turn the tail into a run.
      zip(directory, Path.of(args[1]));
    }
  }

  static Store open(Path directory, FakeClock clock) {
    return new BackedStore(
        Embedded.open(
            LocalDisk.at(directory), Settings.DEFAULTS.withClock(clock), OpenMode.SHORT_LIVED));
  }

  private static void writeData(Store store) {
    store.put(Key.of("types", "run"), Value.parse(EVERY_TYPE));
    store.put(Key.of("large"), LARGE);
    store.put(Key.of("list"), Value.parse("[1, 2, 3, 4, 5, 6, 7]"));
    store.put(
        Key.of("layers"), Value.parse("{\"deleted\": 1, \"kept\": 1, \"replaced\": {\"old\": 1}}"));
    store.put(Key.of("implicit", "only"), Value.of(1));
    store.put(Key.of("lives", "ttl"), Value.of(1), Lifetime.ttl(HOUR));
    store.put(Key.of("lives", "idle"), Value.of(2), Lifetime.idle(HOUR));
    store.put(Key.of("lives", "ended"), Value.of(3), Lifetime.ttl(Duration.ofMinutes(39)));
    store.put(Key.of("lives", "shortened"), Value.of(4));
    store.policy(Key.of("fading"), FADING);
    store.put(Key.of("fading", "memory"), Value.of("m".repeat(100)));
    store.policy(Key.of("capped"), CAPPED);
    store.put(Key.of("capped", "evicted"), Value.of(1), Lifetime.ttl(HOUR));
    store.put(Key.of("capped", "second"), Value.of(2));
  }

  private static void writeOwnRecords(Store store) {
    backendOf(store).execute(new TokenCommands.Create(TOKEN, ACCESS));
    store.subscribe(TOPIC, SUBSCRIBER);
    store.publish(TOPIC, Value.of("in a run"));
    store.once(Key.of("steps", "once"), () -> Value.of("done"));
    store.every(Key.of("steps", "every"), HOUR, () -> {});
    store.cached(Key.of("steps", "cached"), HOUR, () -> Value.of("cached"));
    StepRequest lock = new StepRequest(Key.of("steps", "lock"), Verb.LOCK, 0, "", false, 1, null);
    Holder holder = new Holder("holder", "the sample", HOUR.toMillis(), "elsewhere", "", false);
    backendOf(store).execute(new LeaseCommands.Begin(lock, holder, List.of()));
    backendOf(store).execute(NUMBERED);
    backendOf(store).execute(KEYED);
    Lifetime idle = Lifetime.idle(HOUR);
    backendOf(store).execute(new Entities.Add(PLACE, List.of(), Value.of("leaf"), null, idle));
    backendOf(store)
        .execute(new Entities.Add(PLACE, List.of(OTHER_PLACE), Value.of("spade"), null, idle));
  }

  private static void writeTail(Store store, FakeClock clock) {
    clock.advance(AGE);
    store.transaction(
        tx -> {
          tx.put(Key.of("types", "log"), Value.parse(EVERY_TYPE));
          tx.delete(Key.of("layers", "kept"));
          tx.append(Key.of("list"), Value.of(8), Value.of(9));
          tx.prepend(Key.of("list"), Value.of(-1), Value.of(0));
        });
    store.shift(Key.of("list"));
    store.pop(Key.of("list"));
    store.remove(Key.of("list"), Value.of(5));
    store.expire(Key.of("lives", "shortened"), Lifetime.ttl(HOUR));
    store.fetch(Key.of("lives", "idle"));
    store.put(Key.of("capped", "third"), Value.of(3));
    store.publish(TOPIC, Value.of("in the log"));
  }

  private static Command<?> increment(String name) {
    return new Writes.Increment(Key.of("retried", name), Value.of(1), null);
  }

  private static void zip(Path directory, Path zip) throws IOException {
    try (Stream<Path> files = Files.list(directory);
        ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(zip))) {
      for (Path file : files.sorted().toList()) {
        out.putNextEntry(new ZipEntry(file.getFileName().toString()));
        Files.copy(file, out);
      }
    }
  }
}
