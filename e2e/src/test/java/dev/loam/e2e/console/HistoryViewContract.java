package dev.loam.e2e.console;

import static dev.loam.e2e.console.Site.CONFIRM;
import static dev.loam.e2e.console.Site.PROBLEM;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** A key's past, and the ways back to it. */
interface HistoryViewContract {
  @Test
  default void showsWhoChangedWhatAndTheTreeAsItWasAndReverts(Site site, Browser browser) {
    site.useToken(site.newToken("{\"key\":[\"shop\"],\"name\":\"grace\"}"));
    site.put("shop/config", "{\"price\":1.10,\"tax\":7}");
    site.show("tree/shop/config");
    browser.click("#edit");
    browser.fill("#draft", "{\"price\":2,\"note\":\"<i>\"}");
    browser.click("#save");
    browser.seesNo("#editor");
    browser.press("h");
    browser.sees("#commits .chosen", "grace");
    browser.sees("#commit-results", "shop config price", "1.10", "shop config tax", "\"<i>\"");
    browser.click("#tree-before");
    browser.sees("#tree", "price", "1.10", "tax");
    assertThat(browser.text("#inspector")).doesNotContain("Edit");

    browser.click("#revert");
    browser.sees("dialog del", "\"<i>\"");
    site.put("shop/config/late", "true");
    browser.click(CONFIRM);
    browser.sees(PROBLEM, "has changed");
    browser.sees("dialog .difference", "shop config late");
    browser.click("dialog[open]", "Revert anyway");
    site.awaitValue("shop/config", "{\"price\":1.10,\"tax\":7}");
  }

  @Test
  default void aDeleteCanBeUndoneUnlessItsKeyIsWrittenAgain(Site site, Browser browser) {
    site.put("oops", "{\"list\":[1,2,3]}");
    for (String key : List.of("oops/list/1", "oops")) {
      site.show("tree/" + key);
      browser.click("#delete");
      browser.sees("dialog[open]", "can undo");
      browser.click(CONFIRM);
      browser.click("#undo", "Undo");
      browser.seesNo("#undo");
      assertThat(site.get("oops")).isEqualTo("{\"list\":[1,2,3]}");
    }
    browser.sees("#value", "list");
    browser.click("#delete");
    browser.click(CONFIRM);
    browser.sees("#undo", "Deleted oops");
    site.put("oops", "\"newer\"");
    browser.click("#undo", "Undo");
    browser.sees("#undo-problem", "written since");
    assertThat(site.get("oops")).isEqualTo("\"newer\"");
  }

  @Test
  default void aDeleteWithoutHistorySaysSoFirst(Site site, Browser browser) {
    site.put("forgetful?policy", "{\"history\":false}");
    site.put("forgetful/a", "1");
    site.show("tree/forgetful/a");
    browser.click("#delete");
    browser.sees("dialog[open]", "cannot be undone");
  }

  @Test
  default void pagesBackThroughALongHistory(Site site, Browser browser) {
    for (int i = 0; i < 30; i++) {
      site.put("counted", "\"v" + i + "\"");
    }
    site.show("history/counted");
    browser.sees("#commits", "v29");
    browser.click("#older");
    browser.sees("#commits", "\"v4\"", "\"v0\"");
    browser.click("#commits tbody tr:nth-child(2) a");
    browser.sees("#commit-results ins", "\"v3\"");
    browser.reload();
    browser.sees("#commit-results del", "\"v2\"");
  }
}
