package dev.loam.server;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A server inside the test's process, on free ports, with a client for it. */
public final class TestServer implements AutoCloseable {
  public static final String TOKEN = "test-token";

  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final Server server;

  private TestServer(Server server) {
    this.server = server;
  }

  /** Starts on a store, with further arguments such as {@code --speedy=0} or {@code --no-auth}. */
  public static TestServer start(Path store, String... arguments) {
    return start(store, Map.of("LOAM_TOKEN", TOKEN), arguments);
  }

  /** Starts with this environment and no other. */
  public static TestServer start(Path store, Map<String, String> environment, String... arguments) {
    List<String> all = new ArrayList<>(List.of("--store", store.toString(), "--listen", "0"));
    all.addAll(List.of(arguments));
    try {
      return new TestServer(Server.start(all, environment));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public URI uri() {
    return server.uri();
  }

  /** Returns the URL of a listener, such as "speedy". */
  public URI uri(String listener) {
    return URI.create("http://" + ListenAddress.format(address(listener)));
  }

  public InetSocketAddress address(String listener) {
    return server.address(listener);
  }

  /** Sends a request to the native listener with the token, unless the headers have another. */
  public HttpResponse<String> send(String method, String path, String body, String... headers) {
    List<String> all = new ArrayList<>(List.of(headers));
    if (!all.contains("Authorization")) {
      all.addAll(List.of("Authorization", "Bearer " + TOKEN));
    }
    return send(method, URI.create(uri() + path), body, all.toArray(new String[0]));
  }

  public HttpResponse<String> get(String path, String... headers) {
    return send("GET", path, "", headers);
  }

  /** Sends a request with just these headers, given as names and values in turn. */
  public static HttpResponse<String> send(String method, URI uri, String body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(uri)
            .timeout(Duration.ofSeconds(60))
            .method(method, HttpRequest.BodyPublishers.ofString(body));
    for (int i = 0; i < headers.length; i += 2) {
      request.header(headers[i], headers[i + 1]);
    }
    return CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
  }

  /** Does what SIGHUP would. */
  public void reload() {
    server.reload();
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
