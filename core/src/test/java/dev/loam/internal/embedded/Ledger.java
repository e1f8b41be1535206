package dev.loam.internal.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.tree.Lists;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.ReadCommand;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.WriteCommand;
import dev.loam.internal.value.codec.Encoder;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Numbered writes, what their senders and readers have been told, and the check that a store
 * agrees. Each write adds its number to a list, rewrites a value, and tells which number was last
 * before it. Some only tell that, as their result or as a refusal, and change nothing.
 */
final class Ledger {
  /** Holds the last number. */
  static final Key LAST = Key.of("last");

  private static final Key NUMBERS = Key.of("numbers");
  private static final long NONE = -1;
  private static final int SLOTS = 5;

  /** For each write, who sent it. One sender's writes must keep their order. */
  private final Map<Long, Thread> senders = new HashMap<>();

  private final Set<Long> unanswered = new HashSet<>();
  private final Set<Long> acknowledged = new HashSet<>();
  private final Set<Long> refused = new HashSet<>();

  /** Numbers that anybody has been shown. */
  private final Set<Long> seen = new HashSet<>();

  private final Map<Long, Long> predecessors = new HashMap<>();

  /** Is called whenever a write is applied. */
  private final Runnable onApply;

  Ledger(Runnable onApply) {
    this.onApply = onApply;
  }

  final class Write implements WriteCommand<Long>, Returns.OfLong {
    private final long number = senders.size();

    Write() {
      senders.put(number, Thread.currentThread());
      unanswered.add(number);
    }

    private boolean changesNothing() {
      return number % 7 == 3;
    }

    @Override
    public Long run(Context context) {
      onApply.run();
      long last = new Reads.Get(LAST).run(context).map(Value::asLong).orElse(NONE);
      if (changesNothing() && number % 2 == 0) {
        throw new LoamException(LoamException.Kind.CONDITION_FAILED, "" + last);
      } else if (!changesNothing()) {
        new Lists.Push(NUMBERS, Editor.End.BACK, Value.list(Value.of(number)), null).run(context);
        new Writes.Put(slot(number), content(number), null).run(context);
        new Writes.Put(LAST, Value.of(number), null).run(context);
      }
      if (!changesNothing() && number % 50 == 0) {
        Lifetime brief = Lifetime.ttl(Duration.ofMinutes(1));
        new Writes.Put(Key.of("brief", "" + number), Value.of(number), brief).run(context);
      }
      return last;
    }

    @Override
    public boolean isBrief() {
      return true;
    }

    @Override
    public void encode(Encoder out) {}

    /** Notes the outcome, and returns the failure unless it is the write's own refusal. */
    LoamException answer(Long last, RuntimeException failure) {
      assertThat(unanswered.remove(number)).as("%s is answered once", number).isTrue();
      LoamException known = (LoamException) failure;
      if (known != null && known.kind() == LoamException.Kind.CONDITION_FAILED) {
        see(Long.parseLong(known.getMessage()));
        refused.add(number);
        return null;
      } else if (known == null) {
        see(last);
        if (!changesNothing()) {
          acknowledged.add(number);
          seeInOrder(last, number);
        }
      } else if (known.kind() != LoamException.Kind.OUTCOME_UNKNOWN) {
        refused.add(number);
      }
      return known;
    }
  }

  private static Key slot(long number) {
    return Key.of("slots", "" + number % SLOTS);
  }

  /** A few values are large enough to fill a segment, and fewer to fill a frame. */
  private static Value content(long number) {
    byte[] bytes = new byte[number % 1201 == 600 ? 1_100_000 : number % 97 == 5 ? 40_000 : 8];
    Arrays.fill(bytes, (byte) (number + 1));
    return Value.of(bytes);
  }

  void see(long number) {
    if (number != NONE) {
      seen.add(number);
    }
  }

  void seeInOrder(long first, long next) {
    see(next);
    assertThat(predecessors.computeIfAbsent(next, unused -> first)).isEqualTo(first);
  }

  /** Reads the whole ledger in one snapshot, and checks that no commit is there in part. */
  private record ReadAll() implements ReadCommand<Value>, Returns.OfValue {
    @Override
    public Value run(Context context) {
      Value numbers = new Reads.Get(NUMBERS).run(context).orElse(Value.list());
      Map<Key, Long> lastInSlot = new HashMap<>();
      long last = NONE;
      for (Value number : numbers.asList()) {
        last = number.asLong();
        lastInSlot.put(slot(last), last);
      }
      assertThat(new Reads.Get(LAST).run(context).map(Value::asLong).orElse(NONE)).isEqualTo(last);
      for (int i = 0; i < SLOTS; i++) {
        Value expected = lastInSlot.containsKey(slot(i)) ? content(lastInSlot.get(slot(i))) : null;
        Value stored = new Reads.Get(slot(i)).run(context).orElse(null);
        assertThat(Objects.equals(stored, expected)).as("%s is whole", slot(i)).isTrue();
      }
      return numbers;
    }

    @Override
    public void encode(Encoder out) {}
  }

  /** Reads a store that is in use. It must hold what was acknowledged before the read began. */
  List<Long> read(Backend store) {
    Set<Long> missing = new HashSet<>(acknowledged);
    List<Long> numbers = store.execute(new ReadAll()).asList().stream().map(Value::asLong).toList();
    long previous = NONE;
    for (long number : numbers) {
      missing.remove(number);
      seeInOrder(previous, number);
      previous = number;
    }
    assertThat(missing).as("acknowledged writes that are missing").isEmpty();
    return numbers;
  }

  /** Checks a store that nobody else has open, and returns its numbers. */
  List<Long> verify(Backend store) {
    assertThat(unanswered).as("writes without an answer").isEmpty();
    List<Long> numbers = read(store);
    assertThat(seen).as("what anybody has seen").hasSameSizeAs(numbers);
    assertThat(numbers).as("the stored writes").noneMatch(refused::contains);
    Map<Thread, Long> lastOfSender = new HashMap<>();
    for (long number : numbers) {
      Long earlier = lastOfSender.put(senders.get(number), number);
      assertThat(earlier == null || earlier < number).as("%s keeps its order", number).isTrue();
    }
    return numbers;
  }
}
