package dev.loam.e2e.console;

import static dev.loam.e2e.console.Browser.eventually;
import static dev.loam.e2e.console.Site.SELECTED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Ports;
import dev.loam.Value;
import dev.loam.e2e.LoamServer;
import dev.loam.e2e.Sandbox;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The console in Chromium. */
class ConsoleTest implements ConsoleContract {
  @RegisterExtension static final Site SITE = new Site(Browser::chromium);

  @Test
  void opensOnANodeThatLacksAMajority(Site site, Browser browser) throws IOException {
    try (Sandbox other = new Sandbox();
        ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String peers =
          "--peers=n1=127.0.0.1:%d,n2=127.0.0.1:%d".formatted(Ports.free(), silent.getLocalPort());
      browser.open(
          Site.linkOf(
              LoamServer.start(other, "--node=n1", peers, "--bootstrap", "--sign-in-link")));
      browser.click("nav", "Cluster");
      browser.sees("#cluster-facts", "n1", "none");
      browser.sees("#members", "n2", "127.0.0.1:" + silent.getLocalPort());
      browser.sees("#members tbody tr:last-child", "n2", "down");
      browser.sees("#status", "stale");
      site.show("tree");
    }
  }

  @Test
  @Tag("ci") // It starts three more servers.
  void aFollowerMarksAnotherThatIsKilledAndLinksToTheRest(Browser browser) throws IOException {
    String peers =
        "--peers=n1=127.0.0.1:%d,n2=127.0.0.1:%d,n3=127.0.0.1:%d"
            .formatted(Ports.free(), Ports.free(), Ports.free());
    try (Sandbox one = new Sandbox();
        Sandbox two = new Sandbox();
        Sandbox three = new Sandbox()) {
      List<LoamServer> nodes = new ArrayList<>();
      for (Sandbox box : List.of(one, two, three)) {
        nodes.add(
            LoamServer.start(
                box, "--node=n" + (nodes.size() + 1), peers, "--bootstrap", "--no-auth"));
      }
      eventually(
          () ->
              assertThat(nodes.get(0).send("POST", "/v1/cluster/leader", "\"n1\"").statusCode())
                  .isEqualTo(204));
      browser.open(nodes.get(1).uri() + "/#cluster");
      browser.sees("#cluster-facts", "n2 (follower)");
      browser.sees("#members tbody tr:last-child", "n3", "up");
      nodes.get(2).kill();
      browser.sees("#members tbody tr:last-child", "n3", "down");
      browser.click("#members", "n1");
      browser.sees("#cluster-facts", "n1 (leader)");
      browser.sees("#members tbody tr:last-child", "n3", "down");
    }
  }

  @Test
  void everyViewFitsANarrowScreen(Site site, Browser browser) throws IOException {
    String deep = "narrow/" + "level/".repeat(17) + "long".repeat(30);
    site.put(deep + "?ttl=1h", Value.of("text ".repeat(99)).toJson());
    site.send("POST", "/v1/locks/narrow/" + "job".repeat(30), "{\"lease\":\"10m\"}");
    site.send("PUT", "/v1/topics/narrow?subscriber=" + site.proxy().uri() + "/hook".repeat(30), "");
    site.newToken("{\"key\":[\"narrow\"],\"name\":\"%s\"}".formatted("name".repeat(25)));
    browser.resize(390, 660);
    try {
      site.show("tree/" + deep);
      browser.click("#edit");
      browser.finds("document.querySelector('%s .name').clientWidth > 80".formatted(SELECTED));
      browser.finds(
          "(({x, y}) => document.elementFromPoint(x + 9, y + 9).ariaSelected === 'true')"
              + "(document.querySelector('%s').getBoundingClientRect())".formatted(SELECTED));
      browser.finds(
          "(({x, y, height}) => document.elementFromPoint(x + 9, y + height - 2).id === 'save')"
              + "(document.querySelector('#save').getBoundingClientRect())");
      assertFits(browser, "tree");
      for (List<String> view :
          List.of(
              List.of("table", "/narrow", "level"),
              List.of("search", "/narrow?text=long", "text"),
              List.of("history", "/narrow", "put"),
              List.of("jobs", "/narrow", "running"),
              List.of("topics", "", "/hook/hook"),
              List.of("tokens", "", "namename"),
              List.of("metrics", "", "Heap"))) {
        site.go(view.get(0) + view.get(1));
        browser.sees("#" + view.get(0) + "-view", view.get(2));
        assertFits(browser, view.get(0));
      }
    } finally {
      browser.resize(1100, 640);
    }
  }

  @Test
  void hasALightAndADarkTheme(Site site, Browser browser) {
    site.show("tree");
    String background = "getComputedStyle(document.body).backgroundColor";
    browser.click("#theme");
    String dark = browser.evaluate(background);
    browser.click("#theme");
    assertThat(browser.evaluate(background)).isNotEqualTo(dark);
  }

  private static void assertFits(Browser browser, String view) throws IOException {
    browser.photograph("narrow-" + view);
    String overflowing =
        "[...document.querySelectorAll('html, main, #tree, #inspector, .stacked')]"
            + ".filter(each => each.scrollWidth > each.clientWidth).map(each => each.id || each.tagName)";
    assertThat(browser.evaluate(overflowing)).as(view).isEqualTo("[]");
  }
}
