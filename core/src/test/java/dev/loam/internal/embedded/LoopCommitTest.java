package dev.loam.internal.embedded;

import static dev.loam.internal.client.BackedStore.backendOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.machine.Command;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.LockName;
import dev.loam.internal.storage.disk.Locking;
import java.io.Closeable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An event loop may commit its own writes, but is never made to wait for anything but a sync. */
class LoopCommitTest {
  private static final Key A = Key.of("a");

  /** Its syncs take no time, and the loop commits only while syncs are quick. */
  private final SimulatedMachine machine = new SimulatedMachine(1);

  private final Queue<Runnable> loopTasks = new ArrayDeque<>();
  private Store store;

  @BeforeEach
  void openStore() throws Exception {
    store =
        new BackedStore(Embedded.open(machine.process(), Settings.DEFAULTS, OpenMode.LONG_LIVED));
    store.put(A, Value.of(0));
    awaitACommitOnTheLoop();
  }

  /** A busy machine can make any one sync seem slow, but not all of them. */
  private void awaitACommitOnTheLoop() throws Exception {
    for (int tries = 0; !submit(put(0)).get().equals(Thread.currentThread()); tries++) {
      assertThat(tries).as("writes that the loop left to another thread").isLessThan(50);
    }
  }

  @AfterEach
  void close() {
    store.close();
  }

  /** Starts a write and runs the loop. The result is the thread that gives the answer. */
  private CompletableFuture<Thread> submit(Command<?> write) {
    CompletableFuture<Thread> answered = new CompletableFuture<>();
    backendOf(store)
        .submit(
            write, (result, failure) -> answered.complete(Thread.currentThread()), loopTasks::add);
    for (Runnable task = loopTasks.poll(); task != null; task = loopTasks.poll()) {
      task.run();
    }
    return answered;
  }

  private static Command<?> put(int number) {
    return Query.parse(List.of("a", "--set", "" + number));
  }

  @Test
  void aSmallWriteIsCommittedByItsLoopAlsoAfterOneThatWasNot() throws Exception {
    assertThat(submit(new Lifetimes.SweepExpired()).get()).isNotSameAs(Thread.currentThread());
    awaitACommitOnTheLoop();
  }

  @Test
  void aLockThatAnotherHoldsIsWaitedForElsewhere() throws Exception {
    CompletableFuture<Thread> answered;
    try (Disk other = machine.process();
        Closeable ignored = Locking.acquire(other, LockName.LOG)) {
      answered = submit(put(1));
      assertThat(answered).isNotDone();
    }
    assertThat(answered.get()).isNotSameAs(Thread.currentThread());
    assertThat(store.fetch(A)).isEqualTo(Value.of(1));
  }

  @Test
  void aWriteOfUnboundedWorkIsRunElsewhere() throws Exception {
    assertThat(submit(new Lifetimes.SweepExpired()).get()).isNotSameAs(Thread.currentThread());
  }

  @Test
  void aLoopThatHasStoppedHoldsUpNobodyElse() throws Exception {
    backendOf(store).submit(put(1), (result, failure) -> {}, droppedTask -> {});

    submit(put(2)).get(20, TimeUnit.SECONDS);
    assertThat(store.fetch(A)).isEqualTo(Value.of(2));
  }

  @Test
  void writesKeepTheirOrderWhoeverCommitsThem() throws Exception {
    List<CompletableFuture<Thread>> answers = new ArrayList<>();
    List<Value> expected = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      expected.add(Value.of("" + i));
      answers.add(submit(Query.parse(List.of("list", "+", "" + i))));
      if (i % 7 == 0) {
        answers.add(submit(new Lifetimes.SweepExpired()));
      }
    }
    CompletableFuture.allOf(answers.toArray(CompletableFuture[]::new)).get();
    assertThat(store.fetch(Key.of("list")).asList()).isEqualTo(expected);
  }
}
