package dev.loam.internal.commands.topics;

import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.TopicsContract;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedTopicsTest extends TopicsContract {
  @TempDir Path directory;

  @Override
  protected Store open() {
    return Loam.open(directory.resolve("store"));
  }
}
