package dev.loam.internal.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Event;
import dev.loam.FakeClock;
import dev.loam.LoamException;
import dev.loam.LogCapture;
import dev.loam.Settings;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.embedded.SimulatedMachine.Fault;
import dev.loam.internal.engine.LocalBackend;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.storage.disk.Disk;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * Processes and their threads share a store on a simulated machine, in an order that a seed
 * decides. They write in every way, read, watch, flush, merge, erase and close, and meet faults
 * meanwhile.
 */
final class InterleavedScenario {
  /** The I/O calls of one round, roughly. A fault that is planned for later does not happen. */
  private static final int ROUND_CALLS = 900;

  private static final int ROUND_FRAMES = 12;

  private static final OpenMode WITHOUT_UPKEEP = new OpenMode(false, 1 << 30, 1 << 30);

  private final Random random;
  private final SeededScheduler scheduler;
  private final SimulatedMachine machine;
  private final FakeClock clock = new FakeClock();
  private final Settings settings = Settings.DEFAULTS.withClock(clock);
  private final Ledger ledger = new Ledger(this::noteApply);
  private int writesAppliedDuringSyncs;

  /** What happened: the thread of each turn, and the writes that the store holds in the end. */
  record Trace(List<String> turns, List<Long> numbers, int writesAppliedDuringSyncs) {}

  InterleavedScenario(long seed, Predicate<String> skipsSync) {
    // Neighbouring seeds would give alike first numbers.
    random = new Random(new SplittableRandom(seed).nextLong());
    scheduler = new SeededScheduler(random.nextLong());
    machine = new SimulatedMachine(random.nextLong(), scheduler);
    machine.skipsSync = skipsSync;
  }

  private void noteApply() {
    writesAppliedDuringSyncs += machine.isSyncingLog() ? 1 : 0;
    if (random.nextInt(60) == 0) {
      scheduler.sleep();
    }
  }

  Trace run() throws InterruptedException {
    try (LogCapture log = new LogCapture()) {
      for (int round = 0; round < 2; round++) {
        Fault fault = List.of(Fault.values()).get(random.nextInt(Fault.values().length));
        if (random.nextBoolean()) {
          machine.plan(fault, random.nextInt(ROUND_CALLS));
        } else {
          machine.planForLogSync(fault, random.nextInt(ROUND_FRAMES));
        }
        scheduler.run(this::startProcesses);
        machine.heal();
        if (round == 1 || random.nextBoolean()) {
          machine.cutPower();
        }
      }
      assertThat(log.text()).doesNotContain("damaged", "unexpectedly");
    }
    List<Long> numbers;
    try (LocalBackend store = Embedded.open(machine.process(), settings, WITHOUT_UPKEEP)) {
      ledger.verify(store);
      for (int i = 0; i < 2; i++) {
        Ledger.Write write = ledger.new Write();
        assertThat(execute(store, write)).as("a failure after recovery").isNull();
      }
      numbers = ledger.verify(store);
      assertThat(store.check()).startsWith("ok");
    }
    damageIsNeverServed(numbers);
    return new Trace(scheduler.turns(), numbers, writesAppliedDuringSyncs);
  }

  /**
   * Some bytes mean nothing, so a flipped one may go unnoticed. Then the content must be intact.
   */
  private void damageIsNeverServed(List<Long> numbers) {
    List<Map.Entry<String, byte[]>> files = List.copyOf(machine.files().entrySet());
    Map.Entry<String, byte[]> file = files.get(random.nextInt(files.size()));
    byte[] bytes = file.getValue();
    if (bytes.length > 0) {
      bytes[random.nextInt(bytes.length)] ^= 0x10;
    }
    try (LocalBackend store = Embedded.open(machine.process(), settings, WITHOUT_UPKEEP)) {
      assertThat(ledger.read(store)).isEqualTo(numbers);
      store.check();
    } catch (LoamException e) {
      assertThat(e).hasMessageContaining(file.getKey());
      assertThat(e.kind()).isEqualTo(LoamException.Kind.DAMAGED);
    }
  }

  private void startProcesses() {
    OpenMode busy = new OpenMode(true, 256 << 10, 2 + random.nextInt(4), 8 << 10, scheduler);
    OpenMode brief = new OpenMode(false, 256 << 10, 3, 8 << 10, scheduler);
    scheduler.start("server", new SimulatedProcess(machine.process(), busy)::serve);
    switch (random.nextInt(4)) {
      case 0 -> scheduler.start("server", new SimulatedProcess(machine.process(), busy)::serve);
      case 1 ->
          scheduler.startAlone(
              "shell", new SimulatedProcess(machine.process(), brief)::writeBriefly);
      case 2 ->
          scheduler.startAlone("watcher", new SimulatedProcess(machine.process(), brief)::watch);
      default ->
          scheduler.startAlone(
              "reader", new SimulatedProcess(machine.readOnlyProcess(), brief)::watch);
    }
  }

  private static LoamException execute(LocalBackend store, Ledger.Write write) {
    try {
      return write.answer(store.execute(write), null);
    } catch (LoamException e) {
      return write.answer(null, e);
    }
  }

  private final class SimulatedProcess {
    private final Disk disk;
    private final OpenMode mode;
    private LocalBackend store;
    private boolean isClosing;
    private int unanswered;

    SimulatedProcess(Disk disk, OpenMode mode) {
      this.disk = disk;
      this.mode = mode;
    }

    private void withStore(Runnable work) {
      tolerating(
          () -> {
            try (LocalBackend opened = Embedded.open(disk, settings, mode)) {
              store = opened;
              work.run();
              isClosing = true;
            }
          });
    }

    /** It closes the store while some of the writers still have writes in flight. */
    void serve() {
      withStore(
          () -> {
            Thread bursts = start("bursts", this::writeInBursts);
            Thread loop = start("loop", this::writeFromLoop);
            Thread caller = start("caller", this::writeOneByOne);
            Thread reader = start("reader", this::readAndWatch);
            scheduler.join(start("upkeep", this::keepUp));
            scheduler.join(reader);
            scheduler.join(List.of(bursts, bursts, loop, caller).get(random.nextInt(4)));
          });
    }

    void writeBriefly() {
      withStore(this::writeOneByOne);
    }

    void watch() {
      withStore(this::readAndWatch);
    }

    private Thread start(String name, Runnable work) {
      return scheduler.start(name, () -> tolerating(work));
    }

    private void writeOneByOne() {
      for (int i = 0; i < 8; i++) {
        requireHonest(execute(store, ledger.new Write()));
      }
    }

    /** Enough writes wait at once for some to be applied while others are synced. */
    private void writeInBursts() {
      for (int i = 0; i < 4; i++) {
        for (int left = 100 + random.nextInt(200); left > 0; left--) {
          submit(null);
        }
        int most = random.nextInt(300);
        scheduler.await(() -> unanswered <= most);
        scheduler.sleep();
      }
    }

    private void writeFromLoop() {
      Queue<Runnable> tasks = new ArrayDeque<>();
      Executor loop = tasks::add;
      for (int i = 0; i < 8; i++) {
        BooleanSupplier isAnswered = submit(loop);
        for (int more = random.nextInt(3); more > 0; more--) {
          isAnswered = submit(loop);
        }
        scheduler.step();
        while (!tasks.isEmpty()) {
          tasks.remove().run();
        }
        scheduler.await(isAnswered);
      }
    }

    private BooleanSupplier submit(Executor loop) {
      Ledger.Write write = ledger.new Write();
      boolean[] isAnswered = {false};
      unanswered++;
      Reply<Long> reply =
          (last, failure) -> {
            unanswered--;
            isAnswered[0] = true;
            requireHonest(write.answer(last, failure));
          };
      if (loop == null) {
        store.submit(write, reply);
      } else {
        store.submit(write, reply, loop);
      }
      return () -> isAnswered[0];
    }

    private void readAndWatch() {
      try (Feed feed = store.feed(Interest.subtree(Ledger.LAST), Feed.NOW)) {
        Long previous = null;
        for (int i = 0; i < 6; i++) {
          scheduler.giveWay();
          ledger.read(store);
          for (Event event = feed.pollNow(); event != null; event = feed.pollNow()) {
            Long number =
                event.isGap() ? null : event.changes().get(0).value().orElseThrow().asLong();
            if (number != null && previous != null) {
              ledger.seeInOrder(previous, number);
            } else if (number != null) {
              ledger.see(number);
            }
            previous = number;
          }
        }
      }
    }

    /** Flushes and merges start by themselves. This adds a sweep, and erasure or compaction. */
    private void keepUp() {
      for (int pauses = random.nextInt(6); pauses > 0; pauses--) {
        scheduler.giveWay();
      }
      clock.advance(Duration.ofHours(1));
      if (random.nextBoolean()) {
        store.runMaintenance();
      } else {
        store.compact();
      }
    }

    private void tolerating(Runnable work) {
      try {
        work.run();
      } catch (LoamException e) {
        requireHonest(e);
      }
    }

    private void requireHonest(LoamException failure) {
      if (failure == null || (isClosing && failure.getMessage().contains("has been closed"))) {
        return;
      }
      CrashScenario.requireHonest(failure);
      if (!machine.hasFailed(disk)) {
        throw new AssertionError("a process fails for another's fault", failure);
      }
    }
  }
}
