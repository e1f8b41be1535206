package dev.loam.bench;

import static dev.loam.bench.ResultTable.Target.atLeast;
import static dev.loam.bench.ResultTable.Target.atMost;

import dev.loam.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Three nodes beside three of etcd, on loopback and over HTTP, with election timeouts of 1 to 2 s.
 */
final class ClusterSuite {
  /** One system's nodes, and how to write to one and to ask whether it leads. */
  record Cluster(
      List<Service> nodes,
      String protocol,
      int keys,
      Service.Probe write,
      Predicate<String> leads,
      Service.Probe status) {
    Service leader() throws Exception {
      List<Service> found = new ArrayList<>();
      Bench.await(
          () -> {
            for (Service node : nodes) {
              if (leads.test(node.ask(status))) {
                return found.add(node);
              }
            }
            throw new IOException("no leader");
          });
      return found.get(0);
    }

    Service.Load load(String work, int connections, double seconds) throws Exception {
      return Service.load(protocol, leader().port, work, connections, 1, seconds, keys);
    }

    double megabytes() throws IOException {
      double most = 0;
      for (Service node : nodes) {
        most = Math.max(most, Bench.megabytes(node.process(), "VmRSS"));
      }
      return most;
    }

    /** Kills the leader, and returns the milliseconds until a write goes through another node. */
    double failOver() throws Exception {
      Service leader = leader();
      Service other = nodes.get((nodes.indexOf(leader) + 1) % nodes.size());
      leader.kill();
      long start = System.nanoTime();
      Bench.await(
          () ->
              other.ask(
                  wire -> {
                    wire.setTimeout(50);
                    return write.ask(wire);
                  }));
      double millis = Bench.secondsSince(start) * 1000;
      leader.restart();
      return millis;
    }
  }

  private ClusterSuite() {}

  static Cluster loam(Bench bench, int keys) throws Exception {
    String peers =
        "a=127.0.0.1:"
            + Bench.freePort()
            + ",b=127.0.0.1:"
            + Bench.freePort()
            + ",c=127.0.0.1:"
            + Bench.freePort();
    List<Service> nodes = new ArrayList<>();
    for (String id : List.of("a", "b", "c")) {
      nodes.add(
          Service.loam(
              bench, bench.path("node-" + id), "--node", id, "--peers", peers, "--bootstrap"));
    }
    return new Cluster(
        nodes,
        "http",
        keys,
        wire -> wire.http("PUT", "/v1/tree/probe", "1"),
        status -> Value.parse(status).fetch("leader").equals(Value.parse(status).fetch("node")),
        wire -> wire.http("GET", "/v1/cluster", ""));
  }

  private static Cluster etcd(Bench bench, int keys) throws Exception {
    int[] peers = {Bench.freePort(), Bench.freePort(), Bench.freePort()};
    List<Service> nodes =
        List.of(
            Service.etcd(bench, 0, peers),
            Service.etcd(bench, 1, peers),
            Service.etcd(bench, 2, peers));
    return new Cluster(
        nodes,
        "etcd",
        keys,
        wire -> wire.http("POST", "/v3/kv/put", "{\"key\":\"YQ==\",\"value\":\"YQ==\"}"),
        status ->
            Value.parse(status)
                .get("leader")
                .equals(Value.parse(status).fetch("header").get("member_id")),
        wire -> wire.http("POST", "/v3/maintenance/status", "{}"));
  }

  static void run(Bench bench, ResultTable table) throws Exception {
    int keys = Math.min(ServerSuite.ETCD_KEYS, bench.keys);
    Cluster loam = loam(bench, keys);
    Cluster etcd = etcd(bench, keys);
    loam.load("fill", 256, 600);
    etcd.load("fill", 256, 600);
    double[] writes =
        bench.compare(
            () -> loam.load("set", 256, bench.writeSeconds).rate(),
            loam::megabytes,
            () -> etcd.load("set", 256, bench.writeSeconds).rate(),
            etcd::megabytes);
    table.add(
        "Writes, 256 connections", "/s", writes[0], "etcd", writes[2], atLeast(8).withFloor(4));
    table.add(
        "Resident memory of the largest node",
        "MB",
        writes[1],
        "etcd",
        writes[3],
        atMost(0.75).withFloor(1));
    double[] reads =
        bench.compare(
            () -> loam.load("get", 256, bench.seconds).rate(),
            () -> etcd.load("get", 256, bench.seconds).rate());
    table.add(
        "Linearizable reads, 256 connections",
        "/s",
        reads[0],
        "etcd",
        reads[1],
        atLeast(10).withFloor(4));
    double[] alone =
        bench.compare(
            () -> 1e6 / loam.load("set", 1, bench.seconds).rate(),
            () -> 1e6 / etcd.load("set", 1, bench.seconds).rate());
    table.add("Write latency, 1 connection", "µs", alone[0], "etcd", alone[1], atMost(1));
    double[] failOvers = Bench.compare(20, loam::failOver, etcd::failOver);
    table.add(
        "Writes resume after the leader is killed, median of 20",
        "ms",
        failOvers[0],
        "etcd",
        failOvers[1],
        atMost(0.75).withFloor(1.1));
  }
}
