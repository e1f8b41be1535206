package dev.loam.internal.remote;

import dev.loam.internal.net.ClientTls;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import org.jspecify.annotations.Nullable;

/** A TCP connection, with or without TLS. */
final class TcpLink implements Link {
  private final Socket socket;
  private final InputStream input;
  private final OutputStream output;

  private TcpLink(Socket socket, Socket outermost) throws IOException {
    this.socket = socket;
    this.input = outermost.getInputStream();
    this.output = outermost.getOutputStream();
  }

  static Link open(String host, int port, @Nullable ClientTls tls, int readTimeoutMillis)
      throws IOException {
    Socket socket = new Socket(Proxy.NO_PROXY);
    try {
      socket.connect(new InetSocketAddress(host, port), readTimeoutMillis);
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(readTimeoutMillis);
      return new TcpLink(socket, tls == null ? socket : tls.secure(socket, host, port));
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  @Override
  public InputStream input() {
    return input;
  }

  @Override
  public void write(byte[] bytes, int from, int length) throws IOException {
    output.write(bytes, from, length);
  }

  @Override
  public void setReadTimeout(int millis) throws IOException {
    socket.setSoTimeout(millis);
  }

  @Override
  public boolean hasUnread() throws IOException {
    return socket.getInputStream().available() > 0;
  }

  /** Closes the socket beneath TLS, because closing TLS would wait for a stalled writer. */
  @Override
  public void close() throws IOException {
    socket.close();
  }
}
