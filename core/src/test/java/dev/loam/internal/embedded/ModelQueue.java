package dev.loam.internal.embedded;

import static dev.loam.internal.client.BackedStore.backendOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Stat;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.commands.steps.Decision;
import dev.loam.internal.commands.steps.Holder;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.steps.RunEnding;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.machine.Command;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/**
 * A queue whose items are claimed, returned and given up on, while its own lifetime and its
 * parent's change. Wherever an item has moved, it must last as long as the list and no longer.
 */
final class ModelQueue {
  static final Key PARENT = Key.of("jobs");
  private static final Key LIST = PARENT.child("queue");
  private static final StepRequest CLAIM = new StepRequest(LIST, Verb.CLAIM, 0, "", false, 2, null);
  private static final List<RunEnding> ENDINGS = List.of(RunEnding.values());
  private static final long LEASE_MILLIS = 86_400_000;

  /** The items of the present list that no run has finished. */
  private final Set<Value> open = new HashSet<>();

  /** The claimed items, by their holders' ids. Some may be of a list that has ended. */
  private final Map<String, Value> held = new TreeMap<>();

  private long endMillis = Long.MAX_VALUE;

  ModelQueue copy() {
    ModelQueue copy = new ModelQueue();
    copy.open.addAll(open);
    copy.held.putAll(held);
    copy.endMillis = endMillis;
    return copy;
  }

  /** Returns the items that have ended with their list by this time. */
  List<Value> advanceTo(long nowMillis) {
    List<Value> ended = nowMillis >= endMillis ? List.copyOf(open) : List.of();
    ended.forEach(open::remove);
    return ended;
  }

  void operate(Store store, Random random, Value newItem, Lifetime lifetime) {
    switch (random.nextInt(8)) {
      case 0, 1 -> {
        store.append(LIST, lifetime, newItem);
        open.add(newItem);
      }
      case 2 -> store.expire(random.nextBoolean() ? LIST : PARENT, lifetime);
      case 3, 4, 5 -> claim(store, "holder-" + random.nextInt(Integer.MAX_VALUE));
      default -> finish(store, ENDINGS.get(random.nextInt(ENDINGS.size())));
    }
    endMillis =
        store.stat(LIST).flatMap(Stat::expires).map(Instant::toEpochMilli).orElse(Long.MAX_VALUE);
  }

  private void claim(Store store, String id) {
    Holder holder = new Holder(id, id, LEASE_MILLIS, "", "", false);
    Command<Decision> begin = new LeaseCommands.Begin(CLAIM, holder, List.of());
    Decision decision = backendOf(store).execute(begin);
    if (decision.outcome() == Decision.Outcome.RUN) {
      assertThat(decision.value()).isIn(open).isNotIn(held.values());
      held.put(id, decision.value());
    }
  }

  private void finish(Store store, RunEnding ending) {
    for (String id : held.keySet().stream().limit(1).toList()) {
      backendOf(store).execute(new LeaseCommands.Finish(LIST, id, ending, null, null));
      Value item = held.remove(id);
      if (ending == RunEnding.DONE) {
        open.remove(item);
      }
    }
  }

  /** Checks that no item was lost early, and returns the tree without the queue's keys. */
  Value checkAndRemoveFrom(Value tree) {
    Map<String, Value> members = new HashMap<>(tree.asMap());
    Value parent = members.remove(PARENT.name(0));
    List<Value> found = new ArrayList<>(held.values());
    if (parent != null) {
      parent.asMap().values().stream()
          .filter(member -> member.type() == Value.Type.LIST)
          .forEach(list -> found.addAll(list.asList()));
    }
    assertThat(found).containsAll(open);
    return Value.object(members);
  }
}
