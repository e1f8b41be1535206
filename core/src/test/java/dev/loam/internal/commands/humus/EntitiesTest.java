package dev.loam.internal.commands.humus;

import static dev.loam.EncodedResults.encoded;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Policy;
import dev.loam.Value;
import dev.loam.internal.commands.Commands;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Machine;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Humus's rules on the bare state machine, with each command by way of its encoding. */
class EntitiesTest {
  private static final Key ROOT = Key.of("humus");
  private static final Lifetime MINUTE = idle(60);

  private final Machine machine = new Machine(Tree.empty(), new Encoder());
  private long nowMillis = 1_000_000;

  @Test
  void pathsMatchByWholeSegmentsAndTheOldestComesFirst() {
    add("path/z", 1);
    add("pathology", 2);
    add("path", 3);
    add("path/a/b", 4);
    add("path/:0000000001", 5);
    assertThat(list("path")).isEqualTo("[1,3,4,5]");
    assertThat(list("")).isEqualTo("[1,2,3,4,5]");
    assertThat(list("path/:0000000001")).isEqualTo("[5]");
    assertThat(list("none")).isEqualTo("[]");
  }

  @Test
  void onlyAReadAtItsOwnPathRenewsAnEntityUnlessToldOtherwise() {
    add("a", 1);
    add("a/b", 2);
    add("c/d", 3);
    pass(59);
    assertThat(list("a")).isEqualTo("[1,2]");
    run(new Entities.Gather(place("c"), Entities.Renewing.ALL_BENEATH));
    pass(1);
    assertThat(list("")).isEqualTo("[1,3]");
  }

  @Test
  void theNearestPolicyGivesTheLifetimeAndNoPathGetsOne() {
    setPolicy("", Policy.of(idle(10)));
    setPolicy("a", Policy.of(idle(20)));
    setPolicy("a/b", Policy.NONE.withCapacity(9));
    add("x/y", 1);
    add("a/b/c/d", 2);
    run(new Entities.Add(place("a/b/c/d"), List.of(), Value.of(3), idle(300), MINUTE));
    pass(10);
    assertThat(list("")).isEqualTo("[2,3]");
    pass(10);
    assertThat(list("")).isEqualTo("[3]");
  }

  @Test
  void aCapacityCountsEntitiesAndEvictsThoseClosestToTheirEnd() {
    setPolicy("a", Policy.of(MINUTE).withCapacity(2));
    for (int i = 1; i <= 4; i++) {
      add("a/deep/" + i, i);
      pass(1);
    }
    assertThat(list("a")).isEqualTo("[3,4]");
  }

  @Test
  void jitterSpreadsEntitiesButNotThePlacesOfOne() {
    setPolicy("a", Policy.NONE.withJitter(0.5));
    IntStream.range(0, 40).forEach(i -> add("a/x", i, "b"));
    pass(29);
    assertThat(peek("a").asList()).hasSize(40);
    pass(31);
    assertThat(peek("a").asList()).hasSizeBetween(5, 35).isEqualTo(peek("b").asList());
    pass(30);
    assertThat(run(new Reads.Get(ROOT))).isNull();
  }

  @Test
  void aFadingEntityIsBlurredWhereverItIsReadButStoredExactly() {
    setPolicy("a", Policy.NONE.withFading());
    Value text = Value.of("abcdefghijklmnopqrstuvwxyz");
    run(new Entities.Add(place("a/b"), List.of(), text, null, MINUTE));
    run(new Entities.Add(place("a/b"), List.of(place("c")), text, null, MINUTE));
    assertThat(peek("a").asList()).containsExactly(text, text);
    pass(55);
    assertThat(peek("a").asList()).hasSize(2).doesNotContain(text);
    assertThat(peek("c").asList()).hasSize(1).doesNotContain(text);
    list("a/b");
    assertThat(peek("a").asList()).containsExactly(text, text);
  }

  @Test
  void clearingAPathLeavesOtherDataThere() {
    add("a", 1);
    run(new Writes.Put(ROOT.child("a").child("note"), Value.of("mine"), null));
    assertThat(list("a")).isEqualTo("[1]");
    run(new Entities.Clear(place("a")));
    assertThat(run(new Reads.Get(ROOT)).toJson()).isEqualTo("{\"a\":{\"note\":\"mine\"}}");
  }

  @Test
  void aListingWalksNothingOutsideItsPath() {
    IntStream.range(0, 5_000).forEach(i -> add("many/" + i, i));
    add("many/7/one", -1);
    Command<Entities.Gathered> few =
        new Entities.Gather(place("many/7"), Entities.Renewing.OWN_PATH);
    Command<?> all = new Entities.Gather(place("many"), Entities.Renewing.OWN_PATH);
    assertThat(Value.list(new Composites.Brief<>(few).run(reading()).values()).toJson())
        .isEqualTo("[7,-1]");
    assertThatThrownBy(() -> new Composites.Brief<>(all).run(reading())).hasMessage("TIME");
  }

  /** An entity as a list would hold it. */
  private static final class Model {
    long id;
    int value;
    List<String> paths;
    long endMillis;
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5})
  void itAgreesWithAListAndLeavesNothingBehind(long seed) {
    Random random = new Random(seed);
    List<String> paths = List.of("", "a", "a/b", "a/b/c", "ab", "d");
    List<Model> live = new ArrayList<>();
    for (int step = 0; step < 600; step++) {
      nowMillis += random.nextInt(6_000);
      live.removeIf(each -> each.endMillis <= nowMillis);
      String path = paths.get(random.nextInt(paths.size()));
      String other = paths.get(random.nextInt(paths.size()));
      Model some = live.isEmpty() ? null : live.get(random.nextInt(live.size()));
      int action = random.nextInt(20);
      if (action < 8 || some == null) {
        Model added = new Model();
        added.paths = List.of(path, action < 4 ? path : other);
        added.value = step;
        added.id = add(path, step, added.paths.get(1));
        added.endMillis = nowMillis + MINUTE.millis();
        live.add(added);
      } else if (action < 15) {
        List<Value> expected =
            live.stream().filter(e -> isBeneath(e, path)).map(e -> Value.of(e.value)).toList();
        assertThat(list(path)).isEqualTo(Value.list(expected).toJson());
        live.stream().filter(e -> e.paths.contains(path)).forEach(this::renew);
      } else if (action < 19) {
        changeOne(live, some, path, action - 15, step);
      } else {
        run(new Entities.Clear(place(path)));
        live.removeIf(each -> isBeneath(each, path));
      }
    }
    pass(60);
    while (run(new Lifetimes.SweepExpired()) == null) {
      assertThat(run(new Reads.Get(ROOT))).isNull();
    }
    assertThat(Context.reading(machine.tree(), 0).inspect(ROOT)).isNull();
  }

  private void changeOne(List<Model> live, Model some, String path, int action, int next) {
    boolean isThere = some.paths.contains(path);
    if (action == 0) {
      assertThat(run(new Entities.Remove(place(path), some.id))).isEqualTo(Value.of(isThere));
      live.removeIf(each -> isThere && each.id == some.id);
    } else if (action == 1) {
      assertThat(run(new Entities.Fetch(place(path), some.id)))
          .isEqualTo(isThere ? Value.of(some.value) : null);
    } else {
      assertThat(run(new Entities.Replace(place(path), some.id, Value.of(next), null)))
          .isEqualTo(Value.of(isThere));
      some.value = isThere ? next : some.value;
    }
    if (isThere) {
      renew(some);
    }
  }

  private void renew(Model entity) {
    entity.endMillis = nowMillis + MINUTE.millis();
  }

  private static boolean isBeneath(Model entity, String path) {
    return entity.paths.stream().anyMatch(at -> place(at).key().startsWith(place(path).key()));
  }

  private long add(String path, int value, String... also) {
    List<EntityPath> others = Arrays.stream(also).map(EntitiesTest::place).toList();
    return run(new Entities.Add(place(path), others, Value.of(value), null, MINUTE)).asLong();
  }

  /** Lists a path, and stores the renewals. */
  private String list(String path) {
    return run(new Entities.Gather(place(path), Entities.Renewing.OWN_PATH))
        .fetch("values")
        .toJson();
  }

  /** Lists a path as a read sees it, and stores nothing. */
  private Value peek(String path) {
    return Value.list(
        new Entities.Gather(place(path), Entities.Renewing.OWN_PATH).run(reading()).values());
  }

  private void setPolicy(String path, Policy policy) {
    run(new Lifetimes.SetPolicy(place(path).key(), policy));
  }

  private void pass(long seconds) {
    nowMillis += 1_000 * seconds;
  }

  private Context reading() {
    return Context.reading(machine.tree(), nowMillis);
  }

  private Value run(Command<?> command) {
    return machine.run(encoded(Commands.decode(Decoder.of(Commands.encode(command)))), nowMillis);
  }

  private static EntityPath place(String path) {
    return EntityPath.of(ROOT, path.isEmpty() ? List.of() : List.of(path.split("/", -1)));
  }

  private static Lifetime idle(long seconds) {
    return Lifetime.idle(Duration.ofSeconds(seconds));
  }
}
