package dev.loam.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.LoamException;
import dev.loam.MinuteJob;
import dev.loam.MovingRecords;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.e2e.cluster.Linearizability.Kind;
import dev.loam.e2e.cluster.Linearizability.Operation;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Clients that keep a record. Some read and write registers over HTTP, each at one node, whatever
 * becomes of it. Others append to a list through the library, which fails over and retries. One
 * keeps ledgers and offers to run a scheduled job.
 */
final class FaultWorkload implements AutoCloseable {
  static final int REGISTERS = 3;
  static final Key LIST = Key.of("list");

  /** Makes the log long enough that a node which was away may need a snapshot. */
  private static final Value BALLAST = Value.of("x".repeat(200 << 10));

  final List<Queue<Operation>> histories =
      Stream.<Queue<Operation>>generate(ConcurrentLinkedQueue::new).limit(REGISTERS).toList();
  final Set<Long> appended = ConcurrentHashMap.newKeySet();
  final Set<Long> perhapsAppended = ConcurrentHashMap.newKeySet();
  final Queue<MovingRecords> ledgers = new ConcurrentLinkedQueue<>();

  private final ProxiedCluster cluster;
  private final AtomicLong values = new AtomicLong(Linearizability.INITIAL);
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Future<?>> clients = new ArrayList<>();
  private volatile boolean isStopping;

  FaultWorkload(ProxiedCluster cluster) {
    this.cluster = cluster;
  }

  void start(Random seeds) {
    for (int i = 0; i < 3 * ProxiedCluster.SIZE; i++) {
      int node = i % ProxiedCluster.SIZE;
      Random random = new Random(seeds.nextLong());
      // Clients that only read are not held up by a write when their node is cut off.
      int writesInTen = i < ProxiedCluster.SIZE ? 0 : 5;
      clients.add(threads.submit(() -> useRegisters(node, writesInTen, random)));
    }
    for (int first = 0; first < ProxiedCluster.SIZE; first++) {
      List<URI> servers =
          new ArrayList<>(IntStream.range(0, ProxiedCluster.SIZE).mapToObj(cluster::uri).toList());
      Collections.rotate(servers, first);
      clients.add(threads.submit(() -> append(servers)));
      if (first == 0) {
        clients.add(threads.submit(() -> keepLedgers(servers)));
      }
    }
  }

  private Void useRegisters(int node, int writesInTen, Random random) throws InterruptedException {
    while (!isStopping) {
      int register = random.nextInt(REGISTERS);
      boolean isAnswered =
          random.nextInt(10) < writesInTen ? write(node, register) : read(node, register, "");
      Thread.sleep(isAnswered ? random.nextInt(10) : 100);
    }
    return null;
  }

  /** Writes a new value, and returns whether that was acknowledged. */
  boolean write(int node, int register) throws InterruptedException {
    long value = values.incrementAndGet();
    long start = System.nanoTime();
    int status;
    try {
      status =
          cluster.send(node, "PUT", "/v1/tree/r" + register, Long.toString(value)).statusCode();
    } catch (IOException noAnswer) {
      status = 504;
    }
    assertThat(status).isIn(200, 201, 204, 503, 504);
    // A refused write stays out of the history, so that a read of its value is a violation.
    if (status != 503) {
      long end = status == 504 ? Linearizability.NEVER : System.nanoTime();
      histories.get(register).add(new Operation(Kind.WRITE, value, start, end));
    }
    return status < 300;
  }

  /** Reads a register, and returns whether there was a result. */
  boolean read(int node, int register, String query) throws InterruptedException {
    long start = System.nanoTime();
    HttpResponse<String> response;
    try {
      response = cluster.send(node, "GET", "/v1/tree/r" + register + query, "");
    } catch (IOException noAnswer) {
      return false;
    }
    assertThat(response.statusCode()).as(response.body()).isIn(200, 404, 503);
    if (response.statusCode() != 503) {
      long value =
          response.statusCode() == 404
              ? Linearizability.INITIAL
              : Value.parse(response.body()).asLong();
      histories.get(register).add(new Operation(Kind.READ, value, start, System.nanoTime()));
    }
    return response.statusCode() != 503;
  }

  private Void append(List<URI> servers) throws InterruptedException {
    try (Store store = Loam.connect(servers, cluster.token, null)) {
      while (!isStopping) {
        long item = values.incrementAndGet();
        try {
          store.append(LIST, Value.of(item));
          appended.add(item);
          if (item % 4 == 0) {
            store.put(Key.of("ballast"), BALLAST);
          }
        } catch (LoamException e) {
          if (e.kind() == LoamException.Kind.OUTCOME_UNKNOWN) {
            perhapsAppended.add(item);
          } else if (e.kind() != LoamException.Kind.UNAVAILABLE) {
            throw e;
          }
        }
        Thread.sleep(10);
      }
    }
    return null;
  }

  /** A write in doubt may still arrive, so the work goes on in a new ledger after each failure. */
  private Void keepLedgers(List<URI> servers) throws InterruptedException {
    try (Store store = Loam.connect(servers, cluster.token, null)) {
      while (!isStopping) {
        try {
          MovingRecords ledger =
              new MovingRecords(Key.of("ledgers", "l" + values.incrementAndGet()));
          ledger.create(store);
          ledgers.add(ledger);
          for (int round = 0; !isStopping; round++) {
            ledger.work(store, round % 3 == 0);
            MinuteJob.offer(store);
            Thread.sleep(50);
          }
        } catch (LoamException e) {
          if (e.kind() != LoamException.Kind.OUTCOME_UNKNOWN
              && e.kind() != LoamException.Kind.UNAVAILABLE) {
            throw e;
          }
          Thread.sleep(100);
        }
      }
    }
    return null;
  }

  /** Stops the clients, and throws what any of them has failed with. */
  void finish() throws InterruptedException, ExecutionException {
    isStopping = true;
    for (Future<?> client : clients) {
      client.get();
    }
  }

  /** Throws at once what a client has failed with, so that a long run does not go on in vain. */
  void requireNoFailure() throws InterruptedException, ExecutionException {
    for (Future<?> client : clients) {
      if (client.isDone()) {
        client.get();
      }
    }
  }

  @Override
  public void close() {
    isStopping = true;
    threads.shutdownNow();
  }
}
