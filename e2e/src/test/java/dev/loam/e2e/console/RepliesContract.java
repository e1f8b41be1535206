package dev.loam.e2e.console;

import static dev.loam.e2e.console.Site.CONFIRM;
import static dev.loam.e2e.console.Site.PROBLEM;
import static dev.loam.e2e.console.Site.SELECTED;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Replies that come late, or never. */
interface RepliesContract {
  @Test
  default void aLostReplyIsAskedForAgain(Site site, Browser browser) {
    site.put("resent", "[]");
    site.show("tree/resent");
    browser.click("#add");
    browser.press("1");
    site.proxy().drop("/v1/txn", 3);
    browser.click(CONFIRM);
    browser.seesNo("dialog[open]");
    assertThat(site.get("resent")).isEqualTo("[1]");
  }

  @Test
  default void pressingAgainAfterLostRepliesCountsOnce(Site site, Browser browser) {
    site.put("again", "[]");
    site.show("tree/again");
    site.hurry();
    browser.click("#add");
    browser.press("1");
    site.proxy().drop("/v1/txn");
    browser.click(CONFIRM);
    browser.sees(PROBLEM, "may or may not");
    site.proxy().drop("/console/api/query");
    browser.click(CONFIRM);
    browser.seesNo("dialog[open]");
    browser.fill("#line", "again + 2" + Keys.ENTER);
    browser.sees("#output .problem", "may or may not");
    site.proxy().mend();
    browser.press(Keys.ENTER);
    browser.sees("#output", "(no output)");
    assertThat(site.get("again")).isEqualTo("[1,\"2\"]");

    // Once it is settled, the same words are another write.
    browser.press(Keys.ARROW_UP, Keys.ENTER);
    site.awaitValue("again", "[1,\"2\",\"2\"]");
  }

  @Test
  default void aSaveWhoseReplyIsLostIsNoConflict(Site site, Browser browser) {
    site.put("unheard", "1");
    site.show("tree/unheard");
    site.hurry();
    browser.click("#edit");
    browser.fill("#draft", "2");
    site.proxy().drop("/console/api/save");
    browser.click("#save");
    browser.sees("#edit-problem", "may or may not");
    browser.sees(SELECTED, "2");
    assertThat(browser.text("#conflict")).isEmpty();
    site.proxy().mend();
    browser.fill("#draft", "3");
    browser.click("#save");
    browser.seesNo("#editor");
    assertThat(site.get("unheard")).isEqualTo("3");
  }

  @Test
  default void typingDuringASlowSaveIsKept(Site site, Browser browser) {
    site.put("slow", "1");
    site.show("tree/slow");
    browser.click("#edit");
    browser.fill("#draft", "2");
    site.proxy().hold("/console/api/save");
    browser.pressControlEnter();
    browser.sees("#save[aria-busy]", "Save");
    browser.press("3");
    site.awaitValue("slow", "2");
    site.proxy().mend();
    browser.seesNo("#save[aria-busy]");
    assertThat(browser.value("#draft")).isEqualTo("23");
    browser.click("#save");
    site.awaitValue("slow", "23");
  }

  @Test
  default void aDeleteThatIsUnderWayCannotBeCancelled(Site site, Browser browser) {
    site.put("doomed", "1");
    site.show("tree/doomed");
    browser.click("#delete");
    site.proxy().hold("/v1/txn");
    browser.click(CONFIRM);
    browser.sees("dialog button[aria-disabled]", "Cancel");
    browser.evaluate("document.querySelector('dialog[open] button').click()");
    browser.press(Keys.ESCAPE, Keys.ESCAPE);
    browser.sees(CONFIRM + "[aria-busy]", "Delete");
    site.proxy().mend();
    browser.seesNo("dialog[open]");
  }

  @Test
  default void aFrozenServerIsSoonStaleAndNoMessageIsMissed(Site site, Browser browser) {
    site.show("topics/frozen");
    browser.sees("#listening", "Listening to frozen");
    site.proxy().hold(ReplyGate.ALL);
    site.send("POST", "/v1/topics/frozen", "\"meanwhile\"");
    browser.sees("#trouble", "has not answered for some seconds");
    browser.sees("#status", "stale");
    browser.sees("#listening", "Not listening");
    site.proxy().mend();
    browser.sees("#status", "live");
    browser.sees("#messages", "meanwhile");
  }
}
