package dev.loam.internal.commands.steps;

import dev.loam.Loam;
import dev.loam.StepsContract;
import dev.loam.Store;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedStepsTest extends StepsContract {
  @TempDir Path directory;

  @Override
  protected Store open() {
    return Loam.open(directory.resolve("store"));
  }
}
