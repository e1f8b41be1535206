package dev.loam.cluster;

import static dev.loam.cluster.LocalCluster.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Find;
import dev.loam.Key;
import dev.loam.Policy;
import dev.loam.Value;
import dev.loam.internal.commands.tree.Lifetimes;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(180)
class IndexFailoverTest {
  private static final Key KEY = Key.of("numbers");
  private static final Find LARGEST = Find.in(KEY).sort(".").reverse().limit(1);

  @Test
  void theNextLeaderFinishesABuild(@TempDir Path directory) {
    Map<String, Value> members = new HashMap<>();
    for (int i = 0; i < 30_000; i++) {
      members.put("m" + i, Value.of(i));
    }
    Policy policy = Policy.NONE.withIndex("a").withIndex("b").withIndex("c").withUnique(".");
    try (LocalCluster cluster = new LocalCluster(directory).found("n1", "n2", "n3")) {
      String leader = cluster.leader();
      List<String> others = cluster.followers();
      cluster.store(leader).put(KEY, Value.object(members));
      cluster.node(leader).backend().submit(new Lifetimes.SetPolicy(KEY, policy), (a, b) -> {});
      while (cluster.store(leader).explain(LARGEST).equals("scan, then sort")) {
        Thread.onSpinWait();
      }
      cluster.stop(leader);

      for (String id : others) {
        await().ignoreExceptions().until(() -> cluster.store(id).policy(KEY).equals(policy));
        assertThat(cluster.store(id).explain(LARGEST)).isEqualTo("index \".\"");
        assertThat(cluster.store(id).find(LARGEST).names()).containsExactly("m29999");
        assertThat(cluster.node(id).backend().check()).startsWith("ok");
      }
    }
  }
}
