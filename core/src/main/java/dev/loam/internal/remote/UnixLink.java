package dev.loam.internal.remote;

import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;

/**
 * A Unix socket. It waits in selectors, because a blocking channel has no timeout and is closed by
 * an interrupt.
 */
final class UnixLink extends InputStream implements Link {
  private final SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX);
  private final Selector readable = Selector.open();
  private final Selector writable = Selector.open();
  private volatile int readTimeoutMillis;

  private UnixLink() throws IOException {}

  static Link open(String path, int readTimeoutMillis) throws IOException {
    UnixLink link = new UnixLink();
    try {
      link.readTimeoutMillis = readTimeoutMillis;
      link.channel.configureBlocking(false);
      if (!link.channel.connect(UnixDomainSocketAddress.of(path))) {
        throw new IOException("it takes no more connections");
      }
      link.channel.register(link.readable, SelectionKey.OP_READ);
      link.channel.register(link.writable, SelectionKey.OP_WRITE);
      return link;
    } catch (IOException e) {
      link.close();
      throw e;
    }
  }

  @Override
  public InputStream input() {
    return this;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] bytes, int from, int length) throws IOException {
    ByteBuffer buffer = ByteBuffer.wrap(bytes, from, length);
    long startNanos = System.nanoTime();
    int count = channel.read(buffer);
    for (; count == 0 && length > 0; count = channel.read(buffer)) {
      await(readable, startNanos);
    }
    return count;
  }

  @Override
  public void write(byte[] bytes, int from, int length) throws IOException {
    ByteBuffer buffer = ByteBuffer.wrap(bytes, from, length);
    long startNanos = System.nanoTime();
    for (channel.write(buffer); buffer.hasRemaining(); channel.write(buffer)) {
      await(writable, startNanos);
    }
  }

  @Override
  public void setReadTimeout(int millis) {
    readTimeoutMillis = millis;
  }

  @Override
  public boolean hasUnread() throws IOException {
    return channel.read(ByteBuffer.allocate(1)) != 0;
  }

  @Override
  public void close() throws IOException {
    try (readable;
        writable) {
      channel.close();
    }
  }

  private void await(Selector selector, long startNanos) throws IOException {
    long leftMillis = readTimeoutMillis - (System.nanoTime() - startNanos) / 1_000_000;
    if (leftMillis <= 0) {
      throw new SocketTimeoutException();
    }
    boolean wasInterrupted = Thread.interrupted();
    try {
      selector.select(leftMillis);
      selector.selectedKeys().clear();
    } catch (ClosedSelectorException e) {
      throw new IOException("the connection was closed", e);
    } finally {
      if (wasInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
