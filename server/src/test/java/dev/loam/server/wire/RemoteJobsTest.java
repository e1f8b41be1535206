package dev.loam.server.wire;

import dev.loam.SchedulingContract;
import dev.loam.Store;
import org.junit.jupiter.api.extension.RegisterExtension;

class RemoteJobsTest extends SchedulingContract {
  @RegisterExtension final Served served = new Served();

  @Override
  protected Store open() {
    return served.connect();
  }
}
