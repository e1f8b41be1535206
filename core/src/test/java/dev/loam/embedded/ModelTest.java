package dev.loam.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.FakeClock;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Settings;
import dev.loam.Stat;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.client.BackedStore;
import dev.loam.local.LocalBackend;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Several processes write, read, renew, sweep, compact and restart at random, while a fake clock
 * runs. Each must always see just what a plain model holds: nothing expired, nothing lost early.
 */
class ModelTest {
  private final FakeClock clock = new FakeClock();
  private final ModelTree model = new ModelTree();
  private final LocalBackend[] backends = new LocalBackend[3];
  private final Store[] stores = new Store[3];
  private SimulatedMachine machine;
  private Random random;
  private int width;

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("seeds", 12));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyProcessSeesWhatTheModelHolds(long seed) throws IOException {
    random = new Random(seed);
    width = seed % 3 == 0 ? 90 : 3;
    machine = new SimulatedMachine(seed);
    Directory.create(machine.process(), null);
    model.advanceTo(clock.millis());
    for (int i = 0; i < stores.length; i++) {
      open(i);
    }
    for (int step = 0; step < 1500; step++) {
      int process = random.nextInt(stores.length);
      if (random.nextInt(6) == 0) {
        passTime(process);
      } else {
        operate(stores[process], key());
      }
      if (step % 5 == 0) {
        ByteArrayOutputStream exported = new ByteArrayOutputStream();
        stores[random.nextInt(stores.length)].export(Key.root(), exported);
        assertThat(exported.toString(UTF_8))
            .as("step %d", step)
            .isEqualTo(model.peek(Key.root()).orElseThrow().toJson());
      }
    }
    assertThat(backends[0].check()).startsWith("ok");
  }

  private void open(int process) {
    Engine.Stay stay = new Engine.Stay(false, 1 << 20, 5 + random.nextInt(width * 3));
    backends[process] =
        Embedded.open(
            machine.process(),
            Settings.DEFAULTS.withClock(clock).withEraseWithin(Duration.ofSeconds(20)),
            stay);
    stores[process] = new BackedStore(backends[process]);
  }

  private void storeRenewals() {
    for (LocalBackend backend : backends) {
      backend.storeRenewals();
    }
  }

  private void passTime(int process) {
    storeRenewals();
    clock.advance(Duration.ofMillis(random.nextInt(700)));
    model.advanceTo(clock.millis());
    switch (random.nextInt(24)) {
      case 0, 1, 2 -> backends[process].doChores();
      case 3, 4 -> {
        stores[process].close();
        open(process);
      }
      case 5 -> backends[process].compact();
      case 6 -> {
        machine.cutPower();

        for (int i = 0; i < stores.length; i++) {
          open(i);
        }
      }
      case 7 -> assertThat(backends[process].check()).startsWith("ok");
      default -> {}
    }
  }

  private void operate(Store store, Key key) {
    Optional<Value> held = model.peek(key);
    if (held.isPresent() && held.get().type() == Value.Type.LIST && random.nextInt(12) > 0) {
      editList(store, key, held.get().asList());
      return;
    }
    switch (random.nextInt(12)) {
      case 0, 1, 2, 3, 4 -> put(store, key, value(2), lifetime());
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
    if (model.put(key, value, lifetime)) {
      store.put(key, value, lifetime);
    } else {
      assertThatThrownBy(() -> store.put(key, value, lifetime))
          .hasMessageContaining("cannot write beneath");
    }
  }

  private void editList(Store store, Key key, List<Value> items) {
    Value item = Value.of(random.nextInt(4));
    switch (items.isEmpty() ? 0 : random.nextInt(5)) {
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
      case 0 -> Value.of("text " + random.nextInt());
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

  private Lifetime lifetime() {
    Duration duration = Duration.ofMillis(1 + random.nextInt(1000 * width));
    return switch (random.nextInt(3)) {
      case 0 -> Lifetime.ttl(duration);
      case 1 -> Lifetime.idle(duration);
      default -> Lifetime.sticky();
    };
  }
}
