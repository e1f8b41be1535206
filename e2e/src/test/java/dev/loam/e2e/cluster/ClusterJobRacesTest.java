package dev.loam.e2e.cluster;

import dev.loam.e2e.JobRaces;
import java.io.IOException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** The races on three nodes, whose leader is killed in the middle of each. */
class ClusterJobRacesTest extends JobRaces {
  private ProxiedCluster cluster;

  @BeforeEach
  void start() throws IOException {
    cluster = new ProxiedCluster(box);
    box.environment().put("LOAM_TOKEN", cluster.token);
    box.environment()
        .put(
            "LOAM_SERVER",
            IntStream.range(0, ProxiedCluster.SIZE)
                .mapToObj(node -> cluster.uri(node).toString())
                .collect(Collectors.joining(",")));
  }

  @AfterEach
  void stop() throws IOException {
    cluster.close();
  }

  @Override
  protected void disturb() {
    cluster.kill(cluster.leader());
  }
}
