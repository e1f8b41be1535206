package dev.loam.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** A connection that sends exactly the bytes it is given, and reads HTTP responses from it. */
public final class RawHttp implements AutoCloseable {
  /** The header lines that make a request acceptable to a {@link TestServer}. */
  public static final String USUAL =
      "Host: localhost\r\nAuthorization: Bearer " + TestServer.TOKEN + "\r\n";

  private final Socket socket = new Socket();
  private final InputStream in;
  private final StringBuilder stream = new StringBuilder();

  /** A response, whose header names are in lower case. */
  public record Received(int status, Map<String, String> headers, String body) {}

  public RawHttp(InetSocketAddress address) throws IOException {
    socket.setReceiveBufferSize(64 << 10);
    socket.connect(address);
    socket.setSoTimeout(60_000);
    in = new BufferedInputStream(socket.getInputStream());
  }

  /** Returns the text of a request with the usual headers. */
  public static String request(String method, String target, String body) {
    return "%s %s HTTP/1.1\r\n%sContent-Length: %d\r\n\r\n%s"
        .formatted(method, target, USUAL, body.length(), body);
  }

  public RawHttp send(String bytes) throws IOException {
    socket.getOutputStream().write(bytes.getBytes(ISO_8859_1));
    return this;
  }

  public void endOutput() throws IOException {
    socket.shutdownOutput();
  }

  /** Reads a response's head, and leaves its body. */
  public Received head() throws IOException {
    int status = Integer.parseInt(line().substring(9, 12));
    Map<String, String> headers = new HashMap<>();
    for (String line = line(); !line.isEmpty(); line = line()) {
      String[] parts = line.split(": ", 2);
      headers.put(parts[0].toLowerCase(Locale.ROOT), parts[1]);
    }
    return new Received(status, headers, "");
  }

  public Received receive() throws IOException {
    Received head = head();
    StringBuilder body = new StringBuilder();
    if (head.headers.containsKey("transfer-encoding")) {
      for (String chunk = chunk(); !chunk.isEmpty(); chunk = chunk()) {
        body.append(chunk);
      }
    } else {
      body.append(text(Integer.parseInt(head.headers.getOrDefault("content-length", "0"))));
    }
    return new Received(head.status, head.headers, body.toString());
  }

  /** Reads the next {@link #block} that is no heartbeat. */
  public Map<String, String> event() throws IOException {
    Map<String, String> fields = block();
    return fields.containsKey("") ? event() : fields;
  }

  /** Reads the fields of the next block of an event stream; none at the end of the stream. */
  public Map<String, String> block() throws IOException {
    while (stream.indexOf("\n\n") < 0) {
      String chunk = chunk();
      if (chunk.isEmpty()) {
        return Map.of();
      }
      stream.append(chunk);
    }
    String block = stream.substring(0, stream.indexOf("\n\n"));
    stream.delete(0, block.length() + 2);
    Map<String, String> fields = new HashMap<>();
    block.lines().map(line -> line.split(": ", 2)).forEach(pair -> fields.put(pair[0], pair[1]));
    return fields;
  }

  /** Reads all that comes until the server closes. */
  public String rest() throws IOException {
    return new String(in.readAllBytes(), UTF_8);
  }

  private String chunk() throws IOException {
    String chunk = text(Integer.parseInt(line(), 16));
    line();
    return chunk;
  }

  private String text(int length) throws IOException {
    byte[] bytes = in.readNBytes(length);
    if (bytes.length < length) {
      throw new EOFException();
    }
    return new String(bytes, UTF_8);
  }

  private String line() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int b = in.read(); b != '\n'; b = in.read()) {
      if (b < 0) {
        throw new EOFException();
      }
      line.append((char) b);
    }
    return line.toString().stripTrailing();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
