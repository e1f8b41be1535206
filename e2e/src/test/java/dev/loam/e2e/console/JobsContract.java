package dev.loam.e2e.console;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Steps, locks and queues. */
interface JobsContract {
  @Test
  default void aLockKeepsTheFocusWhileItsTableChanges(Site site, Browser browser) {
    site.send("POST", "/v1/locks/nightly/backup", "{\"holder\":\"db-1\",\"lease\":\"10m\"}");
    site.show("locks/nightly");
    browser.sees("#jobs", "nightly backup", "db-1", "running");
    browser.evaluate("document.querySelector('#jobs a').focus()");
    site.send("POST", "/v1/locks/nightly/audit", "{\"holder\":\"db-2\",\"lease\":\"10m\"}");
    browser.sees("#jobs", "db-2");
    browser.press(Keys.ENTER);
    browser.sees("#holders", "db-1", " left");
  }

  @Test
  default void aStepShowsItsNextRunAndWhatItsLastPrinted(Site site, Browser browser) {
    site.send("POST", "/v1/locks/hourly", "{\"verb\":\"every\",\"period\":\"1h\",\"id\":\"r1\"}");
    site.send("POST", "/v1/locks/hourly?finish", "{\"id\":\"r1\",\"output\":\"<b>all well</b>\"}");
    site.show("jobs/hourly");
    browser.sees("#jobs", "every", "done", "in 59m");
    browser.sees("#runs", "<b>all well</b>");
    browser.click("#jobs-failed");
    browser.sees("#jobs", "Nothing has failed");
  }

  @Test
  default void failedItemsAreShownAndRetried(Site site, Browser browser) {
    site.put("mail", "[{\"to\":9007199254740993},\"next\"]");
    site.send("POST", "/v1/locks/mail", "{\"verb\":\"claim\",\"id\":\"w1\"}");
    site.send(
        "POST",
        "/v1/locks/mail?finish",
        "{\"id\":\"w1\",\"ending\":\"failed\",\"giveUp\":true,\"exit\":67,\"output\":\"no such user\"}");
    site.show("jobs?failed=1");
    browser.sees("#jobs", "queue", "1 waiting, 1 failed");
    browser.click("#jobs", "mail");
    browser.sees("#failures", "{\"to\":9007199254740993}", "failed (67)", "no such user");
    browser.click("#retry button");
    browser.seesNo("#job-failures");
    assertThat(site.get("mail")).isEqualTo("[\"next\",{\"to\":9007199254740993}]");
  }
}
