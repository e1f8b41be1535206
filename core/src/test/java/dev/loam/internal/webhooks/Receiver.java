package dev.loam.internal.webhooks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.loam.Value;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** A subscriber on a free loopback port, which notes each call and answers as it is told to. */
public final class Receiver implements AutoCloseable {
  /** In place of a status: take the call and never answer it. */
  public static final int SILENCE = 0;

  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Notice> notices = new CopyOnWriteArrayList<>();
  private final AtomicInteger openCalls = new AtomicInteger();
  private final AtomicInteger mostOpenCalls = new AtomicInteger();
  private volatile int status = 200;

  /** One call, and the status that it was answered with. */
  public record Notice(String target, Headers headers, Value body, int status) {
    public long id() {
      return body.fetch("id").asLong();
    }

    public String text() {
      return body.fetch("params").asList().get(1).asString();
    }
  }

  public Receiver() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::answer);
    server.setExecutor(threads);
    server.start();
  }

  /** Waits for a condition, for longer than the busiest machine needs. */
  public static void eventually(Callable<Boolean> condition) {
    await()
        .atMost(Duration.ofMinutes(1))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(5))
        .until(condition);
  }

  public InetSocketAddress address() {
    return server.getAddress();
  }

  public String url() {
    return "http://127.0.0.1:" + address().getPort();
  }

  public Receiver answerWith(int nextStatus) {
    status = nextStatus;
    return this;
  }

  public List<Notice> notices() {
    return List.copyOf(notices);
  }

  /** Returns the texts of the calls that were answered with 200. */
  public List<String> accepted() {
    return notices.stream().filter(notice -> notice.status == 200).map(Notice::text).toList();
  }

  /** Waits until it has accepted so many calls, and returns their texts. */
  public List<String> awaitAccepted(int count) {
    eventually(() -> accepted().size() >= count);
    return accepted();
  }

  /** Returns the most calls that had begun and were not yet answered at one time. */
  public int mostCallsAtOnce() {
    return mostOpenCalls.get();
  }

  private void answer(HttpExchange exchange) throws IOException {
    mostOpenCalls.accumulateAndGet(openCalls.incrementAndGet(), Math::max);
    Value body = Value.parse(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
    int answer = status;
    String target = exchange.getRequestURI().toString();
    notices.add(new Notice(target, exchange.getRequestHeaders(), body, answer));
    if (answer != SILENCE) {
      openCalls.decrementAndGet();
      exchange.getResponseHeaders().add("Location", url() + "/elsewhere");
      exchange.sendResponseHeaders(answer, -1);
      exchange.close();
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdown();
  }
}
