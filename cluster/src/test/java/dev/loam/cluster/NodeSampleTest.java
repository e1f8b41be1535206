package dev.loam.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Value;
import dev.loam.samples.Sample;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Starts the only node of a cluster on a directory that 0.1.0 was killed on. Raft's log holds
 * commands, so this fails if one of them replays by other rules than those of 0.1.0.
 */
class NodeSampleTest extends NodeSampleContract {
  @Override
  protected String archive() {
    return "0.1.0-node.zip";
  }

  @Test
  void aFormerEmbeddedStoreThatWasKilledAsItBeganToCompactOpens(@TempDir Path directory)
      throws IOException {
    close();
    sample = new Sample("0.1.0-node-compacting.zip", directory);
    store = open();
    sample.assertSameTree(store);
    store.put(Sample.NEW, Value.of(1));
    store.compact();
    close();
    store = open();
    sample.assertSameTree(store);
    assertThat(store.fetch(Sample.NEW)).isEqualTo(Value.of(1));
  }
}
