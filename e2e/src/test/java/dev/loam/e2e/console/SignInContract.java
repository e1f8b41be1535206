package dev.loam.e2e.console;

import static dev.loam.e2e.console.Browser.eventually;
import static dev.loam.e2e.console.Site.CONFIRM;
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
    String limited = site.newToken("{\"key\":[\"team\"],\"read_only\":true}");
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
    site.useToken(site.newToken("{\"key\":[\"first\"]}"));
    site.show("tree/first/secret");
    browser.click("#edit");
    browser.press(" hunter2", Keys.ESCAPE, ":", "first secret", Keys.ENTER);
    browser.sees("#output", "hunter2");
    site.go("search/first?text=hunter2");
    browser.sees("#hits", "hunter2");
    Value listed = Value.parse(site.send("GET", "/v1/tokens?key=first", "")).asList().get(0);
    site.send("DELETE", "/v1/tokens?id=" + listed.fetch("id").asString(), "");
    browser.sees("#sign-in-problem", "no longer accepted");
    browser.fill("#token", site.newToken("{\"key\":[\"second\"]}") + Keys.ENTER);
    browser.sees("#tree", "note");
    assertThat(
            browser.evaluate("document.body.outerHTML + location + JSON.stringify(sessionStorage)"))
        .doesNotContain("hunter2");
  }

  @Test
  default void aTokenIsCreatedOnceShownOnceAndRevoked(Site site, Browser browser) {
    site.put("guests/ada", "1");
    site.show("tokens");
    browser.click("#new-token");
    browser.press("visitor", Keys.TAB, "guests");
    site.proxy().drop("/console/api/token", 2);
    browser.click(CONFIRM);
    browser.sees("#made-token", "not shown again");
    browser.sees("#tokens", "visitor", "guests", " left");
    String secret = browser.value("#secret");
    assertThat(Value.parse(site.send("GET", "/v1/tokens?key=guests", "")).asList()).hasSize(1);
    browser.click("nav", "Tree");
    eventually(() -> assertThat(browser.value("#secret")).isEmpty());

    site.useToken(secret);
    site.show("tree");
    browser.sees("#tree", "guests", "ada");
    site.useToken(site.token());
    site.show("tokens");
    browser.click("#tokens tr:has(a[href='#tree/guests'])", "Revoke");
    browser.click(CONFIRM);
    eventually(() -> assertThat(site.send("GET", "/v1/tokens?key=guests", "")).isEqualTo("[]"));
  }
}
