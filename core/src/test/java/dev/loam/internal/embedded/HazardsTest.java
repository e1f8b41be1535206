package dev.loam.internal.embedded;

import static dev.loam.internal.client.BackedStore.backendOf;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.loam.ConflictException;
import dev.loam.FakeClock;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Policy;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.Transaction;
import dev.loam.Value;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.backend.Session;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.commands.Commands;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.machine.Command;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.LocalDisk;
import dev.loam.internal.value.codec.Decoder;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Uncommon orders of events, in each of which a promise is easily broken. */
class HazardsTest {
  private static final Key A = Key.of("a");
  private static final Key B = Key.of("b");
  private static final Value ONE = Value.of(1);
  private static final Lifetime HOUR = Lifetime.idle(Duration.ofHours(1));

  @TempDir Path directory;
  private final FakeClock clock = new FakeClock();
  private Store store;

  @BeforeEach
  void openStore() {
    store = open();
  }

  @AfterEach
  void close() {
    store.close();
  }

  private Store open() {
    return new BackedStore(
        Embedded.open(
            LocalDisk.at(directory), Settings.DEFAULTS.withClock(clock), OpenMode.SHORT_LIVED));
  }

  @Test
  void aCommitWhoseChangesOutgrowASegmentDoesNoHarm() {
    Key deep = Key.of(Collections.nCopies(250, "n".repeat(4000)));
    store.policy(deep, Policy.of(HOUR));
    Map<String, Value> members = new HashMap<>();
    for (int i = 0; i < 275; i++) {
      members.put("m" + i, ONE);
    }
    Throwable refusal = catchThrowable(() -> store.put(deep, Value.object(members)));
    assertThatCode(() -> store.put(A, ONE)).doesNotThrowAnyException();
    assertThat(refusal).hasMessageContaining("limit");
  }

  @Test
  void deletingTheHintsOfAnOpenStoreLosesNoCommit() throws IOException {
    store.put(A, ONE);
    Files.delete(directory.resolve(LocalDisk.HINTS_FILE));
    Throwable refusal =
        catchThrowable(
            () -> {
              try (Store other = open()) {
                other.put(B, ONE);
              }
            });
    boolean isAcknowledged = catchThrowable(() -> store.put(A, Value.of(2))) == null;
    assertThat(catchThrowable(store::close)).isNull();
    store = open();
    assertThat(store.fetch(A)).isEqualTo(Value.of(isAcknowledged ? 2 : 1));
    assertThat(store.contains(B)).isEqualTo(refusal == null);
  }

  @Test
  void closingDuringACompactionLosesNoCommit() throws Exception {
    CountDownLatch installing = new CountDownLatch(1);
    CountDownLatch resume = new CountDownLatch(1);
    AtomicBoolean hasMerged = new AtomicBoolean();
    Disk real = LocalDisk.at(directory);
    InvocationHandler pausesAfterAMerge =
        (proxy, method, args) -> {
          if (method.getName().equals("rename") && args[0].equals("merge0.tmp")) {
            hasMerged.set(true);
          } else if (method.getName().equals("replace") && hasMerged.get()) {
            installing.countDown();
            resume.await();
          }
          try {
            return method.invoke(real, args);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    Disk disk =
        (Disk)
            Proxy.newProxyInstance(
                Disk.class.getClassLoader(), new Class<?>[] {Disk.class}, pausesAfterAMerge);
    Store first = new BackedStore(Embedded.open(disk, Settings.DEFAULTS, OpenMode.SHORT_LIVED));
    first.put(A, ONE);
    Thread compacting = new Thread(first::compact);
    compacting.start();
    installing.await();
    Thread next =
        new Thread(
            () -> {
              first.close();
              store.put(B, ONE);
              store.compact();
            });
    next.start();
    await().until(() -> !next.isAlive() || next.getState() == Thread.State.WAITING);
    resume.countDown();
    compacting.join();
    next.join();
    store.close();
    store = open();
    assertThat(store.keys()).containsExactly("a", "b");
  }

  @Test
  void aStoreThatWasDeletedAcknowledgesNoWrite() throws IOException {
    store.put(A, ONE);
    try (Stream<Path> files = Files.list(directory)) {
      for (Path file : files.toList()) {
        Files.delete(file);
      }
    }
    assertThat(catchThrowable(() -> store.put(B, ONE))).isInstanceOf(LoamException.class);
  }

  @Test
  void twoTransactionsCannotEachLeaveTheLastMemberToTheOther() {
    store.put(A.child("x"), ONE);
    store.put(A.child("y"), ONE);
    assertConflict(
        tx -> {
          tx.delete(A.child("x"));
          assertThat(tx.contains(A)).isTrue();
        },
        () ->
            store.update(
                tx -> {
                  tx.delete(A.child("y"));
                  assertThat(tx.contains(A)).isTrue();
                }));
  }

  @Test
  void aRefusalThatTheBodyCaughtIsSomethingItRead() {
    store.put(A, ONE);
    assertConflict(
        tx -> {
          assertThat(catchThrowable(() -> tx.put(A.child("x"), ONE)))
              .isInstanceOf(LoamException.class);
          tx.put(B, Value.of("a is a scalar"));
        },
        () ->
            store.update(
                tx -> {
                  assertThat(tx.contains(B)).isFalse();
                  tx.delete(A);
                }));
  }

  private void assertConflict(Consumer<Transaction> body, Runnable meanwhile) {
    assertThat(
            catchThrowable(
                () ->
                    store.transaction(
                        tx -> {
                          body.accept(tx);
                          CompletableFuture.runAsync(meanwhile).join();
                        })))
        .isInstanceOf(ConflictException.class);
  }

  @Test
  void aCheckOfAPolicySurvivesItsEncoding() {
    store.policy(A, Policy.of(HOUR));
    try (Session session = backendOf(store).begin(Session.Mode.SHARED)) {
      session.execute(new Lifetimes.GetPolicy(A));
      byte[] encoded = Commands.encode(new Composites.Batch(session.checks()));
      assertThat(catchThrowable(() -> Commands.decode(Decoder.of(encoded))))
          .as("from a client")
          .isInstanceOf(LoamException.class);
      Command<?> sent = Commands.decode(Decoder.trusted(encoded, 0, encoded.length));
      assertThatCode(() -> backendOf(store).execute(sent)).doesNotThrowAnyException();
    }
  }

  @Test
  void capacitySparesWhatWasJustRead() {
    store.policy(A, Policy.of(HOUR).withCapacity(2));
    store.put(A.child("read"), ONE);
    clock.advance(Duration.ofMinutes(1));
    store.put(A.child("unread"), ONE);
    clock.advance(Duration.ofMinutes(1));
    store.fetch(A.child("read"));
    store.put(A.child("new"), ONE);
    assertThat(store.keys(A)).containsExactly("new", "read");
  }

  @Test
  void aFeedsListenerCannotMakeACommitLookRefused() {
    store.put(B, ONE);
    try (Feed feed = backendOf(store).follow(Interest.subtree(A), Feed.NOW)) {
      feed.onReady(
          () -> {
            throw new RejectedExecutionException("the event loop has shut down");
          });
      Throwable refusal = catchThrowable(() -> store.put(A, ONE));
      assertThat(store.contains(A)).isTrue();
      assertThat(refusal).isNull();
    }
  }

  @Test
  void aFuturesCallbackMayWaitForAnotherFuture() throws Exception {
    Store own = open();
    CountDownLatch attached = new CountDownLatch(1);
    holdTheCommitThread(own, attached);
    CompletableFuture<Long> both =
        own.putAsync(A, ONE).thenApply(revision -> own.putAsync(B, ONE).join());
    attached.countDown();
    assertThat(both.get(10, SECONDS)).isPositive();
    own.close();
  }

  @Test
  void aFuturesCallbackMayRunATransaction() throws Exception {
    Store own = open();
    CountDownLatch attached = new CountDownLatch(1);
    holdTheCommitThread(own, attached);
    CompletableFuture<Void> callback =
        own.putAsync(A, ONE).thenRun(() -> own.transaction(tx -> tx.put(A, ONE)));
    FutureTask<Long> transaction = new FutureTask<>(() -> own.transaction(tx -> tx.put(B, ONE)));
    Thread thread = new Thread(transaction);
    thread.setDaemon(true);
    thread.start();
    await().until(() -> transaction.isDone() || thread.getState() == Thread.State.WAITING);
    attached.countDown();
    assertThat(transaction.get(10, SECONDS)).isPositive();
    callback.get(10, SECONDS);
    own.close();
  }

  /** Keeps later asynchronous writes pending, so that a callback is attached in time. */
  private static void holdTheCommitThread(Store own, CountDownLatch until)
      throws InterruptedException {
    CountDownLatch held = new CountDownLatch(1);
    backendOf(own)
        .submit(
            new Lifetimes.SetPolicy(B, Policy.of(HOUR)),
            (result, failure) -> {
              held.countDown();
              assertThatCode(until::await).doesNotThrowAnyException();
            });
    held.await();
  }
}
