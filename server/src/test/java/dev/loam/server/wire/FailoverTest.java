package dev.loam.server.wire;

import static dev.loam.server.wire.Served.IMPATIENT;
import static dev.loam.server.wire.Served.PATIENT;
import static dev.loam.server.wire.Served.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loam.Key;
import dev.loam.LoamException.Kind;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.Watch;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.embedded.Embedded;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.SystemKeys;
import dev.loam.internal.remote.Remote;
import dev.loam.server.net.LocalRead;
import dev.loam.server.wire.FaultyProxy.Fault;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Lost replies, lost servers and interrupts: a write applies once, or its caller is told. */
@Timeout(120)
class FailoverTest {
  private static final Key COUNT = Key.of("count");
  private static final Key LIST = Key.of("list");

  @RegisterExtension final Served served = new Served();

  /** The port stays bound, so that no other process can start to listen there. */
  private URI closedPort() throws IOException {
    Socket bound = served.keep(new Socket());
    bound.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    return URI.create("http://127.0.0.1:" + bound.getLocalPort());
  }

  @Test
  void aWriteWhoseReplyIsLostAppliesOnceThroughAnotherServer() throws IOException {
    FaultyProxy proxy = served.proxy();
    Store store = served.connect(PATIENT, closedPort(), proxy.uri(), served.another().uri());
    proxy.onRequestWith("count", Fault.LOSE_REPLY_AND_STOP);

    assertThat(store.increment(COUNT, 1).asLong()).isEqualTo(1);
    assertThat(store.increment(COUNT, 1).asLong()).isEqualTo(2);
    assertThat(proxy.faultCount()).isEqualTo(1);
  }

  @Test
  void aSilentServerIsLeftEvenInTheMiddleOfALargeWrite() throws IOException {
    FaultyProxy proxy = served.proxy();
    Store store = served.connect(Duration.ofSeconds(6), proxy.uri(), served.server().uri());
    store.put(LIST, Value.list());
    proxy.freeze();

    assertThat(store.append(LIST, Value.of(new byte[15 << 20]))).isPositive();
    proxy.thaw();
    assertThat(store.stat(LIST).orElseThrow().size()).isEqualTo(1);
  }

  @Test
  void pipelinedWritesKeepTheirOrderAcrossManyCuts() throws IOException {
    FaultyProxy proxy = served.proxy();
    proxy.cutEvery(40_000);
    Store store = served.connect(PATIENT, proxy.uri());
    List<Value> items = IntStream.range(0, 30_000).mapToObj(Value::of).toList();
    List<CompletableFuture<Long>> pending = new ArrayList<>();
    items.forEach(item -> pending.add(store.appendAsync(LIST, item)));

    pending.forEach(CompletableFuture::join);
    assertThat(served.connect().fetch(LIST).asList()).isEqualTo(items);
    assertThat(proxy.faultCount()).isGreaterThan(3);
  }

  @Test
  void aWriteThatReachedNobodyIsRefused() throws IOException {
    URI nobody = closedPort();
    Store never = served.connect(PATIENT, nobody);
    assertRefused(Kind.UNAVAILABLE, () -> never.put(COUNT, Value.of(1)))
        .hasMessageContainingAll(nobody.toString(), "nothing was changed");
    assertThat(never.putAsync(COUNT, Value.of(1)))
        .failsWithin(PATIENT)
        .withThrowableThat()
        .havingCause()
        .hasFieldOrPropertyWithValue("kind", Kind.UNAVAILABLE);

    Store store = served.connect(IMPATIENT, served.server().uri());
    await().atMost(PATIENT).ignoreExceptions().until(() -> store.keys().isEmpty());
    served.server().close();
    assertRefused(Kind.UNAVAILABLE, () -> store.put(COUNT, Value.of(1)));
  }

  @Test
  void aWriteThatWasSentAndNeverConfirmedIsInDoubt() throws IOException {
    FaultyProxy first = served.proxy();
    FaultyProxy second = served.proxy();
    first.onRequestWith("count", Fault.LOSE_REPLY_AND_STOP);
    second.onRequestWith("list", Fault.LOSE_REPLY_AND_STOP);
    Store waiting = warm(served.connect(IMPATIENT, first.uri()));
    CompletableFuture<Long> pipelined =
        warm(served.connect(IMPATIENT, second.uri())).appendAsync(LIST, Value.of(1));

    assertRefused(Kind.OUTCOME_UNKNOWN, () -> waiting.increment(COUNT, 1));
    assertThat(pipelined)
        .failsWithin(PATIENT)
        .withThrowableThat()
        .havingCause()
        .hasFieldOrPropertyWithValue("kind", Kind.OUTCOME_UNKNOWN);
  }

  /** An impatient client may give up on a server that is still loading its classes. */
  static Store warm(Store store) {
    await()
        .atMost(PATIENT)
        .pollDelay(Duration.ZERO)
        .ignoreExceptions()
        .until(() -> !store.contains(Key.of("warm")));
    return store;
  }

  @Test
  void aWatchResumesWhereItWasCutOff() throws Exception {
    FaultyProxy proxy = served.proxy();
    proxy.cutEvery(1_000);
    Store writer = served.connect();
    try (Watch watch = served.connect(PATIENT, proxy.uri()).watch(COUNT)) {
      IntStream.range(0, 300)
          .forEach(
              i -> {
                var unused = writer.putAsync(COUNT, Value.of(i));
              });
      for (int i = 0; i < 300; i++) {
        assertThat(watch.poll(PATIENT).orElseThrow().changes().get(0).value())
            .contains(Value.of(i));
      }
    }
    assertThat(proxy.faultCount()).isGreaterThan(3);
  }

  @Test
  void aStreamThatIsCutShortSaysSo() throws IOException {
    served.connect().put(LIST, Value.of("x".repeat(1 << 20)));
    FaultyProxy proxy = served.proxy();
    proxy.cutEvery(200_000);
    Store store = served.connect(PATIENT, proxy.uri());

    assertRefused(Kind.UNAVAILABLE, () -> store.export(LIST, OutputStream.nullOutputStream()))
        .hasMessageContaining("cut short");
  }

  @Test
  void anInterruptIsKeptAndBreaksNothing() {
    served.server();
    URI socket = Remote.socketUri(served.store().resolve("socket"));
    for (Store store : List.of(served.connect(), served.connect(PATIENT, socket))) {
      Thread.currentThread().interrupt();
      store.put(COUNT, Value.of(1));
      assertThat(
              store
                  .transaction(
                      tx -> {
                        return tx.increment(COUNT, 1);
                      })
                  .asLong())
          .isEqualTo(2);
      assertThat(Thread.interrupted()).isTrue();
      assertThat(store.fetch(COUNT).asLong()).isEqualTo(2);
    }
  }

  @Test
  void aClientThatClosesLeavesNoReceipts() {
    try (Backend local = Embedded.openBriefly(served.store())) {
      Store store = served.connect();
      store.put(COUNT, Value.of(1));
      assertThat(local.execute(new HasReceipts()).asBoolean()).isTrue();
      store.close();
      await().atMost(PATIENT).until(() -> !local.execute(new HasReceipts()).asBoolean());
    }
  }

  private record HasReceipts() implements LocalRead {
    @Override
    public Value run(Context context) {
      return Value.of(context.exists(SystemKeys.of("retries")));
    }

    @Override
    public void print(Context context, OutputStream out) {
      throw new UnsupportedOperationException();
    }
  }
}
