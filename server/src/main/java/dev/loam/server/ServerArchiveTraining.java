package dev.loam.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.Map;

/**
 * Starts a server on a scratch store, twice, and sends it a few requests. The launcher notes which
 * classes that loads, and makes the class-data archive of them.
 */
public final class ServerArchiveTraining {
  private static final String REQUESTS =
      """
      PUT /v1/tree/a/b HTTP/1.1\r
      Host: localhost\r
      Authorization: Bearer rehearsal\r
      Content-Length: 3\r
      \r
      "c"GET /v1/tree/a?stat HTTP/1.1\r
      Host: localhost\r
      Authorization: Bearer rehearsal\r
      \r
      GET /v1/tree/a/b HTTP/1.1\r
      Host: localhost\r
      Authorization: Bearer rehearsal\r
      Connection: close\r
      \r
      """;

  private ServerArchiveTraining() {}

  /** Takes an empty directory. */
  public static void main(String[] arguments) throws IOException {
    List<String> options =
        List.of("--store", arguments[0] + "/store", "--listen", "0", "--apocrypha=0");
    for (int round = 0; round < 2; round++) {
      try (Server server = Server.start(options, Map.of("LOAM_TOKEN", "rehearsal"));
          Socket socket =
              new Socket(InetAddress.getLoopbackAddress(), server.address("http").getPort())) {
        socket.setSoTimeout(10_000);
        socket.getOutputStream().write(REQUESTS.getBytes(UTF_8));
        socket.getInputStream().transferTo(System.out);
      }
    }
    System.exit(0);
  }
}
