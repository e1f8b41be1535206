package dev.loam;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Ports for peers, which must be known before anybody listens on them. */
public final class Ports {
  /** The JVMs that run tests side by side each have a range of their own. */
  private static final int FIRST = 12_000 + Integer.getInteger("loam.test.fork", 0) % 2 * 10_000;

  /** Below the range from which the system gives ports out, so that none is taken meanwhile. */
  private static final AtomicInteger NEXT =
      new AtomicInteger(FIRST + ThreadLocalRandom.current().nextInt(8_000));

  private Ports() {}

  /** Returns the first of some free ports in a row. */
  public static synchronized int freeRange(int count) {
    int[] ports = IntStream.generate(Ports::free).limit(count).toArray();
    return ports[count - 1] == ports[0] + count - 1 ? ports[0] : freeRange(count);
  }

  public static int free() {
    try (ServerSocket probe =
        new ServerSocket(NEXT.incrementAndGet(), 1, InetAddress.getLoopbackAddress())) {
      return probe.getLocalPort();
    } catch (BindException taken) {
      return free();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
