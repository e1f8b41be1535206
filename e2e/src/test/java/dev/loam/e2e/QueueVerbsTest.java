package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Retries and waiting, as a script meets them. */
class QueueVerbsTest {
  private static final Key CONFIG = Key.of("config");

  @RegisterExtension final Sandbox box = new Sandbox();

  @Test
  void aSignalToLoamCostsNoAttemptAndEndsTheWorkersThatWait() {
    box.loam("q", "+", "x").ok();
    Running worker =
        box.startBash(
                "exec loam q --claim --attempts 1 --jobs 3 --wait 1h -- sh -c 'echo ready; exec sleep 600'")
            .awaitOutput("ready");
    worker.process().destroy();
    assertThat(worker.await().status()).isEqualTo(143);
    assertThat(box.bash("loam q --claim -- sh -c 'echo $LOAM_ATTEMPT $0'").ok()).isEqualTo("1 x\n");
  }

  @Test
  void aPausedItemIsNotClaimedAndAFinalExitIsNotRetried() {
    String script =
        """
        loam q + 1 64
        loam q --claim --drain --no-wait --backoff 1h --give-up-on 2,64 -- sh -c 'exit $0' 2>/dev/null
        echo $?
        loam q --claim --wait 50ms -- true
        echo $?
        loam q --failures
        loam --json --status
        """;
    assertThat(box.bash(script).ok())
        .startsWith("64\n121\n{\"attempts\":1,\"exit\":64,\"item\":\"64\"")
        .contains("\"delayed\":1", "\"failed\":1");
  }

  @Test
  void onceTriesAgainAsOftenAsItIsTold() {
    String script =
        """
        try() { loam "$1" --once --attempts 3 --backoff 10ms --give-up-on 9 -- sh -c "printf \\$LOAM_ATTEMPT; $2"; echo " $?"; }
        try a '[ $LOAM_ATTEMPT = 2 ]'
        try b 'exit 5'
        try c 'exit 9'
        """;
    Result result = box.bash(script);
    assertThat(result.out()).isEqualTo("12 0\n123 5\n1 9\n");
    assertThat(result.err()).contains("b: attempt 2 of 3 has exited 5");
  }

  @Test
  void badInputIsRefusedWithAnExample() {
    box.loam("--version").ok(); // A first run may build, and say so.
    assertThat(box.bash("loam q --claim --backoff 5 -- true").failure(2)).contains("1s..1m");
    assertThat(box.bash("loam q --claim --give-up-on 0 -- true").failure(2)).contains("2,64");
    assertThat(box.bash("loam q + x --delay 5m").failure(2)).contains("before the path");
    assertThat(box.bash("loam --delay 5m q = x").failure(2)).contains("does not go with =");
    assertThat(box.store()).doesNotExist();
  }

  @Test
  void awaitReturnsOnceTheKeyPrintsAsTheWordIfOnlyForAMoment() {
    try (Store store = Loam.open(box.store())) {
      store.put(CONFIG, Value.of(8));
      box.loam("config", "--await", "8", "--timeout", "0s").ok();
      assertThat(box.loam("config", "--await", "9", "--timeout", "50ms").failure(124))
          .contains("still not \"9\"");
      Running word = box.startLoam("config", "--await", "ready");
      Running key = box.startLoam("config", "door", "--await");
      // No single commit leaves the key as either wants it.
      await()
          .atMost(Running.PATIENCE)
          .until(
              () -> {
                store.transaction(
                    tx -> {
                      tx.put(CONFIG, Value.of("ready"));
                      tx.put(CONFIG, Value.parse("{\"door\":1}"));
                      tx.put(CONFIG, Value.parse("{}"));
                    });
                return !word.process().isAlive() && !key.process().isAlive();
              });
      assertThat(word.await().ok() + key.await().ok()).isEmpty();
    }
  }

  @Test
  void onChangeRunsOnceMoreForAllChangesDuringARunAndNotForTheSameValue() {
    // Each run lasts until it is sent a line.
    Running reactor =
        box.startBash(
            "exec loam config --on-change -- sh -c 'echo run; read -r line; echo \"end $line\"; exit 3'");
    try (Store store = Loam.open(box.store())) {
      AtomicInteger version = new AtomicInteger();
      await()
          .atMost(Running.PATIENCE)
          .until(
              () ->
                  store.put(CONFIG, Value.of(version.incrementAndGet())) > 0
                      && reactor.out().contains("run"));
      store.put(CONFIG, Value.of("b"));
      store.put(CONFIG, Value.of("c"));
      reactor.send(new byte[] {'1', '\n'}).awaitOutput("end 1\nrun");
      store.put(CONFIG, Value.of("c"));
      store.expire(CONFIG, Lifetime.ttl(Duration.ofHours(1)));
      reactor.send(new byte[] {'2', '\n'}).awaitOutput("end 2");
      await().during(Duration.ofMillis(300)).until(() -> reactor.out().endsWith("end 2\n"));
      store.delete(CONFIG);
      reactor.awaitOutput("end 2\nrun");
    }
    reactor.process().toHandle().destroy();
    Result result = reactor.await();
    assertThat(result.status()).isEqualTo(143);
    assertThat(result.err()).contains("has exited 3");
  }
}
