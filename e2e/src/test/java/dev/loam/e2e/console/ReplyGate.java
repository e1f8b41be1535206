package dev.loam.e2e.console;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.regex.Pattern;

/**
 * Stands between a browser and a server. Every request reaches the server, but the replies to those
 * whose first line holds some text can be held back or dropped.
 */
final class ReplyGate implements AutoCloseable {
  /** Matches every request. */
  static final String ALL = "";

  private static final Pattern REQUEST_LINE = Pattern.compile("[A-Z]+ /\\S* HTTP/1\\.1");

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private String held;
  private String dropped;
  private int dropsLeft;

  ReplyGate(URI server) throws IOException {
    threads.execute(() -> accept(server));
  }

  URI uri() {
    return URI.create("http://127.0.0.1:" + listener.getLocalPort());
  }

  /** Delays replies until {@link #mend}. A frozen server looks the same. */
  synchronized void hold(String requests) {
    held = requests;
  }

  /** Hangs up in place of the next so many replies. */
  synchronized void drop(String requests, int count) {
    dropped = requests;
    dropsLeft = count;
  }

  /** Hangs up in place of replies until {@link #mend}, and ends the streams that match. */
  void drop(String requests) {
    drop(requests, Integer.MAX_VALUE);
    links.stream().filter(link -> link.request.contains(requests)).forEach(Link::hangUp);
  }

  synchronized void mend() {
    held = null;
    dropsLeft = 0;
    notifyAll();
  }

  /** Counts the open connections whose last request matches. */
  long connections(String requests) {
    return links.stream().filter(link -> link.request.contains(requests)).count();
  }

  private synchronized boolean passesReplyTo(String request) throws InterruptedException {
    while (held != null && request.contains(held)) {
      wait();
    }
    boolean isDropped = dropsLeft > 0 && request.contains(dropped);
    dropsLeft -= isDropped ? 1 : 0;
    return !isDropped;
  }

  private void accept(URI server) {
    try {
      while (!listener.isClosed()) {
        Link link = new Link(listener.accept(), new Socket(server.getHost(), server.getPort()));
        links.add(link);
        threads.execute(() -> link.pump(link.browser, link.server));
        threads.execute(() -> link.pump(link.server, link.browser));
      }
    } catch (IOException | RejectedExecutionException closed) {
      links.forEach(Link::hangUp);
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }

  /** One connection. Browsers do not pipeline, so a reply belongs to the last request. */
  private final class Link {
    final Socket browser;
    final Socket server;
    volatile String request = "";

    Link(Socket browser, Socket server) {
      this.browser = browser;
      this.server = server;
    }

    void pump(Socket from, Socket to) {
      byte[] buffer = new byte[64 << 10];
      try {
        to.setTcpNoDelay(true);
        for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
          if (from.equals(browser)) {
            String line = new String(buffer, 0, count, ISO_8859_1).lines().findFirst().orElse("");
            request = REQUEST_LINE.matcher(line).matches() ? line : request;
          } else if (!passesReplyTo(request)) {
            break;
          }
          to.getOutputStream().write(buffer, 0, count);
        }
        hangUp();
      } catch (IOException | InterruptedException broken) {
        hangUp();
      }
    }

    void hangUp() {
      try (browser;
          server) {
        links.remove(this);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
