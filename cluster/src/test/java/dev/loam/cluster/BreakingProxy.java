package dev.loam.cluster;

import dev.loam.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** Forwards a port, and hangs up once: on the first connection to carry more than so many bytes. */
final class BreakingProxy implements AutoCloseable {
  final InetSocketAddress target =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), Ports.free());

  private final ServerSocket listener;
  private final long limitBytes;
  private final AtomicBoolean hasBroken = new AtomicBoolean();

  /** Holds up each piece of data by this much for each of its bytes. */
  volatile long nanosPerByte;

  BreakingProxy(int port, long limitBytes) throws IOException {
    this.listener = new ServerSocket(port, 50, InetAddress.getLoopbackAddress());
    this.limitBytes = limitBytes;
    new Thread(this::accept).start();
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        Socket caller = listener.accept();
        new Thread(() -> serve(caller)).start();
      } catch (IOException closed) {
        return;
      }
    }
  }

  private void serve(Socket caller) {
    try (caller;
        Socket callee = new Socket(target.getAddress(), target.getPort())) {
      new Thread(() -> pump(callee, caller)).start();
      pump(caller, callee);
    } catch (IOException targetIsDown) {
      return;
    }
  }

  private void pump(Socket from, Socket to) {
    byte[] buffer = new byte[64 << 10];
    try (to) {
      to.setTcpNoDelay(true);
      long total = 0;
      for (int count = 0; count >= 0; count = from.getInputStream().read(buffer)) {
        total += count;
        if (total > limitBytes && hasBroken.compareAndSet(false, true)) {
          return;
        }
        LockSupport.parkNanos(count * nanosPerByte);
        to.getOutputStream().write(buffer, 0, count);
      }
    } catch (IOException hungUp) {
      return;
    }
  }

  boolean hasBroken() {
    return hasBroken.get();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
