package dev.loam.internal.webhooks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.topics.WebhookUrl;
import dev.loam.internal.net.ClientTls;
import dev.loam.internal.value.json.Data;
import dev.loam.internal.value.json.JsonWriter;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.UnknownHostException;
import java.util.Base64;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One attempt at a delivery: one POST on a connection of its own. It uses a plain socket because
 * the JDK's HTTP clients resolve the name themselves, so that the address that they connect to need
 * not be the one that {@link AddressGuard} has checked.
 */
final class WebhookCall {
  private static final Pattern STATUS_LINE = Pattern.compile("HTTP/1\\.\\d (\\d{3})\\b");
  private static final int MAX_REPLY_BYTES = 64 << 10;
  private static final int DRAIN_MILLIS = 200;

  private final WebhookUrl endpoint;
  private final AddressGuard guard;
  private @Nullable Socket socket;
  private volatile @Nullable String cancellation;
  private int replyBytes;

  WebhookCall(WebhookUrl endpoint, AddressGuard guard) {
    this.endpoint = endpoint;
    this.guard = guard;
  }

  /** Sends a message and waits for the reply. Returns why it failed, or null if it did not. */
  @Nullable String send(long id, Value body) {
    int status = 0;
    try (Socket connection = secure(connect())) {
      write(id, body, connection.getOutputStream());
      InputStream in = new BufferedInputStream(connection.getInputStream());
      status = readStatus(in);
      // Closing on unread bytes would reset the connection under a subscriber that is still
      // writing.
      connection.setSoTimeout(DRAIN_MILLIS);
      connection.shutdownOutput();
      in.readNBytes(MAX_REPLY_BYTES);
    } catch (UnknownHostException e) {
      return "the name " + endpoint.host() + " does not resolve";
    } catch (IOException e) {
      if (status == 0) {
        String cause = Objects.requireNonNullElse(e.getMessage(), e.getClass().getSimpleName());
        return Objects.requireNonNullElse(cancellation, cause.replaceAll("\\p{Cntrl}", " "));
      }
    }
    String note = status / 100 == 3 ? ", and redirects are not followed" : "";
    return status / 100 == 2 ? null : "the subscriber answered " + status + note;
  }

  /** Makes {@link #send} fail for this reason, from any thread, unless it has its answer. */
  synchronized void cancel(String reason) {
    cancellation = reason;
    try {
      if (socket != null) {
        socket.close();
      }
    } catch (IOException e) {
      cancellation = reason + "; " + e.getMessage();
    }
  }

  private Socket connect() throws IOException {
    IOException failure = new UnknownHostException();
    boolean wasTried = false;
    for (InetAddress address : InetAddress.getAllByName(endpoint.host())) {
      InetSocketAddress target = new InetSocketAddress(address, endpoint.port());
      Optional<String> refusal = guard.refusal(endpoint.host(), target);
      if (refusal.isPresent()) {
        failure = wasTried ? failure : new IOException("refused: " + refusal.get());
        continue;
      }
      Socket opened = open();
      try {
        opened.setTcpNoDelay(true);
        opened.connect(target);
        return opened;
      } catch (IOException e) {
        opened.close();
        failure = e;
        wasTried = true;
      }
    }
    throw failure;
  }

  private synchronized Socket open() throws IOException {
    if (cancellation != null) {
      throw new IOException(cancellation);
    }
    socket = new Socket(Proxy.NO_PROXY);
    return socket;
  }

  private Socket secure(Socket plain) throws IOException {
    try {
      endpoint.checkHostName();
      return endpoint.isSecure()
          ? new ClientTls(null).secure(plain, endpoint.host(), endpoint.port())
          : plain;
    } catch (IOException | LoamException e) {
      plain.close();
      throw new IOException(e.getMessage(), e);
    }
  }

  private void write(long id, Value body, OutputStream raw) throws IOException {
    StringBuilder head = new StringBuilder("POST " + endpoint.target() + " HTTP/1.1\r\n");
    head.append("Host: ").append(endpoint.authority()).append("\r\n");
    String credentials = endpoint.address().userInfo();
    if (credentials != null) {
      String encoded = Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8));
      head.append("Authorization: Basic ").append(encoded).append("\r\n");
    }
    head.append(WebhookDispatcher.ID_HEADER).append(": ").append(id).append("\r\n");
    head.append("Content-Type: application/json\r\nContent-Length: ")
        .append(JsonWriter.compactLength(Data.of(body)));
    head.append("\r\nUser-Agent: Loam\r\nConnection: close\r\n\r\n");
    OutputStream out = new BufferedOutputStream(raw);
    out.write(head.toString().getBytes(ISO_8859_1));
    JsonWriter.write(Data.of(body), 0, out);
    out.flush();
  }

  private int readStatus(InputStream in) throws IOException {
    while (true) {
      Matcher line = STATUS_LINE.matcher(readLine(in));
      if (!line.lookingAt()) {
        throw new IOException("the subscriber's reply is not HTTP");
      }
      int status = Integer.parseInt(line.group(1));
      if (status >= 200) {
        return status;
      }
      // An interim reply is headers only, and the real one follows.
      for (String header = readLine(in); !header.isBlank(); ) {
        header = readLine(in);
      }
    }
  }

  private String readLine(InputStream in) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new IOException("the subscriber closed the connection without a reply");
      } else if (++replyBytes > MAX_REPLY_BYTES) {
        throw new IOException("the subscriber's reply is not HTTP");
      }
      line.append((char) next);
    }
    replyBytes++;
    return line.toString();
  }
}
