package dev.loam.internal.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Settings;
import dev.loam.Value;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.embedded.SimulatedMachine.Fault;
import dev.loam.internal.engine.LocalBackend;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.machine.Command;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.LocalDisk;
import dev.loam.internal.storage.disk.LockName;
import dev.loam.internal.storage.disk.Locking;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Batches are applied on top of others that are not yet synced. */
class OverlappedCommitTest {
  private static final Key A = Key.of("a");

  private final SimulatedMachine machine = new SimulatedMachine(1);
  private final Disk disk = machine.process();
  private final EmbeddedEngine engine =
      EmbeddedEngine.open(disk, Settings.DEFAULTS, OpenMode.SHORT_LIVED);
  private final LocalBackend store = new LocalBackend(engine, Settings.DEFAULTS.clock());

  @BeforeEach
  void createStore() {
    store.execute(put(0));
  }

  private static Command<Long> put(int number) {
    return new Writes.Put(A, Value.of(number), null);
  }

  private WriteBatch apply(Command<?> command) {
    WriteBatch batch = WriteBatch.of(command);
    engine.apply(batch);
    return batch;
  }

  private static long valueIn(LocalBackend backend) {
    return backend.execute(new Reads.Get(A)).orElseThrow().asLong();
  }

  private LocalBackend otherProcess() {
    return Embedded.open(machine.process(), Settings.DEFAULTS, OpenMode.SHORT_LIVED);
  }

  @Test
  void batchesShareAFrameAndShowOnlyAfterItsSync() throws IOException {
    LocalBackend other = otherProcess();
    long position = disk.sharedHeader().position();
    WriteBatch first = apply(put(1));
    WriteBatch changesNothing = apply(new Reads.Get(A));
    apply(put(2));
    assertThat(first.isSettled() || changesNothing.isSettled()).isFalse();
    assertThat(valueIn(store) + valueIn(other)).isZero();

    engine.sync();
    assertThat(changesNothing.<Object>result(0)).isEqualTo(Optional.of(Value.of(1)));
    assertThat(valueIn(store)).isEqualTo(2);
    assertThat(valueIn(other)).isEqualTo(2);
    assertThat(disk.sharedHeader().position()).isEqualTo(position + 1);
  }

  @Test
  void aBatchAppliedDuringASyncWaitsForTheNext() throws Exception {
    WriteBatch first = apply(put(1));
    FutureTask<WriteBatch> later = new FutureTask<>(() -> apply(put(2)));
    machine.skipsSync =
        site -> {
          later.run();
          return false;
        };
    engine.sync();
    assertThat(first.isSettled()).isTrue();
    assertThat(later.get().isSettled()).isFalse();
    assertThat(valueIn(store)).isEqualTo(1);

    engine.sync();
    assertThat(valueIn(store)).isEqualTo(2);
  }

  @Test
  void aFailedSyncLeavesItsFrameUnknownAndRefusesWhatWasBuiltOnIt() {
    WriteBatch written = apply(put(1));
    WriteBatch changesNothing = apply(new Reads.Get(A));
    WriteBatch[] later = new WriteBatch[1];
    machine.skipsSync =
        site -> {
          later[0] = apply(put(2));
          throw new UncheckedIOException(new IOException("Input/output error"));
        };
    engine.sync();
    machine.skipsSync = null;

    assertThat(written.failure(0).kind()).isEqualTo(LoamException.Kind.OUTCOME_UNKNOWN);
    assertThat(changesNothing.failure(0).kind()).isEqualTo(LoamException.Kind.UNAVAILABLE);
    assertThat(later[0].failure(0).kind()).isEqualTo(LoamException.Kind.UNAVAILABLE);
    assertThat(apply(put(3)).failure(0)).hasMessageContaining("open the store again");
    assertThat(valueIn(store)).isZero();
  }

  @Test
  void aFullDiskRefusesTheWholeQueueAndLaterWritesWork() {
    WriteBatch small = apply(put(1));
    WriteBatch large = apply(new Writes.Put(Key.of("b"), Value.of(new byte[300_000]), null));
    machine.plan(Fault.DISK_FULL, 0);
    engine.sync();
    machine.heal();

    assertThat(small.failure(0).kind()).isEqualTo(LoamException.Kind.UNAVAILABLE);
    assertThat(large.failure(0).kind()).isEqualTo(LoamException.Kind.UNAVAILABLE);
    store.execute(new Writes.Put(Key.of("c"), Value.of(1), null));
    assertThat(valueIn(store) + valueIn(otherProcess())).isZero();
  }

  @Test
  void aProcessThatWaitsForTheLogEndsTheQueue(@TempDir Path directory) throws Exception {
    try (Disk own = LocalDisk.at(directory);
        LocalBackend other =
            Embedded.open(LocalDisk.at(directory), Settings.DEFAULTS, OpenMode.SHORT_LIVED)) {
      EmbeddedEngine busy = EmbeddedEngine.open(own, Settings.DEFAULTS, OpenMode.SHORT_LIVED);
      busy.commit(put(0));
      WriteBatch first = WriteBatch.of(put(1));
      busy.apply(first);
      CompletableFuture<Long> waiting = CompletableFuture.supplyAsync(() -> other.execute(put(2)));
      await().atMost(Duration.ofSeconds(30)).until(() -> Locking.isAwaited(own, LockName.LOG));

      busy.apply(WriteBatch.of(put(3)));
      assertThat(first.isSettled()).isTrue();
      busy.sync();
      assertThat(waiting.get()).isGreaterThan(first.<Long>result(0));
      busy.close();
    }
  }
}
