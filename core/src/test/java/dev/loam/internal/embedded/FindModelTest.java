package dev.loam.internal.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.FakeClock;
import dev.loam.Find;
import dev.loam.FindResult;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Policy;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.Where;
import dev.loam.internal.backend.Session;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.engine.LocalBackend;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.machine.Command;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Under random writes, expiry, moves, reverts and crashes, a find with indexes equals one without,
 * and both equal {@link ModelFind}. Each write is made in two subtrees, of which one has indexes.
 */
class FindModelTest {
  private static final String INDEXED = "indexed";
  private static final String PLAIN = "plain";
  private static final String LONG = "x".repeat(130);
  private static final List<String> FIELDS =
      List.of("a", "a", "b", "b", "tags", "tags.0", "tags.-1", "o.a", ".", ":name");
  private static final List<Value> SCALARS =
      Value.parse(
              """
              [8, "8", 8.0, 0.8e1, 9, 10, "10", -1, -1.5, "-1.50", -10, 0, -0.0, 0.05, 1e200, -1e200,
               1e-200, "007", "", "a", "ab", "a\\u0000", "a\\u0001", "!a", "é", "😀", true, null,
               "%sa", "%sb", "%s", %s1, %s2, -%s1, -%s2, {"$bytes": "AAE="}]
              """
                  .replaceFirst("%sa", LONG + "a")
                  .replaceFirst("%sb", LONG + "b")
                  .replaceFirst("%s", "x".repeat(126))
                  .replace("%s", "7".repeat(130)))
          .asList();

  private final FakeClock clock = new FakeClock();
  private Random random;
  private SimulatedMachine machine;
  private OpenMode mode;
  private LocalBackend backend;
  private Store store;

  /** The revisions at which both subtrees were the same. */
  private final List<Long> revisions = new ArrayList<>();

  private int indexedFinds;
  private int duplicates;

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6})
  void findsAgree(long seed) {
    run(seed);
    assertThat(indexedFinds).isGreaterThan(50);
  }

  @Test
  @Tag("long")
  void findsAgreeForManySeeds() {
    LongStream.range(100, 400).forEach(this::run);
    assertThat(duplicates).isPositive();
  }

  private void run(long seed) {
    random = new Random(seed);
    revisions.clear();
    machine = new SimulatedMachine(seed);
    mode =
        new OpenMode(false, 1 << 20, 4 << random.nextInt(5))
            .withPartBytes(1024 << random.nextInt(6));
    open();
    for (int step = 0; step < 300; step++) {
      try {
        takeStep(step);
      } catch (AssertionError | RuntimeException failure) {
        throw new AssertionError("seed " + seed + ", step " + step, failure);
      }
    }
    store.close();
  }

  private void open() {
    backend = Embedded.open(machine.process(), Settings.DEFAULTS.withClock(clock), mode);
    store = new BackedStore(backend);
  }

  private void takeStep(int step) {
    switch (step == 0 ? 0 : random.nextInt(40)) {
      case 0, 1 -> setIndexes();
      case 2, 3, 4 -> clock.advance(Duration.ofSeconds(random.nextInt(40)));
      case 5 -> backend.runMaintenance();
      case 6 -> crash();
      case 7 -> assertThat(store.check()).startsWith("ok");
      case 8, 9 -> revert();
      default -> write(randomWrite());
    }
    revisions.add(backend.execute(new Reads.Revision()));
    ModelFind model = modelOf(store.get(Key.of(PLAIN, "c")).orElse(null));
    assertThat(store.get(Key.of(INDEXED))).isEqualTo(store.get(Key.of(PLAIN)));
    assertThat(breaksUnique(model, store.policy(Key.of(INDEXED, "c")))).isFalse();
    for (int i = 0; i < 3 && model != null; i++) {
      compare(randomFind(model), model);
    }
  }

  private static ModelFind modelOf(Value value) {
    return value != null && value.type().isScalar()
        ? null
        : new ModelFind(value == null ? Value.list() : value);
  }

  private static boolean breaksUnique(ModelFind model, Policy policy) {
    return model != null && policy.unique().stream().anyMatch(model::hasDuplicates);
  }

  private void compare(Function<String, Find> find, ModelFind model) {
    List<String> expected = model.names(find.apply(PLAIN));
    for (String subtree : List.of(INDEXED, PLAIN)) {
      Find asked = find.apply(subtree);
      String plan = store.explain(asked);
      indexedFinds += plan.startsWith("index") ? 1 : 0;
      FindResult found = store.find(asked);
      assertThat(found.names()).as("%s by %s", asked.tests(), plan).isEqualTo(expected);
      found
          .members()
          .forEach(match -> assertThat(match.value()).isEqualTo(model.value(match.name())));
      assertThat(store.count(asked)).isEqualTo(expected.size());
      assertThat(inPages(asked.limit(2))).isEqualTo(model.names(asked.limit(Find.ALL)));
    }
  }

  private List<String> inPages(Find find) {
    FindResult page = store.find(find);
    List<String> names = new ArrayList<>(page.names());
    while (page.next().isPresent()) {
      page = store.find(find.cursor(page.next().get()));
      names.addAll(page.names());
    }
    return names;
  }

  private Function<String, Find> randomFind(ModelFind model) {
    long seed = random.nextLong();
    return subtree -> {
      Random draws = new Random(seed);
      Find find = Find.in(Key.of(subtree, "c"));
      for (int left = draws.nextInt(3); left > 0; left--) {
        Where.Relation relation =
            draws.nextBoolean()
                ? Where.Relation.EQUAL
                : pick(draws, List.of(Where.Relation.values()));
        String operand =
            relation == Where.Relation.MATCHES
                ? pick(draws, List.of("a*", "?", "*0*", "x*b"))
                : ModelFind.printed(scalar(draws));
        find = find.where(new Where(pick(draws, FIELDS), relation, operand));
      }
      find = draws.nextInt(3) > 0 ? find.sort(pick(draws, FIELDS)) : find;
      find = draws.nextBoolean() ? find.reverse() : find;
      find = draws.nextInt(8) == 0 ? find.prefix("1") : find;
      find = draws.nextBoolean() ? find.limit(draws.nextInt(5)) : find;
      List<String> names = model.allNames();
      find = !names.isEmpty() && draws.nextInt(4) == 0 ? find.after(pick(draws, names)) : find;
      return !names.isEmpty() && draws.nextInt(4) == 0 ? find.before(pick(draws, names)) : find;
    };
  }

  /** The past is found in alike too, though it has no indexes. */
  private void revert() {
    String when =
        pick(random, revisions.subList(Math.max(0, revisions.size() - 20), revisions.size()))
            .toString();
    String words = "-r % " + pick(random, List.of("", "c ", "c 1 ")) + "--revert " + when;
    String find = "--at " + when + " % c --find --sort a --reverse";
    if (store.query("--at", when, "--json", PLAIN, "c").matches("(?s)[\\[{].*")) {
      assertThat(backend.execute(query(find, INDEXED, Map.of())))
          .isEqualTo(backend.execute(query(find, PLAIN, Map.of())));
    }
    if (!isDuplicate(query(words, INDEXED, Map.of()))) {
      assertThat(isDuplicate(query(words, PLAIN, Map.of()))).isFalse();
    }
  }

  private static Command<Value> query(String line, String subtree, Map<String, String> values) {
    return Query.parse(
        Stream.of(line.replace("%", subtree).split(" ", -1))
            .map(word -> values.getOrDefault(word, word))
            .toList());
  }

  private void setIndexes() {
    Policy policy = Policy.NONE.without(Policy.Group.UNIQUE);
    for (int i = 0; i < 5; i++) {
      policy = policy.withIndex(randomFields());
    }
    if (random.nextInt(3) == 0) {
      String[] fields = randomFields();
      policy = List.of(fields).contains(":name") ? policy : policy.withUnique(fields);
    }
    boolean isRefused =
        isDuplicate(Query.parse(List.of(INDEXED, "c", "--policy", policy.toValue().toJson())));
    assertThat(isRefused)
        .isEqualTo(breaksUnique(modelOf(store.get(Key.of(PLAIN, "c")).orElse(null)), policy));
  }

  private String[] randomFields() {
    return random
        .ints(1 + random.nextInt(2), 0, FIELDS.size())
        .mapToObj(FIELDS::get)
        .distinct()
        .toArray(String[]::new);
  }

  private boolean isDuplicate(Command<?> write) {
    try {
      backend.execute(write);
      return false;
    } catch (LoamException refusal) {
      return switch (refusal.kind()) {
        case DUPLICATE -> true;
        case WRONG_TYPE, INVALID, MISSING -> false;
        default -> throw refusal;
      };
    }
  }

  /** A write is refused as a duplicate only if it would have made one without the index. */
  private void write(Function<String, Command<?>> write) {
    if (!isDuplicate(write.apply(INDEXED))) {
      assertThat(isDuplicate(write.apply(PLAIN))).isFalse();
      return;
    }
    duplicates++;
    try (Session trial = backend.begin(Session.Mode.SHARED)) {
      trial.execute(write.apply(PLAIN));
      Value after = trial.execute(new Reads.Get(Key.of(PLAIN, "c"))).orElseThrow();
      assertThat(breaksUnique(modelOf(after), store.policy(Key.of(INDEXED, "c")))).isTrue();
    }
  }

  /** Writes to both subtrees in single commits, and compacts, until the machine fails. */
  private void crash() {
    machine.plan(
        random.nextBoolean() ? SimulatedMachine.Fault.POWER_CUT : SimulatedMachine.Fault.KILL,
        random.nextInt(60));
    try {
      for (int i = 0; i < 10; i++) {
        Function<String, Command<?>> write = randomWrite();
        isDuplicate(Composites.Batch.of(write.apply(INDEXED), write.apply(PLAIN)));
      }
      store.compact();
    } catch (LoamException failed) {
      assertThat(failed.kind())
          .isIn(LoamException.Kind.UNAVAILABLE, LoamException.Kind.OUTCOME_UNKNOWN);
    }
    revisions.clear(); // Compaction forgets the history.
    machine.heal();
    machine.cutPower();
    open();
    assertThat(store.check()).startsWith("ok");
  }

  /** Returns the words of a write, in which % stands for the subtree. */
  private Function<String, Command<?>> randomWrite() {
    String member = "% c " + random.nextInt(14);
    String field = member + " " + pick(random, List.of("a", "b", "tags", "o a", "tags 0"));
    String elsewhere = pick(random, List.of("% d", "% c " + random.nextInt(14), "% d 1"));
    String ttl = random.nextInt(4) == 0 ? "--ttl " + (1 + random.nextInt(60)) + "s " : "";
    String line =
        switch (random.nextInt(30)) {
          case 0, 1, 2, 3 -> ttl + field + " --set SCALAR";
          case 4, 5 -> member + " tags --append SCALAR";
          case 6 -> member + " tags " + pick(random, List.of("--pop", "--shift", "--trim 1"));
          case 7 -> pick(random, List.of(member, field)) + " --del";
          case 8 -> pick(random, List.of(member, field, member, "% c")) + " --expire 30s";
          case 9, 10 -> member + pick(random, List.of(" --move ", " --copy ")) + elsewhere;
          case 11 -> elsewhere + " --move " + member;
          case 12 ->
              pick(
                  random,
                  List.of("% c --move % d", "% d --move % c", "% d --copy % c", "% c --copy % d"));
          case 13 ->
              pick(
                  random,
                  List.of(
                      "% c --set OBJECT",
                      "% c --set OBJECT", "% c --set LIST", "% d --set OBJECT"));
          case 14 -> "% c --find --where a<9 --sort b --limit 2 --delete";
          case 15, 16 ->
              "% c " + pick(random, List.of("--append MEMBER", "--append MEMBER", "--shift"));
          default -> ttl + member + " --set MEMBER";
        };
    Map<String, Value> members = new HashMap<>();
    random.ints(8, 0, 14).forEach(name -> members.put(Integer.toString(name), randomMember()));
    Map<String, String> values =
        Map.of(
            "SCALAR", scalar(random).toJson(),
            "MEMBER", randomMember().toJson(),
            "OBJECT", Value.object(members).toJson(),
            "LIST", Value.list(List.copyOf(members.values())).toJson());
    return subtree -> query("-r " + line, subtree, values);
  }

  private Value randomMember() {
    Map<String, Value> fields = new HashMap<>();
    fields.put("a", scalar(random));
    fields.put(
        "b", random.nextInt(4) == 0 ? Value.list(scalar(random), scalar(random)) : scalar(random));
    fields.put("tags", Value.list(scalar(random), Value.list(), scalar(random)));
    fields.put("o", Value.object(Map.of("a", scalar(random))));
    fields.put("padding", Value.of("p".repeat(random.nextInt(10) == 0 ? 5000 : 1)));
    fields.keySet().removeIf(name -> random.nextInt(5) == 0);
    return random.nextInt(10) == 0 ? scalar(random) : Value.object(fields);
  }

  /** Half of the time it is one of a few, so that members often have the same. */
  private static Value scalar(Random draws) {
    return pick(draws, draws.nextBoolean() ? SCALARS : SCALARS.subList(0, 5));
  }

  private static <T> T pick(Random draws, List<T> choices) {
    return choices.get(draws.nextInt(choices.size()));
  }
}
