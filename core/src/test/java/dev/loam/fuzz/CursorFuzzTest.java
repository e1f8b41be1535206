package dev.loam.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.loam.Find;
import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.LoamException;
import dev.loam.Policy;
import dev.loam.Store;
import dev.loam.Value;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.MethodSource;

/** Any cursor is refused, or gives the end of the whole answer, with an index as without. */
class CursorFuzzTest {
  private static final Key PLAIN = Key.of("plain");
  private static final Key INDEXED = Key.of("indexed");
  private static final Key LIST = Key.of("list");
  private static Store store;

  @BeforeAll
  static void fill(@TempDir Path directory) {
    String wide = "x".repeat(200);
    Value members =
        Value.parse(
            """
            {"a": {"n": 1}, "b": {"n": "1"}, "c": {"n": -2.5}, "d": {"n": "%sa"}, "e": {"n": "%sb"},
             "f": {}, "g": {"n": [1]}, "h": {"n": 0}}
            """
                .formatted(wide, wide));
    store = Loam.open(directory);
    store.policy(INDEXED, Policy.NONE.withIndex("n"));
    store.put(PLAIN, members);
    store.put(INDEXED, members);
    store.put(LIST, Value.list(List.copyOf(members.asMap().values())));
  }

  @AfterAll
  static void close() {
    store.close();
  }

  private static List<Find> orders(Key key) {
    Find all = Find.in(key);
    return List.of(all, all.reverse(), all.sort("n"), all.sort("n").reverse());
  }

  static Stream<byte[]> cursors() {
    List<byte[]> cursors = new ArrayList<>();
    for (Find find : Stream.of(PLAIN, LIST).flatMap(key -> orders(key).stream()).toList()) {
      for (int limit = 1; limit < 8; limit += 2) {
        cursors.add(Base64.getUrlDecoder().decode(store.find(find.limit(limit)).next().get()));
      }
    }
    cursors.add(Base64.getDecoder().decode("HAU1fs3K/wgAgAAAAAAAAg=="));
    return cursors.stream();
  }

  @MethodSource
  @FuzzTest(maxDuration = "30s")
  void cursors(byte[] bytes) {
    String cursor = Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    for (int order = 0; order < orders(PLAIN).size(); order++) {
      rest(orders(LIST).get(order), cursor);
      assertThat(rest(orders(INDEXED).get(order), cursor))
          .isEqualTo(rest(orders(PLAIN).get(order), cursor));
    }
  }

  private static List<String> rest(Find find, String cursor) {
    List<String> rest;
    try {
      rest = store.find(find.cursor(cursor)).names();
    } catch (LoamException refusal) {
      assertThat(refusal.kind()).isEqualTo(LoamException.Kind.INVALID);
      return List.of();
    }
    List<String> all = store.find(find).names();
    assertThat(rest).isEqualTo(all.subList(all.size() - rest.size(), all.size()));
    return rest;
  }
}
