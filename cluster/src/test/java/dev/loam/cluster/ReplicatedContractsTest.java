package dev.loam.cluster;

import dev.loam.Key;
import dev.loam.Policy;
import dev.loam.SchedulingContract;
import dev.loam.StepsContract;
import dev.loam.Store;
import dev.loam.StoreContract;
import dev.loam.TopicsContract;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.io.TempDir;

/** The contracts of every store, on three nodes. Each new handle is on the next node. */
class ReplicatedContractsTest {
  private static final AtomicInteger HANDLES = new AtomicInteger();
  private static LocalCluster cluster;

  @BeforeAll
  static void found(@TempDir Path directory) {
    cluster = new LocalCluster(directory).found("n0", "n1", "n2");
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  private static Store next() {
    return cluster.store("n" + HANDLES.getAndIncrement() % 3);
  }

  @Nested
  class Stores extends StoreContract {
    @Override
    protected Store open() {
      return next();
    }

    @AfterEach
    void empty() {
      try (Store store = next()) {
        // A policy outlasts the value at its key.
        store.policy(Key.root(), Policy.NONE);
        for (String name : List.of("a", "b", "pkgs")) {
          store.policy(Key.of(name), Policy.NONE);
        }
        for (String name : store.keys(Key.root())) {
          store.delete(Key.of(name));
        }
      }
    }
  }

  @Nested
  class Topics extends TopicsContract {
    @Override
    protected Store open() {
      return next();
    }
  }

  @Nested
  class Jobs extends SchedulingContract {
    @Override
    protected Store open() {
      return next();
    }
  }

  @Nested
  class Steps extends StepsContract {
    @Override
    protected Store open() {
      return next();
    }
  }
}
