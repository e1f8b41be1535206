package dev.loam.samples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Durations;
import dev.loam.FakeClock;
import dev.loam.Key;
import dev.loam.Settings;
import dev.loam.Stat;
import dev.loam.Store;
import dev.loam.Value;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/**
 * A copy of a directory that a release left when it was killed, and of what that release answered
 * just before. The README beside the archives says what is in them.
 */
public final class Sample {
  /** The top-level name beneath which tests write. No sample holds it. */
  public static final Key NEW = Key.of("new");

  private final Path directory;
  private final FakeClock clock = new FakeClock();
  private final Value notes;

  /** Unpacks an archive into an empty directory, and sets the clock to the time of the kill. */
  public Sample(String archive, Path directory) throws IOException {
    this.directory = directory;
    try (ZipInputStream zip = new ZipInputStream(Sample.class.getResourceAsStream(archive))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        if (entry.isDirectory()) {
          Files.createDirectories(directory.resolve(entry.getName()));
        } else {
          Files.copy(zip, directory.resolve(entry.getName()));
        }
      }
    }
    notes = recorded("notes.json").get(0);
    clock.advance(Duration.between(clock.instant(), time(note("time"))));
  }

  public Path store() {
    return directory.resolve("store");
  }

  /** Returns settings that put erasure off, since it would rewrite the files as they are opened. */
  public Settings settings() {
    return settings(clock);
  }

  static Settings settings(InstantSource clock) {
    return Settings.DEFAULTS.withClock(clock).withEraseWithin(Duration.ofDays(1000));
  }

  FakeClock clock() {
    return clock;
  }

  public Value note(String name) {
    return notes.fetch(name);
  }

  /** Returns the lines of one of the recorded files. */
  List<Value> recorded(String file) throws IOException {
    return Files.readAllLines(directory.resolve(file)).stream().map(Value::parse).toList();
  }

  /** Compares every value and the metadata of every node, apart from what a test has added. */
  public void assertSameTree(Store store) throws IOException {
    ByteArrayOutputStream export = new ByteArrayOutputStream();
    store.export(Key.root(), export);
    Value tree = Value.parse(export.toString(UTF_8));
    boolean hasNew = store.contains(NEW);
    assertSameValue(Key.root(), tree, recorded("tree.json").get(0));
    List<Value> nodes = recorded("nodes.jsonl");
    store.read(
        snapshot -> {
          // The root comes first, and each write changes it.
          for (Value node : nodes.subList(hasNew ? 1 : 0, nodes.size())) {
            assertSameStat(key(node), snapshot.stat(key(node)).orElseThrow(), node.fetch("stat"));
          }
        });
  }

  /** Descends, so that a failure names the key that differs. */
  private static void assertSameValue(Key key, Value actual, Value expected) {
    if (actual.type() != Value.Type.OBJECT || expected.type() != Value.Type.OBJECT) {
      assertThat(actual).as("%s", key).isEqualTo(expected);
      return;
    }
    Map<String, Value> members = expected.asMap();
    assertThat(actual.asMap().keySet().stream().filter(name -> !key.child(name).equals(NEW)))
        .as("the members of %s", key)
        .containsExactlyElementsOf(members.keySet());
    members.forEach((name, member) -> assertSameValue(key.child(name), actual.fetch(name), member));
  }

  private static void assertSameStat(Key key, Stat actual, Value expected) {
    Value duration = expected.fetch("duration");
    assertThat(
            List.of(
                actual.type().label(),
                actual.size(),
                actual.version(),
                actual.revision(),
                actual.modified(),
                actual.lifetime().label(),
                actual.lifetime().duration(),
                actual.expires()))
        .as("the type, size, version, revision, time, lifetime and end of %s", key)
        .isEqualTo(
            List.of(
                expected.fetch("type").asString(),
                expected.fetch("size").asLong(),
                expected.fetch("version").asLong(),
                expected.fetch("revision").asLong(),
                time(expected.fetch("modified")),
                expected.fetch("lifetime").asString(),
                duration.equals(Value.NULL) ? Duration.ZERO : Durations.parse(duration.asString()),
                expires(expected)));
  }

  /** Returns the key that a recorded line is about. */
  static Key key(Value line) {
    return Key.of(line.fetch("key").asList().stream().map(Value::asString).toList());
  }

  static Optional<Instant> expires(Value stat) {
    return stat.get("expires").filter(end -> !end.equals(Value.NULL)).map(Sample::time);
  }

  private static Instant time(Value text) {
    return Instant.parse(text.asString());
  }
}
