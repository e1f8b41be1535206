package dev.loam.internal.embedded;

import static dev.loam.internal.client.BackedStore.backendOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.loam.Event;
import dev.loam.FakeClock;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Loam;
import dev.loam.LoamException;
import dev.loam.LogCapture;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.Watch;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.WriteCommand;
import dev.loam.internal.value.codec.Encoder;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An unexpected exception is logged with its stack, and ends no more than the work that met it. */
class BugsTest {
  private static final Key A = Key.of("a");

  @TempDir Path directory;

  private record Faulty() implements WriteCommand<Value>, Returns.OfValue {
    @Override
    public Value run(Context context) {
      context.edit().put(A, Value.of("half"), null);
      throw new IllegalStateException("a planted bug");
    }

    @Override
    public void encode(Encoder out) {}
  }

  @Test
  void aBugInAWriteIsLoggedAndIsNothingToRetry() {
    try (LogCapture log = new LogCapture();
        Store store = Loam.open(directory)) {
      store.put(A, Value.of(1));
      assertThatThrownBy(() -> backendOf(store).execute(new Faulty()))
          .hasFieldOrPropertyWithValue("kind", LoamException.Kind.INTERNAL);
      assertThat(log.text()).contains("a planted bug", "Faulty.run");
      assertThat(store.increment(A, 1)).isEqualTo(Value.of(2));
    }
  }

  @Test
  void sweepsGoOnAfterAnExceptionInTheirThread() throws Exception {
    FakeClock time = new FakeClock();
    AtomicBoolean mustFail = new AtomicBoolean(true);
    InstantSource clock =
        () -> {
          if (Thread.currentThread().getName().equals("loam-maintenance")
              && mustFail.getAndSet(false)) {
            throw new IllegalStateException("a planted bug");
          }
          return time.instant();
        };
    try (LogCapture log = new LogCapture();
        Store store = Loam.open(directory, Settings.DEFAULTS.withClock(clock))) {
      long revision = store.put(A, Value.of(1), Lifetime.ttl(Duration.ofMinutes(1)));
      await().atMost(Duration.ofSeconds(30)).until(() -> log.text().contains("a planted bug"));
      try (Watch watch = store.watch(A, revision)) {
        time.advance(Duration.ofMinutes(1));
        Event event = watch.poll(Duration.ofSeconds(30)).orElseThrow();
        assertThat(event.changes().get(0).op()).isEqualTo(Event.Op.EXPIRE);
      }
    }
  }
}
