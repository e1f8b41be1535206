package dev.loam.e2e.console;

import static dev.loam.e2e.console.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The views of what goes on: topics and metrics. */
interface MonitoringContract {
  @Test
  default void aTopicIsHeardAcrossViewsAndReloads(Site site, Browser browser) {
    site.show("topics");
    browser.fill("#topic", "news" + Keys.ENTER);
    browser.sees("#listening", "Listening to news");
    eventually(() -> assertThat(site.proxy().connections("/console/api/changes")).isZero());
    browser.click("nav", "Tree");
    eventually(() -> assertThat(site.proxy().connections("/console/api/messages")).isZero());
    site.send("POST", "/v1/topics/news", "{\"id\":9007199254740993}");
    browser.click("nav", "Topics");
    browser.sees("#messages", "{\"id\":9007199254740993}");
    browser.reload();
    browser.sees("#listening", "Listening to news");
  }

  @Test
  default void listeningBeginsAfterAnOutageAndAMessageGoesOutOnce(Site site, Browser browser) {
    site.show("topics");
    site.hurry();
    site.proxy().drop("/console/api/messages");
    browser.fill("#topic", "alerts" + Keys.ENTER);
    browser.sees("#listening", "Not listening");
    site.proxy().drop("/v1/txn");
    browser.fill("#message", "41" + Keys.ENTER);
    browser.sees("#topic-problem", "may or may not");
    site.proxy().mend();
    browser.press(Keys.ENTER);
    eventually(() -> assertThat(browser.value("#message")).isEmpty());
    site.send("POST", "/v1/topics/alerts", "42");
    browser.sees("#messages li:first-child code", "42");
    assertThat(
            browser.evaluate(
                "[...document.querySelectorAll('#messages code')].map(c => c.textContent)"))
        .isEqualTo("[42, 41]");
  }

  @Test
  default void aSubscriberIsShownWithoutItsPassword(Site site, Browser browser) {
    String rest = site.proxy().uri().getAuthority() + "/hook";
    site.send("PUT", "/v1/topics/orders?subscriber=http://ada:hunter2@" + rest, "");
    site.show("topics");
    browser.sees("#subscribers", "orders", "http://ada:•••@" + rest);
    assertThat(browser.evaluate("document.body.outerHTML")).doesNotContain("hunter2");
  }

  @Test
  default void chartsRatesAndKnowsThatItIsNoCluster(Site site, Browser browser) {
    site.show("cluster");
    browser.sees("#members", "stands alone");
    browser.click("nav", "Metrics");
    eventually(() -> assertThat(browser.text("#charts")).containsPattern("median [0-9.,]+ ms"));
    assertThat(browser.text("#charts")).containsPattern("all [0-9.,]+/s").doesNotContain("NaN");
    assertThat(browser.text(".scale").lines()).hasSize(3);
  }
}
