package dev.loam.bench;

import static dev.loam.bench.ResultTable.Target.atMost;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import java.net.URI;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Setting one large string through each of a server's main doors, beside the embedded store. */
final class LargeValueRows {
  private static final List<String> DOORS =
      List.of("remote Java", "HTTP", "the Apocrypha listener");

  private LargeValueRows() {}

  static void run(Bench bench, ResultTable table, Service server, int apocryphaPort)
      throws Exception {
    String text = IntStream.range(0, 10_000).mapToObj(Dataset::text).collect(Collectors.joining());
    String json = Value.of(text).toJson();
    Key key = Key.of("large");
    try (Store embedded = Loam.open(bench.path("large"));
        Store remote = Loam.connect(URI.create(server.url()), null);
        ProtocolClient http = new ProtocolClient(server.port);
        ProtocolClient apocrypha = new ProtocolClient(apocryphaPort)) {
      double[] millis =
          bench.compare(
              millisOf(bench, random -> embedded.put(key, Value.of(text))),
              millisOf(bench, random -> remote.put(key, Value.of(text))),
              millisOf(bench, random -> http.http("PUT", "/v1/tree/large", json)),
              millisOf(bench, random -> apocrypha.apocrypha(List.of("large", "=", text))));
      for (int i = 0; i < DOORS.size(); i++) {
        String work = "Setting 1 MB through " + DOORS.get(i);
        table.add(work, "ms", millis[1 + i], "embedded", millis[0], atMost(2).withFloor(3));
      }
    }
  }

  private static Bench.Trial millisOf(Bench bench, Bench.Step step) {
    return () -> {
      double millis = 1000 / bench.rate(1, step);
      Thread.sleep(1000); // What it has left to merge should not count against the next.
      return millis;
    };
  }
}
