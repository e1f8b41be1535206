package dev.loam.e2e.console;

import static dev.loam.e2e.console.Browser.eventually;
import static dev.loam.e2e.console.Site.SELECTED;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Value;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Looking around in the tree, and searching it. */
interface BrowsingContract {
  @Test
  default void pagesThroughAWideObjectByKeyboard(Site site, Browser browser) {
    site.putWide("wide", 20_000);
    site.show("tree/wide");
    browser.sees(SELECTED, "wide", "members");
    browser.press(Keys.ARROW_RIGHT);
    browser.sees("#tree", "m00049");
    assertThat(browser.text("#tree")).doesNotContain("m00050");
    browser.sees("#remark", "too large");
    browser.press(Keys.PAGE_DOWN);
    browser.sees(SELECTED, "m00050");
    browser.press(Keys.ARROW_DOWN);
    browser.sees("#value", "51");
    browser.fill(".pager input", "m1999" + Keys.ENTER);
    browser.sees("#tree", "m19990", "m19999");
    site.show("tree/wide/m12345");
    browser.sees(SELECTED, "m12345");
  }

  @Test
  default void showsChangesAsTheyHappenAndCountsDown(Site site, Browser browser) {
    site.put("live/visit?idle=1h", "1");
    String stat = site.get("live/visit?stat");
    site.show("tree/live/visit");
    browser.sees(SELECTED, "visit", " left");
    site.box().loam("live", "fresh", "=", "from the shell");
    browser.sees("#tree", "from the shell");
    assertThat(site.get("live/visit?stat")).isEqualTo(stat);
    eventually(
        () ->
            assertThat(
                    Double.parseDouble(
                        browser.evaluate(
                            "document.querySelector('%s').style.getPropertyValue('--life')"
                                .formatted(SELECTED))))
                .isStrictlyBetween(0.5, 1.0));
    site.send("POST", "/v1/tree/live/visit?expire=1ms", "");
    browser.sees("#remark", "nothing at this key");
  }

  @Test
  default void storedTextIsNeverMarkup(Site site, Browser browser) {
    String markup = "<img src=x onerror=alert(1)>";
    site.put("markup", "{%1$s:%1$s}".formatted(Value.of(markup).toJson()));
    site.show("tree");
    browser.sees("#tree", "markup");
    browser.press("/");
    browser.fill("#search-text", "ONERROR" + Keys.ENTER);
    browser.sees("#hits", markup);
    browser.click("#hits a");
    browser.sees(SELECTED, markup);
    browser.sees("#value", markup);
    browser.press(":", "markup '" + markup + "'", Keys.ENTER);
    browser.sees("#output > div > div", markup);
    assertThat(browser.evaluate("document.querySelectorAll('main img, footer img').length"))
        .isEqualTo("0");
  }

  @Test
  default void aJumpGoesToTheMemberAndBackToThePageBefore(Site site, Browser browser) {
    site.putWide("paged", 500);
    site.put("paged/m00300%20b", "true");
    site.show("tree/paged/m00000");
    browser.fill(".pager input", "m00250" + Keys.ENTER);
    browser.sees(SELECTED, "m00250");
    assertThat(browser.url()).endsWith("#tree/paged/m00250");
    browser.click(".pager", "Back");
    browser.sees("#tree", "m00200", "m00249");
    browser.fill(".pager input", "'m00300 b'" + Keys.ENTER);
    browser.sees(SELECTED, "m00300 b");
    assertThat(browser.evaluate("document.querySelector('#path').textContent"))
        .isEqualTo("paged 'm00300 b'");
    browser.fill(".pager input", "z" + Keys.ENTER);
    browser.sees(".pager", "nothing from z on");
    browser.click(".pager", "First");
    browser.sees("#tree", "m00001");
    assertThat(
            browser.evaluate(
                "document.activeElement.textContent + document.activeElement.ariaDisabled"))
        .isEqualTo("Firsttrue");
  }

  @Test
  default void aSearchOutlastsAReloadAndAnOutage(Site site, Browser browser) {
    site.putWide("sought", 80);
    site.show("search");
    browser.fill("#search-key", "sought");
    browser.fill("#search-text", "M000" + Keys.ENTER);
    browser.sees("#search-status", "50 found");
    browser.reload();
    browser.sees("#search-status", "50 found");
    site.hurry();
    site.proxy().drop(ReplyGate.ALL);
    browser.click("#search-more");
    browser.sees("#search-problem", "does not answer");
    browser.sees("#status", "stale");
    site.proxy().mend();
    browser.sees("#status", "live");
    browser.seesNo("#search-problem");
    browser.click("#search-more");
    browser.sees("#search-status", "80 found");
  }

  @Test
  default void aSearchLeadsToAnItemDeepInAListAndIntoALongString(Site site, Browser browser) {
    site.put(
        "log",
        IntStream.range(0, 5_000)
            .mapToObj("{\"id\":\"e%d.\"}"::formatted)
            .collect(joining(",", "[", "]")));
    site.put("essay", Value.of("so ".repeat(999) + "needle").toJson());
    site.show("search/log?text=e4321.");
    browser.click("#hits", "log 4321 id");
    browser.sees(SELECTED, "e4321.");
    site.go("search/essay?text=needle");
    browser.sees("#hits", "so needle");
  }
}
