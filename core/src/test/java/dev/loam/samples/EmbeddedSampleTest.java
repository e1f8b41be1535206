package dev.loam.samples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.Watch;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Opens an embedded store that 0.1.0 was killed on, with two runs and a long tail. */
class EmbeddedSampleTest extends SampleContract {
  @Override
  protected String archive() {
    return "0.1.0-embedded.zip";
  }

  @Override
  protected Store open() {
    return Loam.open(sample.store(), sample.settings());
  }

  @Override
  protected void close() {
    store.close();
  }

  @Test
  void aListenerResumesInTheTail() throws InterruptedException {
    long after = sample.note("logged first published").asLong();
    try (Watch news = store.listen(Key.of("logged", "news"), after)) {
      assertThat(news.poll(Duration.ofMinutes(1)).orElseThrow().changes())
          .singleElement()
          .satisfies(
              message -> assertThat(message.value()).contains(Value.of("large ".repeat(2000))));
    }
  }
}
