package dev.loam.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;

/** One blocking connection on loopback, with just enough of HTTP, RESP and Apocrypha's framing. */
final class ProtocolClient implements Closeable {
  private final Socket socket;
  private final DataInputStream in;

  ProtocolClient(int port) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setTcpNoDelay(true);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  void setTimeout(int millis) throws IOException {
    socket.setSoTimeout(millis);
  }

  void send(String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(UTF_8));
  }

  String line() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int b = in.read(); b != '\n'; b = in.read()) {
      if (b < 0) {
        throw new EOFException();
      }
      line.append((char) b);
    }
    return line.toString().strip();
  }

  /** Reads up to and including the next line that starts with some text. */
  void skipThrough(String start) throws IOException {
    String line;
    do {
      line = line();
    } while (!line.startsWith(start));
  }

  /** Makes a request that must succeed, and returns the body of its reply. */
  String http(String method, String path, String body) throws IOException {
    send(
        method
            + " "
            + path
            + " HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: "
            + body.getBytes(UTF_8).length
            + "\r\n\r\n"
            + body);
    String status = line();
    int length = 0;
    for (String header = line(); !header.isEmpty(); header = line()) {
      String lower = header.toLowerCase(Locale.ROOT);
      if (lower.startsWith("content-length:")) {
        length = Integer.parseInt(lower.substring(15).strip());
      } else if (lower.startsWith("transfer-encoding:")) {
        length = -1;
      }
    }
    String reply = length < 0 ? chunks() : new String(in.readNBytes(length), UTF_8);
    if (!status.startsWith("HTTP/1.1 2")) {
      throw new IOException(status + " " + reply);
    }
    return reply;
  }

  private String chunks() throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    for (int size = -1; size != 0; line()) {
      size = Integer.parseInt(line(), 16);
      body.write(in.readNBytes(size));
    }
    return body.toString(UTF_8);
  }

  String apocrypha(List<String> words) throws IOException {
    byte[] query = (String.join("\n", words) + "\n").getBytes(UTF_8);
    socket
        .getOutputStream()
        .write(ByteBuffer.allocate(4 + query.length).putInt(query.length).put(query).array());
    String reply = new String(in.readNBytes(in.readInt()), UTF_8);
    if (reply.startsWith("error: ")) {
      throw new IOException(reply);
    }
    return reply;
  }

  /** Sends an inline command, and returns the first line of a reply that is no error. */
  String redis(String command) throws IOException {
    send(command + "\r\n");
    String reply = line();
    if (reply.startsWith("-")) {
      throw new IOException(reply);
    }
    return reply;
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
