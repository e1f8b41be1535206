package dev.loam.internal.machine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Policy;
import dev.loam.Value;
import dev.loam.internal.commands.humus.Entities;
import dev.loam.internal.commands.humus.EntityPath;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.commands.retry.SequencedWrite;
import dev.loam.internal.commands.retry.WriteOutcome;
import dev.loam.internal.commands.retry.WriteSeries;
import dev.loam.internal.commands.topics.TopicCommands;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.commands.tree.Lists;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.memory.MemoryBudget;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Encoder;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A small write takes little heap, however much stored data it reaches, or else it is refused. */
class WriteMemoryTest {
  /** This gives a write a limit of about 1 MiB. */
  private static final long ROOM_BYTES = 400 << 10;

  private static final long NOW = 1_000;
  private static final int MANY = 8_000;
  private static final Value ONE = Value.of(1);
  private static final Value LARGE = Value.of("x".repeat(2 << 20));
  private static final Key TEXT = Key.of("text");
  private static final Key ITEMS = Key.of("items");
  private static final Key WIDE = Key.of("wide");
  private static final Key TOPIC = Key.of("topic");
  private static final String URL = "http://127.0.0.1/never-called";
  private static final EntityPath PLACE = EntityPath.of(Key.of("humus"), List.of("p"));
  private static final Tree START = fill();

  private final Encoder log = new Encoder();
  private final Machine machine = new Machine(START, log);

  private static Value object(int count, IntFunction<String> name) {
    return Value.object(
        IntStream.range(0, count).boxed().collect(Collectors.toMap(name::apply, i -> ONE)));
  }

  private static Command<?> query(String... words) {
    return Query.parse(List.of(words));
  }

  private static Tree fill() {
    Machine machine = new Machine(Tree.empty(), new Encoder());
    Value deep = Value.list(Collections.nCopies(200, ONE));
    for (int i = 0; i < 20; i++) {
      deep = Value.object(Map.of("n".repeat(1000), deep));
    }
    Stream.<Command<?>>of(
            new Writes.Put(TEXT, LARGE, null),
            new Writes.Put(Key.of("object", "member"), LARGE, null),
            new Writes.Put(ITEMS, Value.list(LARGE, Value.list(LARGE), ONE, LARGE), null),
            new Writes.Put(
                Key.of("tiny"), Value.list(Value.list(Collections.nCopies(20_000, ONE))), null),
            new Writes.Put(Key.of("deep"), Value.list(deep, Value.of("y".repeat(30_000))), null),
            new Lifetimes.SetPolicy(
                WIDE, Policy.of(Lifetime.ttl(Duration.ofHours(1))).withJitter(0.5)),
            new Writes.Put(WIDE, object(MANY, Integer::toString), null),
            new Writes.Put(PLACE.key(), object(MANY, i -> ":" + (1_000_000_000 + i)), null),
            new TopicCommands.Subscribe(TOPIC, URL, "label"))
        .forEach(command -> machine.run(command, NOW));
    for (int i = 0; i < MANY / 2; i++) {
      machine.run(new TopicCommands.Publish(TOPIC, ONE), NOW);
    }
    return machine.tree().frozen();
  }

  static Stream<Named<Command<?>>> writesThatNeedNotLoad() {
    return Stream.of(
        Named.of("revising an object", Query.revise(Key.of("object"), ONE, 2)),
        Named.of("revising a list", Query.revise(ITEMS, Value.list(ONE), 3)),
        Named.of("revising a string", Query.revise(TEXT, Value.of("y"), 1)),
        Named.of("removing an item", new Lists.Remove(ITEMS, ONE)),
        Named.of("removing a word", query("items", "-", "1")),
        Named.of("passing an indented item", query("deep", "-", "y".repeat(30_000))));
  }

  @ParameterizedTest
  @MethodSource
  void writesThatNeedNotLoad(Command<?> write) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    for (RulesVersion rules : RulesVersion.values()) {
      // The first run loads the classes.
      new Machine(START, new Encoder(), rules).run(write, NOW);
      Machine measured = new Machine(START, new Encoder(), rules);
      long before = threads.getCurrentThreadAllocatedBytes();

      measured.run(new Composites.Bounded<>(ROOM_BYTES, write), NOW);

      assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(1 << 20);
      assertThat(measured.tree().revision()).isEqualTo(START.revision() + 1);
    }
  }

  static Stream<Named<Command<?>>> writesPastTheBudget() {
    return Stream.of(
        Named.of("popping an object", query("-r", "object", "--pop")),
        Named.of("taking a large item", new Lists.Take(ITEMS, Editor.End.FRONT)),
        Named.of("taking many small values", new Lists.Take(Key.of("tiny"), Editor.End.FRONT)),
        Named.of("appending to a string", query("text", "+", "y")),
        Named.of("revising a wide object", Query.revise(WIDE, object(1, Integer::toString), 7)),
        Named.of("writing through many references", query("!wide", "=", "y")),
        Named.of("lowering a capacity", new Lifetimes.SetPolicy(WIDE, Policy.NONE.withCapacity(1))),
        Named.of("clearing a path", new Entities.Clear(PLACE)),
        Named.of("discarding a backlog", new TopicCommands.Unsubscribe(TOPIC, URL)));
  }

  @ParameterizedTest
  @MethodSource
  void writesPastTheBudget(Command<?> write) {
    Command<?> bounded = new Composites.Bounded<>(ROOM_BYTES, write);

    assertThatThrownBy(() -> machine.run(bounded, NOW))
        .hasMessageContaining("of a server's memory");

    assertThat(log.size()).isZero();
    assertThat(machine.tree().weight()).isEqualTo(START.weight());
    Machine ofFirstRelease = new Machine(START, log, RulesVersion.V1);
    ofFirstRelease.run(new Composites.Bounded<>(2 << 20, write), NOW);
    assertThat(ofFirstRelease.tree().revision()).isGreaterThan(START.revision());
  }

  @Test
  void aRefusedStepLeavesTheOthersAndTheReceiptInPlace() {
    Command<?> put = new Writes.Put(Key.of("a"), ONE, null);
    Command<?> series = new WriteSeries(List.of(put, query("text", "+", "y"), put));
    Command<Value> sent =
        new Composites.Bounded<>(ROOM_BYTES, new SequencedWrite(7, 1, 1, 0, series));

    Value outcome = machine.run(sent, NOW);

    Value steps = WriteOutcome.open(outcome);
    assertThatThrownBy(() -> WriteOutcome.open(WriteSeries.outcome(steps, 1)))
        .hasMessageContaining("of a server's memory");
    assertThat(WriteOutcome.open(WriteSeries.outcome(steps, 2)))
        .isEqualTo(Value.of(START.revision() + 2));
    assertThat(machine.run(sent, NOW)).isEqualTo(outcome);
  }

  @Test
  void aReplyThatDoesNotFitTheHeapAgainIsUnknownAndNotRefused() {
    Command<Value> take = new SequencedWrite(7, 1, 1, 0, new Lists.Take(ITEMS, Editor.End.FRONT));
    machine.run(take, NOW);

    Value again = machine.run(new Composites.Bounded<>(ROOM_BYTES, take), NOW);

    assertThatThrownBy(() -> WriteOutcome.open(again))
        .isInstanceOfSatisfying(
            LoamException.class,
            e -> assertThat(e.kind()).isEqualTo(LoamException.Kind.OUTCOME_UNKNOWN));
  }

  @Test
  void anEntryOfTheFirstReleaseIsRefusedWhereAndAsItWas() {
    Command<?> batch =
        Composites.Batch.of(new Writes.Put(Key.of("a"), ONE, null), new Reads.Get(TEXT));
    Machine ofFirstRelease = new Machine(START, log, RulesVersion.V1);
    assertThatThrownBy(() -> ofFirstRelease.run(new Composites.Bounded<>(3 << 20, batch), NOW))
        .hasMessage(
            "the data is past the limit of what the server's heap allows at once; export it, or"
                + " read or write it in parts");
    ofFirstRelease.run(new Composites.Bounded<>(4 << 20, batch), NOW);
    assertThat(ofFirstRelease.tree().revision()).isEqualTo(START.revision() + 1);
  }

  @Test
  void aMetersRefusalChangesNothingAndLeavesNoReceipt() {
    MemoryMeter full =
        bytes -> {
          throw MemoryBudget.exhausted();
        };
    SequencedWrite take = new SequencedWrite(7, 1, 1, 0, new Lists.Take(ITEMS, Editor.End.FRONT));
    assertThatThrownBy(
            () -> machine.run(new Composites.Bounded<>(Limits.REPLY_MEMORY_BYTES, take, full), NOW))
        .hasMessageContaining("try again");
    assertThat(log.size()).isZero();
    assertThat(LARGE.equals(WriteOutcome.open(machine.run(take, NOW)))).isTrue();
  }
}
