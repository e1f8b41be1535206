package dev.loam.internal.embedded;

import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.StoreContract;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedContractTest extends StoreContract {
  @TempDir Path directory;

  @Override
  protected Store open() {
    return Loam.open(directory.resolve("store"));
  }
}
