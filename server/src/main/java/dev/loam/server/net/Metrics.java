package dev.loam.server.net;

import dev.loam.LoamException;
import dev.loam.internal.memory.Heap;
import io.prometheus.metrics.core.datapoints.CounterDataPoint;
import io.prometheus.metrics.core.datapoints.GaugeDataPoint;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.CounterWithCallback;
import io.prometheus.metrics.core.metrics.Gauge;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.ObjDoubleConsumer;

/** A server's measurements. Every label comes from the code, and never from a request. */
public final class Metrics {
  public static final String PATH = "/metrics";
  public static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

  private final PrometheusRegistry registry = new PrometheusRegistry();
  private final Counter requests =
      counter("loam_requests_total", "Requests answered.", "listener", "outcome");
  private final Counter timeouts =
      counter("loam_timeouts_total", "Connections closed because the peer stalled.");
  private final Gauge connections = level("loam_connections", "Open connections.", "listener");
  private final Gauge streams = level("loam_event_streams", "Open streams of events.");
  private final Map<String, DurationHistogram> durations = new ConcurrentHashMap<>();
  private final Map<String, DurationHistogram> httpDurations = new ConcurrentHashMap<>();

  Metrics() {
    histograms(
        "loam_request_duration_seconds", "Time from a request's arrival to its reply.", durations);
    histograms(
        "loam_http_request_duration_seconds",
        "The same, for the listeners that speak HTTP.",
        httpDurations);
    Runtime jvm = Runtime.getRuntime();
    double startSeconds = System.currentTimeMillis() / 1e3;
    gauge("loam_heap_used_bytes", "Heap in use.", () -> jvm.totalMemory() - jvm.freeMemory());
    gauge("loam_heap_max_bytes", "The most heap that may be used.", () -> Heap.MAX_BYTES);
    gauge("process_start_time_seconds", "When the server started.", () -> startSeconds);
  }

  /** Adds a counter. Look its labels up once, and keep the result. */
  public Counter counter(String name, String help, String... labels) {
    return Counter.builder()
        .name(name)
        .help(help)
        .labelNames(labels)
        .withoutExemplars()
        .register(registry);
  }

  /** Adds a gauge that is read, on a worker, for each scrape. */
  public void gauge(String name, String help, DoubleSupplier reading) {
    GaugeWithCallback.builder()
        .name(name)
        .help(help)
        .callback(sample -> sample.call(orUnknown(reading)))
        .register(registry);
  }

  /** A store that cannot be read must not take all other measurements with it. */
  private static double orUnknown(DoubleSupplier reading) {
    try {
      return reading.getAsDouble();
    } catch (LoamException unreadable) {
      return Double.NaN;
    }
  }

  /** Adds a gauge with one label, whose samples are gathered for each scrape. */
  public void gauges(
      String name, String help, String label, Consumer<ObjDoubleConsumer<String>> readings) {
    GaugeWithCallback.builder()
        .name(name)
        .help(help)
        .labelNames(label)
        .callback(
            sample -> readings.accept((labelValue, reading) -> sample.call(reading, labelValue)))
        .register(registry);
  }

  /** Adds a counter that is kept elsewhere, and read for each scrape. */
  public void total(String name, String help, DoubleSupplier reading) {
    CounterWithCallback.builder()
        .name(name)
        .help(help)
        .callback(sample -> sample.call(reading.getAsDouble()))
        .register(registry);
  }

  /** Adds a histogram without labels. */
  public DurationHistogram histogram(String name, String help) {
    DurationHistogram histogram = new DurationHistogram();
    registry.register(
        () ->
            HistogramSnapshot.builder()
                .name(name)
                .help(help)
                .dataPoint(histogram.snapshot(Labels.EMPTY))
                .build());
    return histogram;
  }

  private void histograms(String name, String help, Map<String, DurationHistogram> byListener) {
    registry.register(
        () -> {
          HistogramSnapshot.Builder all = HistogramSnapshot.builder().name(name).help(help);
          byListener.forEach(
              (listener, each) -> all.dataPoint(each.snapshot(Labels.of("listener", listener))));
          return all.build();
        });
  }

  private Gauge level(String name, String help, String... labels) {
    return Gauge.builder()
        .name(name)
        .help(help)
        .labelNames(labels)
        .withoutExemplars()
        .register(registry);
  }

  /** Returns the counters of one listener's requests. */
  public Outcomes outcomes(String listener) {
    return new Outcomes(
        requests.labelValues(listener, "ok"),
        requests.labelValues(listener, "refused"),
        requests.labelValues(listener, "failed"));
  }

  /** Requests that succeeded, that the caller got wrong, and that the server could not serve. */
  public record Outcomes(CounterDataPoint ok, CounterDataPoint refused, CounterDataPoint failed) {
    /** Counts a request that did not succeed. */
    public void count(LoamException failure) {
      switch (failure.kind()) {
        case DAMAGED, UNAVAILABLE, TIMED_OUT, OUTCOME_UNKNOWN, INTERNAL -> failed.inc();
        default -> refused.inc();
      }
    }
  }

  public DurationHistogram durations(String listener) {
    return durations.computeIfAbsent(listener, first -> new DurationHistogram());
  }

  public DurationHistogram httpDurations(String listener) {
    return httpDurations.computeIfAbsent(listener, this::durations);
  }

  public GaugeDataPoint streams() {
    return streams;
  }

  GaugeDataPoint connections(String listener) {
    return connections.labelValues(listener);
  }

  CounterDataPoint timeouts() {
    return timeouts;
  }

  /** Returns every measurement in Prometheus's text format. */
  public byte[] scrape() {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    try {
      PrometheusTextFormatWriter.create().write(text, registry.scrape());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toByteArray();
  }
}
