package dev.loam.internal.embedded;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.FakeClock;
import dev.loam.IfExists;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.LogCapture;
import dev.loam.Operations;
import dev.loam.Policy;
import dev.loam.Settings;
import dev.loam.Stat;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.engine.LocalBackend;
import dev.loam.internal.engine.OpenMode;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Several processes write, read, move, copy, transact, claim, sweep, compact, restart and restore a
 * backup at random, while a fake clock runs and jumps both ways. Each must always see just what a
 * plain model holds. Three properties stand beside that: nothing that was given a lifetime outlives
 * it, in the tree or in the files; a copy built from watch events equals the store; and a read of
 * any kept revision gives what the model held then, less what has expired.
 */
class ModelTest {
  /** Every text that is written is a tag of this form, and is written only once. */
  private static final Pattern TAG = Pattern.compile("tag [0-9]+;");

  private static final Key BOUNDED = Key.of("bounded");
  private static final int CAPACITY = 4;

  private record Backup(
      SimulatedMachine machine, ModelTree model, ModelQueue queue, Set<String> endedTags) {}

  private final FakeClock clock = new FakeClock();
  private final LocalBackend[] backends = new LocalBackend[3];
  private final Store[] stores = new Store[3];
  private final List<WatchedCopy> copies =
      List.of(
          new WatchedCopy(Key.root()),
          new WatchedCopy(Key.of("t0", "0")),
          new WatchedCopy(Key.of("t1", "0", "0")),
          new WatchedCopy(Key.of("t1", "0", "-2")));
  private ModelTree model = new ModelTree();
  private ModelQueue queue = new ModelQueue();
  private Set<String> endedTags = new HashSet<>();
  private final ModelPast past = new ModelPast();

  /** The tags that have been moved. Their old key's history has them as they were then. */
  private final Set<String> movedTags = new HashSet<>();

  private SimulatedMachine machine;
  private Backup backup;
  private Random random;
  private int width;
  private int tagCount;

  /** The tags that have been copied, and so may end in one place and live on in another. */
  private final Set<String> copiedTags = new HashSet<>();

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("seeds", 12));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyProcessSeesWhatTheModelHolds(long seed) throws IOException {
    random = new Random(seed);
    width = seed % 3 == 0 ? 90 : 3;
    machine = new SimulatedMachine(seed);
    StoreDirectory.create(machine.process(), null);
    model.advanceTo(clock.millis());
    openAll();
    stores[0].policy(BOUNDED, Policy.NONE.withCapacity(CAPACITY));
    for (int step = 0; step < 1500; step++) {
      int process = random.nextInt(stores.length);
      if (random.nextInt(6) == 0) {
        passTime(process);
      } else {
        operate(stores[process], key());
      }
      noteEnded(model.takeEnded());
      copies.forEach(copy -> copy.catchUp(this::sweep));
      past.note(backends[process].execute(new Reads.Revision()), model);
      if (step % 5 == 0) {
        checkTree(step);
        checkPast(step);
      }
      if (step % 25 == 0) {
        checkCopies(step);
      }
    }
    assertThat(backends[0].check()).startsWith("ok");
    // A copy that was always read afresh would prove nothing.
    assertThat(copies.get(0).appliedCount).isGreaterThan(5 * copies.get(0).gapCount + 100);
    assertThat(endedTags).isNotEmpty();
    assertThat(past.checkedCount).isGreaterThan(300);
  }

  private static Set<String> tagsIn(String text) {
    return TAG.matcher(text).results().map(MatchResult::group).collect(Collectors.toSet());
  }

  private void checkTree(int step) {
    Value tree = WatchedCopy.export(backends[random.nextInt(stores.length)], Key.root());
    String json = tree.toJson();
    assertThat(tagsIn(json)).as("step %d", step).noneMatch(endedTags::contains);
    assertThat(queue.checkAndRemoveFrom(tree))
        .as("step %d", step)
        .isEqualTo(model.peek(Key.root()).orElseThrow());
  }

  private void checkPast(int step) {
    Random choices = new Random(step);
    List<String> names = List.of("t0", "t1", "u0", "u1", "bounded");
    Value tree = past.check(stores[choices.nextInt(stores.length)], choices, names);
    for (String name : names) {
      assertThat(tagsIn(tree.get(name).orElse(Value.NULL).toJson()))
          .as("step %d", step)
          .noneMatch(tag -> endedTags.contains(tag) && !movedTags.contains(tag));
    }
  }

  private void checkFiles() {
    machine
        .files()
        .forEach(
            (name, bytes) ->
                assertThat(tagsIn(new String(bytes, ISO_8859_1)))
                    .as(name)
                    .noneMatch(endedTags::contains));
  }

  private void checkCopies(int step) {
    sweep();
    for (WatchedCopy copy : copies) {
      copy.catchUp(this::sweep);
      assertThat(copy.value())
          .as("step %d", step)
          .isEqualTo(WatchedCopy.export(backends[0], copy.key));
    }
  }

  private void sweep() {
    storeRenewals();
    while (backends[0].runMaintenance()) {
      // Each round sweeps a little.
    }
  }

  /** Ends the threads of the stores. Those of a machine that has lost power complain of it. */
  @AfterEach
  void closeAll() {
    try (LogCapture ignored = new LogCapture()) {
      for (Store store : stores) {
        store.close();
      }
    }
  }

  private void openAll() {
    for (int i = 0; i < stores.length; i++) {
      open(i);
    }
  }

  private void open(int process) {
    OpenMode mode =
        new OpenMode(false, 1 << 20, 5 + random.nextInt(width * 3)).withPartBytes(width * 200L);
    backends[process] =
        Embedded.open(
            machine.process(),
            Settings.DEFAULTS.withClock(clock).withEraseWithin(Duration.ofSeconds(20)),
            mode);
    stores[process] = new BackedStore(backends[process]);
    if (process == stores.length - 1) {
      copies.forEach(copy -> copy.resume(backends[process]));
    }
  }

  private void storeRenewals() {
    for (LocalBackend backend : backends) {
      backend.storeRenewals();
    }
  }

  private void passTime(int process) {
    storeRenewals();
    advanceClock(random.nextInt(700));
    switch (random.nextInt(30)) {
      case 0, 1, 2 -> backends[process].runMaintenance();
      case 3, 4 -> {
        stores[process].close();
        open(process);
      }
      case 5 -> {
        backends[process].compact();
        past.clear();
        checkFiles();
      }
      case 6 -> {
        machine.cutPower();
        closeAll();
        openAll();
      }
      case 8 -> {
        // What has expired stays gone once it is swept, whatever the clock does.
        sweep();
        advanceClock(-random.nextInt(2000 * width));
      }
      case 9 -> advanceClock(random.nextInt(2000 * width));
      case 10, 11 -> backUpOrRestore(process);
      case 7 -> assertThat(backends[process].check()).startsWith("ok");
      default -> {}
    }
  }

  private void advanceClock(long millis) {
    clock.advance(Duration.ofMillis(millis));
    model.advanceTo(clock.millis());
    noteEnded(model.takeEnded());
    noteEnded(queue.advanceTo(clock.millis()));
  }

  private void noteEnded(List<Value> values) {
    values.forEach(value -> endedTags.addAll(tagsIn(value.toJson())));
    endedTags.removeAll(copiedTags);
  }

  private void backUpOrRestore(int process) {
    if (backup == null) {
      SimulatedMachine elsewhere = new SimulatedMachine(random.nextLong());
      Embedded.copy(backends[process]::backup, elsewhere.process());
      backup = new Backup(elsewhere, model.copy(), queue.copy(), new HashSet<>(endedTags));
      return;
    }
    closeAll();
    machine = backup.machine();
    model = backup.model();
    endedTags = backup.endedTags();
    queue = backup.queue();
    past.clear();
    backup = null;
    advanceClock(0);
    open(0);
    // The watchers come back before the first write, or after many that could hide the rollback.
    for (int i = random.nextBoolean() ? 0 : 100; i > 0; i--) {
      put(stores[0], Key.of("filler"), Value.of(i), null);
    }
    open(1);
    open(2);
  }

  private void operate(Store store, Key key) {
    if (model.enteredList(key) != null) {
      editInList(store, model.enteredList(key), key);
      return;
    }
    Optional<Value> held = model.peek(key);
    if (held.isPresent() && held.get().type() == Value.Type.LIST && random.nextInt(12) > 0) {
      editList(store, key, held.get().asList());
      return;
    }
    switch (random.nextInt(26)) {
      case 22, 23, 24, 25 -> relocate(store, key, key());
      case 0, 1, 2, 3, 4 -> put(store, key, value(2), lifetimeOrNone());
      case 10 -> putIfRevision(store, key);
      case 11, 12 -> transact(store, key);
      case 13 -> setPolicy(store, key.parent().isRoot() ? key : key.parent());
      case 15, 16, 17, 18 -> queue.operate(store, random, tag(), lifetime());
      case 14 -> putBeneathCapacity(store);
      case 5 -> assertThat(store.delete(key)).isEqualTo(model.delete(key));
      case 6 -> {
        Lifetime lifetime = lifetime();
        assertThat(store.expire(key, lifetime)).isEqualTo(model.expire(key, lifetime));
      }
      case 7 ->
          assertThat(store.<Optional<Value>, RuntimeException>read(tx -> tx.get(key)))
              .isEqualTo(model.get(key));
      case 8 -> {
        storeRenewals();
        assertThat(store.stat(key).flatMap(Stat::expires))
            .isEqualTo(held.flatMap(any -> model.expires(key)));
      }
      case 9 -> {
        assertThat(store.contains(key)).isEqualTo(held.isPresent());
        if (held.isPresent() && held.get().type() == Value.Type.OBJECT) {
          assertThat(store.keys(key)).containsExactlyElementsOf(held.get().asMap().keySet());
        }
      }
      default -> assertThat(store.get(key)).isEqualTo(model.get(key));
    }
  }

  private void put(Store store, Key key, Value value, Lifetime lifetime) {
    if (model.liesBeneathAScalarOrList(key)) {
      assertThatThrownBy(() -> putInto(store, key, value, lifetime))
          .hasMessageContaining("cannot write beneath");
    } else {
      putInto(store, key, value, lifetime);
      model.put(key, value, lifetime);
    }
  }

  private static long putInto(Operations target, Key key, Value value, Lifetime lifetime) {
    return lifetime == null ? target.put(key, value) : target.put(key, value, lifetime);
  }

  private void putIfRevision(Store store, Key key) {
    storeRenewals();
    Optional<Stat> stat = store.stat(key);
    if (stat.isPresent()) {
      Value value = value(2);
      assertThat(store.putIfRevision(key, stat.get().revision() + 1, value)).isFalse();
      assertThat(store.putIfRevision(key, stat.get().revision(), value)).isTrue();
      model.putBack(key, value, null);
    }
  }

  /** Reads a key and writes it back, then writes another key, and commits both or neither. */
  private void transact(Store store, Key key) {
    Key other = Key.of("u" + random.nextInt(2), name(2));
    Value value = value(2);
    Value otherValue = value(1);
    Lifetime lifetime = random.nextInt(4) == 0 ? lifetime() : null;
    Lifetime otherLifetime = lifetimeOrNone();
    boolean commits = random.nextInt(5) > 0;
    if (model.liesBeneathAScalarOrList(key)) {
      return;
    }
    storeRenewals();
    store.update(
        tx -> {
          assertThat(tx.get(key)).isEqualTo(model.get(key));
          putInto(tx, key, value, lifetime);
          putInto(tx, other, otherValue, otherLifetime);
          if (!commits) {
            tx.abort();
          }
        });
    if (commits) {
      model.putBack(key, value, lifetime);
      model.put(other, otherValue, otherLifetime);
    }
  }

  private void setPolicy(Store store, Key key) {
    Lifetime ofMembers = random.nextBoolean() ? Lifetime.sticky() : lifetime();
    store.policy(key, Policy.of(ofMembers));
    model.setPolicy(key, ofMembers);
  }

  /** Which of two nodes with one deadline is evicted is open, so the model accepts either. */
  private void putBeneathCapacity(Store store) {
    Key key = BOUNDED.child(name(3)).child(name(4));
    put(store, key, tag(), Lifetime.ttl(Duration.ofMillis(1 + random.nextInt(20_000))));
    Map<Key, Long> deadlines = model.deadlinesBeneath(BOUNDED);
    if (deadlines.size() > CAPACITY) {
      Key evicted =
          deadlines.keySet().stream().filter(each -> !store.contains(each)).findAny().orElseThrow();
      assertThat(deadlines.get(evicted)).isEqualTo(Collections.min(deadlines.values()));
      model.evict(evicted);
    }
  }

  private void editList(Store store, Key key, List<Value> items) {
    Value item = Value.of(random.nextInt(4));
    int size = items.size();
    switch (items.isEmpty() ? 0 : random.nextInt(12)) {
      case 5, 6, 7, 8, 9 -> {
        Key inside = key.child(Integer.toString(random.nextInt(2 * size + 2) - size - 1));
        editInList(store, key, random.nextInt(3) == 0 ? inside.child(name(2)) : inside);
      }
      case 10 -> {
        int kept = size - random.nextInt(Math.min(size, 3) + 1);
        assertThat(store.trim(key, kept)).isEqualTo(size - kept);
        model.editList(key, list -> list.subList(0, size - kept).clear());
      }
      case 11 -> {
        int from = random.nextInt(size);
        assertThat(store.slice(key, from - size, size)).isEqualTo(items.subList(from, size));
        model.get(key);
      }
      case 0 -> {
        store.append(key, item, item);
        model.editList(key, list -> list.addAll(List.of(item, item)));
      }
      case 1 -> {
        store.prepend(key, item, Value.NULL);
        model.editList(key, list -> list.addAll(0, List.of(item, Value.NULL)));
      }
      case 2 ->
          model.editList(
              key, list -> assertThat(store.pop(key)).contains(list.remove(list.size() - 1)));
      case 3 -> model.editList(key, list -> assertThat(store.shift(key)).contains(list.remove(0)));
      default ->
          model.editList(
              key, list -> assertThat(store.remove(key, item)).isEqualTo(list.remove(item)));
    }
  }

  /** Reads, writes or deletes at a key that passes through a list. The values hold no tags. */
  private void editInList(Store store, Key listKey, Key key) {
    Value list = model.peek(listKey).orElseThrow();
    List<String> names = key.names().subList(listKey.size(), key.size());
    Value held = ModelItems.find(list, names);
    Value value = Value.parse(List.of("7", "[4,5]", "{\"0\":6}").get(random.nextInt(3)));
    int choice = random.nextInt(3);
    if (choice == 0) {
      assertThat(store.get(key)).isEqualTo(Optional.ofNullable(held));
      if (held != null) {
        model.get(listKey);
      }
    } else if (choice == 1) {
      assertThat(store.delete(key)).isEqualTo(held != null);
      if (held != null) {
        model.replaceList(listKey, ModelItems.edit(list, names, old -> null));
      }
    } else if (ModelItems.fits(list, names)) {
      store.put(key, value);
      model.replaceList(listKey, ModelItems.edit(list, names, old -> value));
    } else {
      assertThatThrownBy(() -> store.put(key, value))
          .hasMessageMatching(".*(cannot write beneath|is past the end).*");
    }
  }

  private void relocate(Store store, Key from, Key to) {
    if (model.enteredList(to) != null) {
      return;
    }
    storeRenewals();
    boolean isCopy = random.nextInt(3) == 0;
    IfExists ifExists = random.nextInt(4) == 0 ? IfExists.REFUSE : IfExists.REPLACE;
    Consumer<Operations> edit =
        target -> {
          long ignored = isCopy ? target.copy(from, to, ifExists) : target.move(from, to, ifExists);
        };
    if (model.find(from) == null
        || to.startsWith(from)
        || model.liesBeneathAScalarOrList(to)
        || (model.find(to) != null && ifExists == IfExists.REFUSE)) {
      assertThatThrownBy(() -> edit.accept(store)).isInstanceOf(LoamException.class);
      return;
    } else if (random.nextBoolean()) {
      edit.accept(store);
    } else {
      store.update(
          tx -> {
            edit.accept(tx);
          });
    }
    if (isCopy) {
      copiedTags.addAll(tagsIn(model.peek(from).orElseThrow().toJson()));
    }
    movedTags.addAll(tagsIn(model.peek(from).orElseThrow().toJson()));
    model.relocate(from, to, isCopy);
  }

  private Key key() {
    Key key = Key.of("t" + random.nextInt(2));
    for (int depth = random.nextInt(30 * width) == 0 ? 0 : 1 + random.nextInt(3);
        depth > 0;
        depth--) {
      key = key.child(name(key.size() == 1 ? width : 2));
    }
    return key;
  }

  /** Some names share their first eight bytes, which the pages in memory treat specially. */
  private String name(int choices) {
    int choice = random.nextInt(choices);
    return (choice % 2 == 0 ? "" : "a long prefix ") + choice;
  }

  private Value value(int depth) {
    return switch (random.nextInt(depth == 0 ? 2 : 5)) {
      case 0 -> tag();
      case 1 -> Value.list(Value.of(1), Value.of(2), Value.of(3));
      default -> {
        Map<String, Value> members = new HashMap<>();
        for (int i = random.nextInt(3); i > 0; i--) {
          members.put(name(2), value(depth - 1));
        }
        yield Value.object(members);
      }
    };
  }

  private Value tag() {
    return Value.of("tag " + tagCount++ + ";");
  }

  private Lifetime lifetimeOrNone() {
    return random.nextInt(3) == 0 ? null : lifetime();
  }

  private Lifetime lifetime() {
    Duration duration = Duration.ofMillis(1 + random.nextInt(1000 * width));
    return switch (random.nextInt(3)) {
      case 0 -> Lifetime.ttl(duration);
      case 1 -> Lifetime.idle(duration);
      default -> Lifetime.sticky();
    };
  }
}
