package dev.loam.bench;

import dev.loam.Key;
import dev.loam.Policy;
import dev.loam.Store;
import dev.loam.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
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

  /** A cron line that is not due during a survey. */
  static final String LEAP_DAY = "0 0 29 2 *";

  static final List<String> DEEP = Collections.nCopies(50, "deep");
  static final String LARGE = "x".repeat(1_000_000);
  static final Value IMPORTED =
      Value.object(
          IntStream.range(0, 10_000)
              .boxed()
              .collect(Collectors.toMap(Dataset::leaf, i -> Value.of(Dataset.text(i)))));

  private SurveyData() {}

  /** Fills a new store, so that the first hundred revisions or so are those of the key "past". */
  static void fill(Store store, int keys) {
    for (int i = 0; i < 100; i++) {
      store.put(Key.of("past"), Value.of(i));
    }
    store.policy(Key.of("records"), Policy.NONE.withIndex("size"));
    Dataset.writeAll(keys / 10, i -> store.putAsync(Key.of("records", Dataset.leaf(i)), record(i)));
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

  private static Value record(int number) {
    Value size = Value.of(Integer.reverse(number) >>> 1);
    return Value.object(Map.of("size", size, "text", Value.of(Dataset.text(number))));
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
    timer.time(SurveyRow.ITEM, random -> door.run(List.of("list", "" + random.nextInt(keys / 20))));
    timeFinds(door, keys, timer);
    timePast(door, timer);
    timer.time(
        SurveyRow.MOVE,
        random -> {
          door.run(List.of("list", "--move", "moved"));
          door.run(List.of("moved", "--move", "list"));
        });
    timer.time(SurveyRow.COPY, random -> door.run(List.of("-r", "some", "--copy", "copy")));
  }

  private static void timeFinds(Queries door, int keys, SurveyTimer timer) throws Exception {
    List<String> scan = List.of("some", "--find", "--where", ".=absent");
    List<String> last = List.of(WIDE, "--find", "--prefix", "k", "--reverse", "--limit", "10");
    List<String> top = List.of("records", "--find", "--sort", "size", "--reverse", "--limit", "10");
    timer.time(SurveyRow.FIND_SCAN, random -> door.run(scan));
    timer.time(SurveyRow.FIND_LAST, random -> door.run(last));
    timer.time(SurveyRow.FIND_TOP, random -> door.run(top));
    timer.time(
        SurveyRow.SET_INDEXED,
        random -> {
          String size = "" + random.nextInt(Integer.MAX_VALUE);
          door.run(List.of("records", anyName(random, keys / 10), "size", "--set", size));
        });
  }

  private static void timePast(Queries door, SurveyTimer timer) throws Exception {
    timer.time(SurveyRow.HISTORY, random -> door.run(List.of(WIDE, "--history", "--limit", "10")));
    timer.time(SurveyRow.AT, random -> door.run(List.of("--at", "50", "past")));
    timer.time(
        SurveyRow.UNDO,
        random -> {
          door.run(List.of("-r", WIDE, "--del"));
          door.run(List.of(WIDE, "--undo"));
        });
  }
}
