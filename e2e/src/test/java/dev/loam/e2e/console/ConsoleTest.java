package dev.loam.e2e.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Ports;
import dev.loam.Value;
import dev.loam.e2e.LoamServer;
import dev.loam.e2e.Sandbox;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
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
      browser.sees("#status", "stale");
      site.show("tree");
    }
  }

  @Test
  void fitsANarrowScreenInLightAndDark(Site site, Browser browser) throws IOException {
    site.put("looks/" + "long".repeat(30) + "?ttl=1h", Value.of("text ".repeat(99)).toJson());
    site.show("tree/looks/" + "long".repeat(30));
    browser.sees("#value", "text text");
    String background = "getComputedStyle(document.body).backgroundColor";
    browser.click("#theme");
    String dark = browser.evaluate(background);
    browser.photograph("dark");
    browser.click("#theme");
    assertThat(browser.evaluate(background)).isNotEqualTo(dark);
    browser.resize(360, 720);
    browser.photograph("narrow");
    String overflowing =
        browser.evaluate(
            "[...document.querySelectorAll('html, main, #tree, #inspector')]"
                + ".filter(each => each.scrollWidth > each.clientWidth).map(each => each.tagName)");
    browser.resize(1100, 640);
    assertThat(overflowing).isEqualTo("[]");
  }
}
