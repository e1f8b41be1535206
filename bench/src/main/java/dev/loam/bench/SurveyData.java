package dev.loam.bench;

import dev.loam.Key;
import dev.loam.Store;
import dev.loam.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The tree of the {@link Survey}, and the queries on it that several interfaces take. */
final class SurveyData {
  /** Something that runs a query's words. */
  interface Queries {
    void run(List<String> words) throws Exception;
  }

  /** The wide object. It is the subtree that Speedy's listener sees. */
  static final String WIDE = "kv";

  static final List<String> DEEP = Collections.nCopies(50, "deep");
  static final String LARGE = "x".repeat(1_000_000);
  static final Value IMPORTED =
      Value.object(
          IntStream.range(0, 10_000)
              .boxed()
              .collect(Collectors.toMap(Dataset::leaf, i -> Value.of(Dataset.text(i)))));

  private SurveyData() {}

  static void fill(Store store, int keys) {
    Dataset.writeAll(
        keys, i -> store.putAsync(Key.of(WIDE, Dataset.leaf(i)), Value.of(Dataset.text(i))));
    Dataset.writeAll(keys / 10, i -> store.appendAsync(Key.of("list"), Value.of("item " + i)));
    Dataset.writeAll(
        1000, i -> store.putAsync(Key.of("some", Dataset.leaf(i)), Value.of(Dataset.text(i))));
    store.put(Key.of(DEEP), Value.of("bottom"));
    store.put(Key.of("large"), Value.of(LARGE));
    store.putReference(Key.of("pointer"), Key.of(WIDE, Dataset.leaf(7)));
    store.put(Key.of("watched"), Value.of(0));
    store.put(Key.of("session"), Value.of(0));
  }

  static String anyName(SplittableRandom random, int keys) {
    return Dataset.leaf(random.nextInt(keys));
  }

  static String skewedName(SplittableRandom random, int keys) {
    return Dataset.leaf((int) (keys * Math.pow(random.nextDouble(), 8)));
  }

  static String newName(SplittableRandom random) {
    return Long.toHexString(random.nextLong());
  }

  /** Times the queries that Apocrypha's listener knows too. */
  static void timeBasicQueries(Queries door, int keys, SurveyTimer timer) throws Exception {
    List<String> setDeep = new ArrayList<>(DEEP);
    setDeep.addAll(List.of("=", "bottom"));
    List<String> append = List.of("list", "+", "x");
    timer.time(SurveyRow.GET, random -> door.run(List.of("-s", WIDE, anyName(random, keys))));
    timer.time(SurveyRow.SET, random -> door.run(List.of(WIDE, anyName(random, keys), "=", "x")));
    timer.time(
        SurveyRow.SKEWED,
        random -> {
          String name = skewedName(random, keys);
          door.run(
              random.nextInt(10) == 0 ? List.of(WIDE, name, "=", "x") : List.of("-s", WIDE, name));
        });
    timer.time(SurveyRow.GET_DEEP, random -> door.run(DEEP));
    timer.time(SurveyRow.SET_DEEP, random -> door.run(setDeep));
    timer.time(SurveyRow.APPEND, random -> door.run(append));
    timer.time(
        SurveyRow.POP,
        random -> door.run(random.nextBoolean() ? List.of("list", "--pop") : append));
    timer.time(SurveyRow.REFERENCE, random -> door.run(List.of("pointer")));
    timer.time(SurveyRow.KEYS, random -> door.run(List.of("some", "--keys")));
    timer.time(SurveyRow.SEARCH, random -> door.run(List.of("some", "@", "absent")));
    timer.time(SurveyRow.PRINT, random -> door.run(List.of("some")));
    timer.time(SurveyRow.GET_LARGE, random -> door.run(List.of("large")));
    timer.time(SurveyRow.SET_LARGE, random -> door.run(List.of("large", "=", LARGE)));
  }

  static void timeQueries(Queries door, int keys, SurveyTimer timer) throws Exception {
    timeBasicQueries(door, keys, timer);
    timer.time(
        SurveyRow.SET_TTL,
        random -> door.run(List.of("--ttl", "1s", "brief", newName(random), "=", "x")));
    timer.time(SurveyRow.EXPIRE, random -> door.run(List.of("session", "--expire", "1h")));
  }
}
