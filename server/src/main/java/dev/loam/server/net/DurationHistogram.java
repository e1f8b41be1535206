package dev.loam.server.net;

import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.Arrays;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAdder;

/**
 * Counts durations in fixed buckets. Prometheus's own histogram takes one at a time, where the
 * replies that leave together are counted here in one step.
 */
public final class DurationHistogram {
  private static final double[] BOUNDS_SECONDS = {
    0.0001, 0.0005, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, Double.POSITIVE_INFINITY
  };

  private final LongAdder[] counts = new LongAdder[BOUNDS_SECONDS.length];
  private final DoubleAdder sumSeconds = new DoubleAdder();

  public DurationHistogram() {
    Arrays.setAll(counts, bucket -> new LongAdder());
  }

  public void observe(long nanos) {
    observe(nanos, 1);
  }

  void observe(long nanos, int count) {
    double seconds = nanos / 1e9;
    int bucket = 0;
    while (seconds > BOUNDS_SECONDS[bucket]) {
      bucket++;
    }
    counts[bucket].add(count);
    sumSeconds.add(seconds * count);
  }

  HistogramDataPointSnapshot snapshot(Labels labels) {
    long[] sums = Arrays.stream(counts).mapToLong(LongAdder::sum).toArray();
    return HistogramDataPointSnapshot.builder()
        .classicHistogramBuckets(ClassicHistogramBuckets.of(BOUNDS_SECONDS, sums))
        .sum(sumSeconds.sum())
        .labels(labels)
        .build();
  }
}
