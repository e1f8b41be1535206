package dev.loam.e2e.cluster;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;

/**
 * A proxy for the connections from one node to another. While it is cut it passes nothing, and
 * closes nothing, like a network that drops packets. What was held up arrives late afterwards.
 */
final class FaultyLink implements AutoCloseable {
  private final ServerSocket listener;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private boolean isCut;

  /** Forwards a port on some other loopback address to that port on 127.0.0.1. */
  FaultyLink(String address, int port) throws IOException {
    listener = new ServerSocket(port, 50, InetAddress.getByName(address));
    threads.execute(() -> accept(port));
  }

  private void accept(int port) {
    while (!listener.isClosed()) {
      try {
        Socket caller = listener.accept();
        Socket callee = new Socket();
        sockets.addAll(List.of(caller, callee));
        threads.execute(() -> serve(caller, callee, port));
      } catch (IOException | RejectedExecutionException closed) {
        return;
      }
    }
  }

  private void serve(Socket caller, Socket callee, int port) {
    try {
      awaitWhole();
      callee.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      threads.execute(() -> pump(callee, caller));
      pump(caller, callee);
    } catch (IOException | InterruptedException | RejectedExecutionException nodeIsDown) {
      hangUp(caller, callee);
    }
  }

  private void pump(Socket from, Socket to) {
    byte[] buffer = new byte[64 << 10];
    try {
      to.setTcpNoDelay(true);
      for (int count = 0; count >= 0; count = from.getInputStream().read(buffer)) {
        awaitWhole();
        to.getOutputStream().write(buffer, 0, count);
      }
      hangUp(from, to);
    } catch (IOException | InterruptedException broken) {
      hangUp(from, to);
    }
  }

  private void hangUp(Socket... ends) {
    for (Socket end : ends) {
      try (end) {
        sockets.remove(end);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private synchronized void awaitWhole() throws InterruptedException {
    while (isCut) {
      wait();
    }
  }

  synchronized void cut() {
    isCut = true;
  }

  synchronized void mend() {
    isCut = false;
    notifyAll();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
    hangUp(sockets.toArray(Socket[]::new));
  }
}
