package dev.loam.e2e.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Value;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Who may see what. */
interface SignInContract {
  @Test
  default void aSpentLinkAsksForATokenAndALimitedOneSeesOnlyItsPart(Site site, Browser browser) {
    site.put("team/a", "1");
    site.put("private", "2");
    String limited = site.box().loam("team", "--token-create", "--read-only").out().strip();
    site.show("tree");
    browser.click("#sign-out");
    browser.sees("#sign-in", "Token");
    browser.open(site.link());
    browser.sees("#sign-in-problem", "works once");
    browser.fill("#token", "wrong" + Keys.ENTER);
    browser.sees("#sign-in-problem", "token is wrong");
    browser.fill("#token", limited + Keys.ENTER);
    browser.sees("#tree", "team", "1 member");
    assertThat(browser.text("#app")).contains("read-only").doesNotContain("private", "Delete");
    browser.click("#sign-out");
    browser.sees("#sign-in", "Token");
    browser.fill("#token", site.token() + Keys.ENTER);
    browser.sees("#tree", "private");
  }

  @Test
  default void nothingRemainsOfATokenThatHasEnded(Site site, Browser browser) {
    site.put("first", "{\"secret\":\"hunter2\"}");
    site.put("second/note", "1");
    site.useToken(site.box().loam("first", "--token-create").out().strip());
    site.show("tree/first/secret");
    browser.click("#edit");
    browser.press(" hunter2", Keys.ESCAPE, ":", "first secret", Keys.ENTER);
    browser.sees("#output", "hunter2");
    site.go("search/first?text=hunter2");
    browser.sees("#hits", "hunter2");
    String id = Value.parse(site.box().loam("first", "--tokens").out()).fetch("id").asString();
    site.box().loam("--token-revoke", id).ok();
    browser.sees("#sign-in-problem", "no longer accepted");
    browser.fill("#token", site.box().loam("second", "--token-create").out().strip() + Keys.ENTER);
    browser.sees("#tree", "note");
    assertThat(
            browser.evaluate("document.body.outerHTML + location + JSON.stringify(sessionStorage)"))
        .doesNotContain("hunter2");
  }
}
