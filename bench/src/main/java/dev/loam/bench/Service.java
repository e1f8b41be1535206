package dev.loam.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A server on loopback that a suite has started, and the load generator's way to it. */
final class Service {
  private static final String LOAD = Bench.HOME.resolve("bench/target/load").toString();

  /** What shows that the server answers. */
  interface Probe {
    String ask(ProtocolClient wire) throws IOException;
  }

  /** What one run of the load generator gave. */
  record Load(double rate, double p99Millis) {}

  /** How many keys there are, and the load generator's word for how it names and picks them. */
  record Keys(int count, String shape) {
    static Keys grouped(int count) {
      return new Keys(count, "grouped");
    }

    static Keys skewed(int count) {
      return new Keys(count, "skewed");
    }

    static Keys flat(int count) {
      return new Keys(count, "flat");
    }
  }

  final int port;
  private final Bench bench;
  private final List<String> command;
  private final Probe probe;
  private Process process;

  private Service(Bench bench, int port, List<String> command, Probe probe) throws IOException {
    this.bench = bench;
    this.port = port;
    this.command = command;
    this.probe = probe;
    this.process = bench.start(command);
  }

  static Service loam(Bench bench, Path store, String... options) throws IOException {
    return loam(bench, Bench.HOME, store, options);
  }

  /** Starts the server of a built checkout. */
  static Service loam(Bench bench, Path checkout, Path store, String... options)
      throws IOException {
    int port = Bench.freePort();
    List<String> command =
        new ArrayList<>(
            List.of(
                checkout.resolve("bin/loam-server").toString(),
                "--store",
                store.toString(),
                "--no-auth",
                "--listen",
                "127.0.0.1:" + port));
    command.addAll(List.of(options));
    return new Service(bench, port, command, wire -> wire.http("GET", "/v1/tree?stat", ""));
  }

  static Service redis(Bench bench) throws IOException {
    return redis(bench, "redis-server", 1);
  }

  /** Starts Redis or a fork of it, which syncs every write. */
  static Service redis(Bench bench, String program, int ioThreads) throws IOException {
    int port = Bench.freePort();
    Path directory = Files.createDirectory(bench.path("redis-" + port));
    return new Service(
        bench,
        port,
        List.of(
            program,
            "--io-threads",
            "" + ioThreads,
            "--bind",
            "127.0.0.1",
            "--port",
            "" + port,
            "--dir",
            directory.toString(),
            "--appendonly",
            "yes",
            "--appendfsync",
            "always",
            "--save",
            ""),
        wire -> wire.redis("EXISTS a"));
  }

  /** Starts one member of the cluster whose peer ports are given. */
  static Service etcd(Bench bench, int index, int... peerPorts) throws IOException {
    int port = Bench.freePort();
    List<String> members = new ArrayList<>();
    for (int i = 0; i < peerPorts.length; i++) {
      members.add("n" + i + "=http://127.0.0.1:" + peerPorts[i]);
    }
    String client = "http://127.0.0.1:" + port;
    String peer = "http://127.0.0.1:" + peerPorts[index];
    return new Service(
        bench,
        port,
        List.of(
            "etcd",
            "--name",
            "n" + index,
            "--data-dir",
            bench.path("etcd-" + port).toString(),
            "--listen-client-urls",
            client,
            "--advertise-client-urls",
            client,
            "--listen-peer-urls",
            peer,
            "--initial-advertise-peer-urls",
            peer,
            "--initial-cluster",
            String.join(",", members),
            "--auto-compaction-retention",
            "10s"),
        wire -> wire.http("POST", "/v3/kv/range", "{\"key\":\"YQ==\"}"));
  }

  /** Starts the load generator's own server, which stores nothing. */
  static Service echo(Bench bench) throws IOException {
    int port = Bench.freePort();
    return new Service(bench, port, List.of(LOAD, "echo", "" + port), wire -> "");
  }

  String url() {
    return "http://127.0.0.1:" + port;
  }

  Process process() {
    return process;
  }

  Service ready() throws Exception {
    Bench.await(() -> ask(probe));
    return this;
  }

  String ask(Probe question) throws IOException {
    try (ProtocolClient wire = new ProtocolClient(port)) {
      wire.setTimeout(10_000);
      return question.ask(wire);
    }
  }

  void kill() throws InterruptedException {
    process.destroyForcibly().waitFor();
  }

  /** Starts the server again, and returns the milliseconds until it answers a read. */
  double restart() throws Exception {
    long start = System.nanoTime();
    process = bench.start(command.stream().filter(word -> !word.equals("--bootstrap")).toList());
    ready();
    return Bench.secondsSince(start) * 1000;
  }

  static Load load(
      String protocol,
      int port,
      String work,
      int connections,
      int inFlight,
      double seconds,
      int keys)
      throws Exception {
    return load(protocol, port, work, connections, inFlight, seconds, Keys.grouped(keys));
  }

  static Load load(
      String protocol,
      int port,
      String work,
      int connections,
      int inFlight,
      double seconds,
      Keys keys)
      throws Exception {
    String printed =
        Bench.output(
            LOAD,
            protocol,
            "" + port,
            work,
            "" + connections,
            "" + inFlight,
            "" + seconds,
            "" + keys.count,
            keys.shape);
    double[] figures =
        Arrays.stream(printed.strip().split(" ", -1)).mapToDouble(Double::parseDouble).toArray();
    return new Load(figures[0], figures[2] / 1000);
  }
}
