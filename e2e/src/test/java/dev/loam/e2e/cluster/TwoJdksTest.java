package dev.loam.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Policy;
import dev.loam.Value;
import dev.loam.e2e.Extras;
import dev.loam.e2e.Running;
import dev.loam.e2e.Sandbox;
import dev.loam.fuzz.EveryCommand;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.commands.retry.SequencedWrite;
import dev.loam.internal.commands.scalaris.RequestLists;
import dev.loam.internal.commands.scalaris.ScalarisRequest;
import dev.loam.internal.commands.topics.TopicCommands;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Command;
import dev.loam.internal.value.codec.Encoder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * One stream of commands has the same outcomes and commits, to the byte, on the oldest JDK and the
 * newest. The two also take their checkpoints at different times, as nodes do.
 */
class TwoJdksTest {
  private static final List<String> URL_PARTS =
      List.of(
          "1",
          ".",
          "1.2.3.",
          "00000000000",
          "99999999999",
          "256",
          "a",
          "-",
          "_",
          ":",
          "[::1",
          "]",
          "%25",
          "@",
          "/",
          "?",
          "\u212a",
          "\u180e",
          "\ud83e\udee8",
          " ");

  @RegisterExtension final Sandbox box = new Sandbox();

  private final Random random = new Random(1);
  private final List<Command<?>> commands = new ArrayList<>();

  @Test
  void oneStreamOfCommandsHasTheSameEffectsOnBoth() throws IOException {
    Path oldest = Extras.jdk(17);
    Path newest = Extras.jdk(25);
    addEveryCharacter();
    addFractions();
    addUrls();
    addEveryCommandAmongLifetimes();
    Encoder stream = new Encoder();
    long timeMillis = 1_700_000_000_000L;
    for (Command<?> command : commands) {
      timeMillis += random.nextInt(2000) - 200;
      command.encode(stream.number(timeMillis));
    }
    Files.write(box.directory().resolve("commands"), stream.toByteArray());

    Running onOldest = run(oldest, 101);
    List<String> actual = run(newest, 1009).await().ok().lines().toList();
    List<String> expected = onOldest.await().ok().lines().toList();

    assertThat(expected).hasSameSizeAs(commands).hasSameSizeAs(actual);
    assertThat(expected)
        .filteredOn(line -> line.startsWith("done"))
        .hasSizeGreaterThan(commands.size() / 2);
    for (int i = 0; i < commands.size(); i++) {
      assertThat(actual.get(i))
          .as("command %d, %s", i, commands.get(i).getClass())
          .isEqualTo(expected.get(i));
    }
  }

  private Running run(Path jdk, int commandsPerCheckpoint) {
    return box.start(
        List.of(
            jdk.resolve("bin/java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            CommandRunner.class.getName(),
            "commands",
            "checkpoints-" + commandsPerCheckpoint,
            "" + commandsPerCheckpoint));
  }

  private void addEveryCharacter() {
    for (int plane = 0; plane <= 16; plane++) {
      int[] characters =
          IntStream.range(plane << 16, (plane + 1) << 16)
              .filter(c -> c < Character.MIN_SURROGATE || c > Character.MAX_SURROGATE)
              .toArray();
      Value item = Value.list(Value.of(new String(characters, 0, characters.length)));
      commands.add(new Writes.Put(Key.of("l"), Value.list(item), null));
      commands.add(Query.parse(List.of("l", "--pop")));
    }
    commands.add(Query.parse(List.of("l", "--set", "[[\"\ud83e\udee8\"],\"x\"]")));
    commands.add(Query.parse(List.of("l", "-", "['\ud83e\udee8']")));
  }

  /** JDK 17 prints many powers of two with a digit too many. */
  private void addFractions() {
    for (int exponent = 0; exponent < 100; exponent++) {
      double fraction = Math.scalb(1.0, -exponent);
      commands.add(new Lifetimes.SetPolicy(Key.of("p"), Policy.NONE.withJitter(fraction)));
      ScalarisRequest add =
          new ScalarisRequest(
              ScalarisRequest.Kind.ADD_ON_NR, "n" + exponent, Value.of(fraction), Value.NULL);
      commands.add(new RequestLists.Each(Key.of("sums"), List.of(add, add)));
    }
  }

  private void addUrls() {
    for (int i = 0; i < 2000; i++) {
      StringBuilder url = new StringBuilder("http://");
      for (int parts = 1 + random.nextInt(5); parts > 0; parts--) {
        url.append(pick(URL_PARTS));
      }
      commands.add(new TopicCommands.Subscribe(Key.of("topic" + i), url.toString(), "label"));
    }
  }

  private void addEveryCommandAmongLifetimes() {
    for (int i = 1; i <= 6000; i++) {
      String name = "k" + random.nextInt(4);
      Key member = Key.of(name, "m" + random.nextInt(3), "m" + random.nextInt(30));
      Duration span = Duration.ofSeconds(1 + random.nextInt(300));
      Lifetime lifetime = random.nextBoolean() ? Lifetime.ttl(span) : Lifetime.idle(span);
      Policy policy = Policy.of(lifetime).withJitter(0.5).withCapacity(random.nextInt(20));
      Command<?> command =
          switch (random.nextInt(12)) {
            case 0, 1, 2 -> new Writes.Put(member, Value.of(i), lifetime);
            case 3 -> new Lifetimes.SetPolicy(member.parent(), policy);
            case 4 -> new Lifetimes.SweepExpired();
            case 5, 6 -> pick(EveryCommand.reads(name));
            default -> pick(EveryCommand.writes(name));
          };
      commands.add(random.nextInt(4) == 0 ? new SequencedWrite(7, i, i, 0, command) : command);
    }
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
