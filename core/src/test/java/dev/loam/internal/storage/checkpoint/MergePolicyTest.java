package dev.loam.internal.storage.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.internal.storage.tree.Node;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MergePolicyTest {
  private static final long FLUSH_BYTES = 18 << 20;

  private final List<Manifest.Run> runs = new ArrayList<>();
  private long rewrittenBytes;

  @ParameterizedTest
  @CsvSource({"5, 1, 1", "26, 1, 4", "260, 2, 12", "2600, 4, 20"})
  void anImportRewritesItsBytesFewTimesAndLeavesFewRuns(int flushes, int rewrites, int runsLeft) {
    for (int i = 0; i < flushes; i++) {
      runs.add(0, runOf(FLUSH_BYTES));
      assertThat(runs).hasSizeLessThan(30);
      merge(MergePolicy.LOADING);
    }
    merge(MergePolicy.LOADED);
    assertThat(rewrittenBytes).isLessThanOrEqualTo(FLUSH_BYTES * flushes * rewrites);
    assertThat(runs).hasSizeLessThanOrEqualTo(runsLeft);
  }

  private void merge(MergePolicy policy) {
    while (true) {
      Manifest manifest = Manifest.empty(1, 0, 0).withRuns(runs, Manifest.UNIT_DENSITY);
      List<Manifest.Run> chosen = runs.subList(0, policy.chooseAmong(manifest, runs.size()));
      if (chosen.isEmpty()) {
        return;
      }
      long bytes = Manifest.bytesOf(chosen);
      rewrittenBytes += bytes;
      chosen.clear();
      runs.add(0, runOf(bytes));
    }
  }

  private static Manifest.Run runOf(long bytes) {
    return new Manifest.Run(1, Node.NEVER, List.of(new Manifest.Part(1, bytes, 1)));
  }
}
