package dev.loam.internal.commands.steps;

import dev.loam.Loam;
import dev.loam.SchedulingContract;
import dev.loam.Store;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedJobsTest extends SchedulingContract {
  @TempDir Path directory;

  @Override
  protected Store open() {
    return Loam.open(directory.resolve("store"));
  }
}
