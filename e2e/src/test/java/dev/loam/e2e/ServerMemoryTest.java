package dev.loam.e2e;

import static dev.loam.internal.client.BackedStore.backendOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.LoamException;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Lists;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.value.Limits;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Requests within the limits that would take more than a heap of 256 MB leave the server alive. */
class ServerMemoryTest {
  private static final Key A = Key.of("a");
  private static final Value LARGEST = Value.of(new byte[Limits.SCALAR_BYTES]);

  @RegisterExtension final Sandbox box = new Sandbox();
  private Doors doors;
  private Store store;

  @BeforeEach
  void serve() {
    box.environment().put("LOAM_JAVA_OPTS", "-Xmx256m");
    doors = Doors.start(box);
    store = connect();
  }

  @AfterEach
  void isAlive() {
    store.close();
    assertThat(doors.server().stop().ok()).startsWith("ready");
  }

  @Test
  void smallRequestsThatWouldTakeMuchHeapAreRefused() throws Exception {
    assertThatThrownBy(() -> store.put(A, zeros(5_000_000))).hasMessageContaining("650,000");
    assertThat(doors.apocrypha("a", "--set", "[" + "0,".repeat(5_000_000) + "0]"))
        .contains("650,000");
    assertThat(box.bash("yes '' | head -n 9000000 | loam --stdin a +").failure(2))
        .contains("650,000");
    store.put(A, Value.of(new byte[1 << 20]));
    assertRefused(() -> repeat(1000, new Reads.Get(A)));
    assertRefused(() -> repeat(1000, new Reads.Export(A, 0)));
    assertThat(store.fetch(A).asBytes()).hasSize(1 << 20);
  }

  @Test
  @Tag("long")
  void anImportThatOverwritesMoreMembersThanTheHeapHoldsIsMadeInParts() {
    box.environment().put("LOAM_TOKEN", doors.server().token());
    for (int[] shape : new int[][] {{415_000, 58}, {649_000, 10}, {270_000, 11}}) {
      String text = "x".repeat(shape[1]);
      box.write(
          "all.json",
          IntStream.range(0, shape[0])
              .mapToObj(i -> "\"" + (1_000_000_000_000_000_000L + i) + "\":\"" + text + "\"")
              .collect(Collectors.joining(",", "{", "}")));
      // With a large heap, the shell offers the file as one commit.
      box.bash(
              "LOAM_JAVA_OPTS=-Xmx1g loam --server "
                  + doors.server().uri()
                  + " -r a --import all.json")
          .ok();
      String last = Long.toString(1_000_000_000_000_000_000L + shape[0] - 1);
      assertThat(store.fetch(A.child(last))).isEqualTo(Value.of(text));
    }
  }

  @Test
  @Tag("long")
  void whatIsTooLargeToBuildIsRefusedAndCanBeExported() {
    for (int i = 0; i < 16; i++) {
      store.append(Key.of("humus", ":0000000001"), LARGEST);
    }
    Key list = Key.of("humus", ":0000000001");

    assertRefused(() -> store.get(list));
    assertRefused(() -> store.entry(list));
    assertRefused(() -> store.read(tx -> assertThat(tx.get(list)).isPresent()));
    assertRefused(() -> repeat(16, new Lists.Take(list, Editor.End.BACK)));
    assertThat(doors.send("humus", "GET", "/", "").body()).contains("of a server's memory");
    String script = "loam --server $1 --export | wc -c".replace("$1", "" + doors.server().uri());
    box.environment().put("LOAM_TOKEN", doors.server().token());
    assertThat(Long.parseLong(box.bash(script).ok().strip())).isGreaterThan(256L << 20);
  }

  @Test
  @Tag("long")
  void aTransactionCannotGatherMoreValuesThanARequest() {
    Value part = zeros(500_000);
    assertThatThrownBy(
            () ->
                store.transaction(
                    tx -> {
                      for (int i = 0; i < 12; i++) {
                        tx.put(A.child("" + i), part);
                      }
                    }))
        .hasMessageContaining("650,000");
  }

  @Test
  @Tag("long")
  void manyRequestsOfTinyValuesTakeTurns() throws Exception {
    String list = "[" + "0,".repeat(600_000) + "0]";
    String object =
        IntStream.range(0, 600_000)
            .mapToObj(i -> "\"" + i + "\":0")
            .collect(Collectors.joining(",", "{", "}"));
    atOnce(8, () -> doors.ok("http", "PUT", "/v1/tree/a", list));
    doors.ok("http", "PUT", "/v1/tree/a?policy", "{\"ttl\":\"1h\"}");
    doors.ok("http", "PUT", "/v1/tree/b", object);
    assertThat(doors.send("http", "PUT", "/v1/tree/a", object).body())
        .contains("of a server's memory");
  }

  @Test
  @Tag("long")
  void manyReadersOfTheLargestScalarAreServedOrToldToTryAgain() throws Exception {
    store.put(A, LARGEST);
    atOnce(
        20,
        () -> {
          try (Store reader = connect()) {
            assertThat(reader.fetch(A).equals(LARGEST)).isTrue();
          } catch (LoamException busy) {
            assertThat(busy).hasMessageContaining("as its heap allows; try again");
          }
          return "";
        });
    assertThat(store.fetch(A).equals(LARGEST)).isTrue();
  }

  @Test
  @Tag("long")
  void aRequestAtTheLimitsOnBothBytesAndValuesIsStoredOrRefused() {
    for (int members : new int[] {649_000, 400_000}) {
      String name = "\"%0" + (Limits.COMMIT_BYTES / members - 26) + "d\":\"%020d\"";
      String object =
          IntStream.range(0, members)
              .mapToObj(i -> name.formatted(i, i))
              .collect(Collectors.joining(",", "{", "}"));
      assertThat(doors.send("http", "PUT", "/v1/tree/a", object).statusCode()).isIn(201, 204, 413);
    }
  }

  @Test
  @Tag("long")
  void aValueWhoseJsonIsSixTimesAsLongIsPopped() {
    store.append(A, Value.of("\1".repeat(Limits.SCALAR_BYTES)));
    assertThat(doors.send("http", "POST", "/v1/tree/a?pop", "").body().length())
        .isGreaterThan(6 * Limits.SCALAR_BYTES);
  }

  private Store connect() {
    return Loam.connect(doors.server().uri(), doors.server().token());
  }

  private void repeat(int times, Command<?> command) {
    backendOf(store).execute(new Composites.Batch(Collections.nCopies(times, command)));
  }

  private static Value zeros(int count) {
    return Value.list(Collections.nCopies(count, Value.of(0)));
  }

  private static void atOnce(int callers, Callable<String> call) throws Exception {
    ExecutorService pool = Executors.newCachedThreadPool();
    List<Future<String>> results = pool.invokeAll(Collections.nCopies(callers, call));
    pool.shutdown();
    for (Future<String> result : results) {
      result.get();
    }
  }

  private static void assertRefused(ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOf(LoamException.class)
        .hasMessageContaining("of a server's memory");
  }
}
