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
  default void aDeleteThatCannotBeUndoneSaysSoFirst(Site site, Browser browser) {
    site.put("mixed/forgetful?policy", "{\"history\":false}");
    site.put("mixed", "{\"forgetful\":{\"a\":1},\"kept\":2}");
    site.show("tree/mixed/forgetful/a");
    browser.click("#delete");
    browser.sees("dialog[open]", "cannot be undone");
    site.show("tree/mixed");
    browser.click("#delete");
    browser.sees("dialog[open]", "would not bring back");

    site.send("POST", "/v1/locks/migrated", "{\"verb\":\"once\",\"id\":\"m1\"}");
    site.send("POST", "/v1/locks/migrated?finish", "{\"id\":\"m1\"}");
    site.show("tree/migrated");
    browser.click("#delete");
    browser.sees("dialog[open]", "cannot be undone");
  }

  @Test
  default void aPastThatIsNotKeptIsNoOutage(Site site, Browser browser) {
    site.put("fleeting?ttl=1h", "{\"a\":1,\"b\":2}");
    site.show("tree/fleeting/a");
    browser.click("#delete");
    browser.click(CONFIRM);
    browser.sees("#undo", "Deleted");
    site.expire("fleeting");
    browser.click("#undo", "Undo");
    browser.sees("#undo-problem", "Nothing has come back");

    site.go("tree/fleeting?at=999999");
    browser.sees("#past-problem", "no revision 999999");
    browser.sees("#status", "live");
    browser.click("#present");
    browser.sees("#remark", "There is nothing");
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
