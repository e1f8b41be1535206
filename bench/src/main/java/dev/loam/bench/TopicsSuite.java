package dev.loam.bench;

import static dev.loam.bench.ResultTable.Target.atLeast;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Publishing beside Redis, whose messages are not durable, and Scalaris's door beside the native
 * one.
 */
final class TopicsSuite {
  private static final int LISTENERS = 100;
  private static final String MARK = "payload";

  /** A way to publish one message, and to open a connection on which messages arrive as lines. */
  private record Bus(Service server, Service.Probe publish, Service.Probe listen) {}

  private TopicsSuite() {}

  static void run(Bench bench, ResultTable table) throws Exception {
    int scalaris = Bench.freePort();
    Service loam =
        Service.loam(bench, bench.path("loam"), "--scalaris=127.0.0.1:" + scalaris).ready();
    Bus ours =
        new Bus(
            loam,
            wire -> wire.http("POST", "/v1/topics/news", "\"" + MARK + "\""),
            wire -> {
              wire.send(
                  "GET /v1/topics/news HTTP/1.1\r\nHost: 127.0.0.1\r\nAccept: text/event-stream\r\n\r\n");
              return wire.line();
            });
    Bus theirs =
        new Bus(
            Service.redis(bench).ready(),
            wire -> wire.redis("PUBLISH news " + MARK),
            wire -> wire.redis("SUBSCRIBE news"));
    double[] fanOut =
        bench.compare(
            () -> deliveries(bench, ours, LISTENERS, 20),
            () -> deliveries(bench, theirs, LISTENERS, 20));
    table.add(
        "Deliveries to 100 listeners",
        "/s",
        fanOut[0],
        "Redis, not durable",
        fanOut[1],
        ResultTable.Target.NONE);
    double[] latency =
        bench.compare(
            () -> 1e6 / deliveries(bench, ours, 1, 1), () -> 1e6 / deliveries(bench, theirs, 1, 1));
    table.add(
        "Publish to delivery",
        "µs",
        latency[0],
        "Redis, not durable",
        latency[1],
        ResultTable.Target.NONE);
    scalaris(bench, table, loam.port, scalaris);
  }

  /** Publishes a few messages, waits until every listener has them all, and goes on like that. */
  private static double deliveries(Bench bench, Bus bus, int listeners, int burst)
      throws Exception {
    List<ProtocolClient> listening = new ArrayList<>();
    try (ProtocolClient publisher = new ProtocolClient(bus.server.port)) {
      while (listening.size() < listeners) {
        listening.add(new ProtocolClient(bus.server.port));
        bus.listen.ask(listening.get(listening.size() - 1));
      }
      return listeners
          * burst
          * bench.rate(
              1,
              random -> {
                for (int i = 0; i < burst; i++) {
                  bus.publish.ask(publisher);
                }
                for (ProtocolClient wire : listening) {
                  for (int received = 0; received < burst; ) {
                    received += wire.line().contains(MARK) ? 1 : 0;
                  }
                }
              });
    } finally {
      for (ProtocolClient wire : listening) {
        wire.close();
      }
    }
  }

  static String scalarisCall(ProtocolClient wire, String method, String params) throws IOException {
    String reply =
        wire.http(
            "POST",
            "/api/tx.yaws",
            "{\"jsonrpc\":\"2.0\",\"method\":\""
                + method
                + "\",\"params\":["
                + params
                + "],\"id\":0}");
    if (!reply.contains("\"ok\"")) {
      throw new IOException(reply);
    }
    return reply;
  }

  private static void scalaris(Bench bench, ResultTable table, int nativePort, int scalarisPort)
      throws Exception {
    int keys = 1000;
    String value = "\"" + Dataset.text(0) + "\"";
    try (ProtocolClients direct = new ProtocolClients(nativePort);
        ProtocolClients borrowed = new ProtocolClients(scalarisPort)) {
      for (int i = 0; i < keys; i++) {
        direct.mine().http("PUT", "/v1/tree/scalaris/" + i, value);
      }
      double[] rates =
          bench.compare(
              () ->
                  bench.rate(
                      16,
                      random ->
                          scalarisCall(
                              borrowed.mine(),
                              "write",
                              "\""
                                  + random.nextInt(keys)
                                  + "\",{\"type\":\"as_is\",\"value\":"
                                  + value
                                  + "}")),
              () ->
                  bench.rate(
                      16,
                      random ->
                          direct
                              .mine()
                              .http("PUT", "/v1/tree/scalaris/" + random.nextInt(keys), value)),
              () ->
                  bench.rate(
                      16,
                      random ->
                          scalarisCall(
                              borrowed.mine(), "read", "\"" + random.nextInt(keys) + "\"")),
              () ->
                  bench.rate(
                      16,
                      random ->
                          direct
                              .mine()
                              .http("GET", "/v1/tree/scalaris/" + random.nextInt(keys), "")));
      table.add(
          "Scalaris writes, 16 connections", "/s", rates[0], "native HTTP", rates[1], atLeast(0.7));
      table.add(
          "Scalaris reads, 16 connections", "/s", rates[2], "native HTTP", rates[3], atLeast(0.7));
    }
  }
}
