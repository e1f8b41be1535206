package dev.loam.e2e.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Value;
import dev.loam.e2e.Extras;
import dev.loam.e2e.LoamServer;
import dev.loam.e2e.Running;
import dev.loam.e2e.Sandbox;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code examples/todo} in two browsers, served from another origin as its README says. */
@Tag("ci") // It starts two more browsers.
class TodoExampleTest {
  private static final String MARKUP = "<img src=x onerror=alert(1)> eggs";

  @RegisterExtension final Sandbox box = new Sandbox();

  @Test
  void twoPagesShareOneListThroughARestart() {
    String origin = serveExample();
    LoamServer server = LoamServer.start(box, "--allow-origin=" + origin);
    try (Browser ann = Browser.chromium(box);
        Browser bob = Browser.chromium(box)) {
      signIn(ann, origin, server);
      Value bobsToken = signIn(bob, origin, server);

      add(ann, "milk");
      bob.sees("ul", "milk");
      add(bob, MARKUP);
      ann.sees("li:nth-child(2)", MARKUP);
      bob.click("li:first-child input");
      ann.finds("document.querySelector('li input').checked");

      server.kill();
      ann.sees("#status", "1 left, offline");
      box.loam("todo", "script", "--set", "{\"text\": \"bread\", \"done\": false}").ok();
      server =
          LoamServer.start(box, "--allow-origin=" + origin, "--listen=" + server.uri().getPort());
      ann.sees("#status", "2 left, live");
      ann.click("#clear");
      bob.sees("li:first-child", MARKUP);
      bob.click("li:first-child button");
      ann.sees("li:only-child", "bread");

      server.send("DELETE", "/v1/tokens?id=" + bobsToken.fetch("id").asString(), "");
      bob.sees("#problem", "token");
      bob.seesNo("main");
      assertThat(ann.complaints()).isEmpty();
      assertThat(bob.complaints()).isEmpty();
    }
  }

  private String serveExample() {
    Extras.assume("python3");
    Running site =
        box.startBash(
            "cd '%s/examples/todo' && exec python3 -u -m http.server --bind 127.0.0.1 0"
                .formatted(Sandbox.PROJECT));
    return site.awaitOutput("/) ").out().replaceAll("(?s).*\\((http.*?)/\\).*", "$1");
  }

  private static Value signIn(Browser page, String origin, LoamServer server) {
    Value token = Value.parse(server.send("POST", "/v1/tokens", "{\"key\": [\"todo\"]}").body());
    page.open(origin);
    page.fill("#server", server.uri().toString());
    page.fill("#token", token.fetch("token").asString());
    page.click("#sign-in button");
    page.sees("#status", "0 left, live");
    return token;
  }

  private static void add(Browser page, String text) {
    page.fill("#text", text + "\n");
  }
}
