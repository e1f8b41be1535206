package dev.loam.e2e.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.loam.e2e.LoamServer;
import dev.loam.e2e.Sandbox;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A page of another origin, with nothing but what a browser has built in. */
@Tag("long")
class EventSourceTest {
  private static final String PAGE =
      """
      <!doctype html><link rel="icon" href="data:,"><p id="out"></p>
      <script type="module">
        const [server, token] = location.hash.slice(1).split(",");
        const call = (method, path, body) =>
          fetch(server + path, { method, body: JSON.stringify(body), headers: { Authorization: `Bearer ${token}` } });
        try {
          const { url } = await (await call("POST", "/v1/tickets", { url: "/v1/watch/é 1" })).json();
          const stream = new EventSource(server + url);
          stream.onmessage = (event) => out.append(event.data);
          await new Promise((opened) => (stream.onopen = opened));
          out.append(`tag ${(await call("PUT", "/v1/tree/é 1", "seen")).headers.get("ETag")}`);
        } catch (error) {
          out.append(error.name);
        }
      </script>
      """;

  @RegisterExtension final Sandbox box = new Sandbox();

  private static HttpServer site() throws IOException {
    HttpServer site =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    site.createContext(
        "/",
        exchange -> {
          exchange.getResponseHeaders().set("Content-Type", "text/html; charset=utf-8");
          exchange.sendResponseHeaders(200, 0);
          try (OutputStream body = exchange.getResponseBody()) {
            body.write(PAGE.getBytes(UTF_8));
          }
        });
    site.start();
    return site;
  }

  private static String origin(HttpServer site) {
    return "http://127.0.0.1:" + site.getAddress().getPort();
  }

  @Test
  void onlyANamedOriginWritesAndWatches() throws IOException {
    HttpServer named = site();
    HttpServer other = site();
    try (Browser browser = Browser.chromium(box)) {
      LoamServer server = LoamServer.start(box, "--allow-origin=" + origin(named));
      String page = "/#" + server.uri() + "," + server.token();
      browser.open(origin(other) + page);
      browser.sees("#out", "TypeError");
      browser.open(origin(named) + page);
      browser.sees("#out", "\"value\":\"seen\"", "tag \"1\"");
    } finally {
      named.stop(0);
      other.stop(0);
    }
  }
}
