package dev.loam.bench;

import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One connection for each thread that asks. */
final class ProtocolClients implements Closeable {
  private final int port;
  private final Map<Thread, ProtocolClient> wires = new ConcurrentHashMap<>();

  ProtocolClients(int port) {
    this.port = port;
  }

  ProtocolClient mine() throws IOException {
    ProtocolClient wire = wires.get(Thread.currentThread());
    if (wire == null) {
      wire = new ProtocolClient(port);
      wires.put(Thread.currentThread(), wire);
    }
    return wire;
  }

  @Override
  public void close() throws IOException {
    for (ProtocolClient wire : wires.values()) {
      wire.close();
    }
  }
}
