package dev.loam.e2e.manual;

import com.sun.net.httpserver.HttpServer;
import dev.loam.e2e.LoamServer;
import dev.loam.e2e.Sandbox;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Keeps a page's examples to ports that the test has opened. The usual ports of Loam's listeners
 * become those of the page's server, and any other becomes that of a receiver that accepts all.
 */
final class ExamplePorts implements AutoCloseable {
  private static final Pattern PORT =
      Pattern.compile("((?:localhost|127\\.0\\.0\\.1)(?:[:/ ]|\", ))(\\d{4,5})\\b");

  private final HttpServer receiver;
  private final Map<String, Integer> standIns = new HashMap<>();

  ExamplePorts() throws IOException {
    receiver = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    receiver.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(204, -1);
          exchange.close();
        });
    receiver.start();
  }

  void startServer(Sandbox box) {
    LoamServer server =
        LoamServer.start(box, "--apocrypha=0", "--speedy=0", "--humus=0", "--scalaris=0");
    standIns.put("7373", server.uri().getPort());
    Map.of("9999", "apocrypha", "3023", "speedy", "3030", "humus", "8000", "scalaris")
        .forEach((usual, door) -> standIns.put(usual, server.port(door)));
  }

  String substitute(String text) {
    int other = receiver.getAddress().getPort();
    return PORT.matcher(text)
        .replaceAll(match -> match.group(1) + standIns.getOrDefault(match.group(2), other));
  }

  @Override
  public void close() {
    receiver.stop(0);
  }
}
