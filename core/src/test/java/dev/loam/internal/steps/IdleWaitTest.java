package dev.loam.internal.steps;

import static dev.loam.internal.client.BackedStore.backendOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.backend.CommandExecutor;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.commands.steps.Decision;
import dev.loam.internal.commands.steps.Holder;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.machine.Command;
import dev.loam.internal.process.ProcessEntry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A waiter asks the store nothing while nothing changes, and still notices a holder's death. */
@EnabledOnOs(OS.LINUX)
class IdleWaitTest implements CommandExecutor {
  private static final Key KEY = Key.of("k");
  private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

  @TempDir Path directory;
  private Store store;
  private Backend backend;
  private Process process;
  private Holder holder;
  private int commands;

  @BeforeEach
  void open() throws IOException {
    store = Loam.open(directory);
    backend = backendOf(store);
    process = new ProcessBuilder("cat").start();
    String trace = process.pid() + " " + ProcessEntry.of(process.pid()).startTicks();
    holder = new Holder("near", "", DAY_MILLIS, ProcessLiveness.machine(), trace, false);
  }

  @AfterEach
  void close() {
    process.destroyForcibly();
    store.close();
  }

  @Override
  public <R> R execute(Command<R> command) {
    commands++;
    return backend.execute(command);
  }

  @Test
  void aWaiterFarBackInLineSleeps() {
    StepRequest lock = new StepRequest(KEY, Verb.LOCK, 0, "", false, 1, null);
    backend.execute(new LeaseCommands.Begin(lock, holder, List.of()));
    for (int i = 0; i < 40; i++) {
      Holder ahead = new Holder("w" + i, "", DAY_MILLIS, "", "", false);
      backend.execute(new LeaseCommands.Join(new LeaseCommands.Begin(lock, ahead, List.of())));
    }
    Decision decision =
        LeaseAcquirer.inProcess(this, lock, DAY_MILLIS).wokenBy(backend).decide(700);
    assertThat(decision.ahead()).isEqualTo(40);
    assertThat(commands).isLessThan(9);
  }

  @Test
  void aClaimSleepsUntilAHolderDies() {
    StepRequest claim = new StepRequest(KEY, Verb.CLAIM, 0, "", false, 3, null);
    store.append(KEY, Value.of("item"));
    backend.execute(new LeaseCommands.Begin(claim, holder, List.of()));
    var unused =
        CompletableFuture.runAsync(
            process::destroyForcibly, CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS));
    Decision decision =
        new ItemWait(this, KEY, () -> backend.follow(Interest.subtree(KEY), Feed.NOW))
            .claim(
                LeaseAcquirer.inProcess(this, claim, DAY_MILLIS), ClaimPatience.upTo(DAY_MILLIS));
    assertThat(decision.value()).isEqualTo(Value.of("item"));
    assertThat(commands).isLessThan(8);
  }
}
