package dev.loam.e2e.console;

import static dev.loam.e2e.console.Browser.eventually;
import static dev.loam.e2e.console.Site.CONFIRM;
import static dev.loam.e2e.console.Site.PROBLEM;
import static dev.loam.e2e.console.Site.SELECTED;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Changing the tree while others change it too, and while its nodes expire. */
interface EditingContract {
  @Test
  default void anEditKeepsNumbersExactAndNoticesAConflict(Site site, Browser browser) {
    String exact = "{\"big\":123456789012345678901234567890,\"price\":1.10";
    site.put("edited", exact + "}");
    site.show("tree/edited");
    browser.sees("#value", "123456789012345678901234567890", "1.10");
    browser.press("e");
    browser.fill("#draft", exact + ",\"who\":\"me\"}");
    site.put("edited/who", "\"them\"");
    browser.sees("#conflict", "has changed");
    browser.fill("#draft", "{oops");
    browser.click("#overwrite");
    browser.sees("#edit-problem", "not JSON");
    browser.fill("#draft", exact + ",\"who\":\"me\"}");
    browser.click("#save");
    browser.sees("#edit-problem", "Not saved");
    assertThat(site.get("edited/who")).isEqualTo("\"them\"");
    browser.click("#overwrite");
    browser.sees("#value", "\"me\"");
    assertThat(site.get("edited")).isEqualTo(exact + ",\"who\":\"me\"}");
  }

  @Test
  default void addsAndDeletesANameThatNoUrlCanHold(Site site, Browser browser) {
    site.put("dots/kept", "1");
    site.show("tree/dots");
    browser.sees(SELECTED, "dots");
    browser.press("a");
    browser.fill("dialog [name=member]", "..");
    browser.fill("dialog [name=json]", "9007199254740993");
    browser.click(CONFIRM);
    browser.sees(SELECTED, "..", "9007199254740993");
    browser.click("#expire");
    browser.click("dialog option[value=ttl]");
    browser.click(CONFIRM);
    browser.sees("#facts", "ttl 1h");
    browser.click("#delete");
    browser.click(CONFIRM);
    browser.sees(SELECTED, "dots", "1 member");
    eventually(() -> assertThat(site.get("dots")).isEqualTo("{\"kept\":1}"));
  }

  @Test
  default void whatHasExpiredIsNotBroughtBackByAddingToIt(Site site, Browser browser) {
    for (String empty : List.of("[]", "{}")) {
      site.put("brief?ttl=1h", empty);
      site.show("tree/brief");
      browser.click("#add");
      browser.press(empty.equals("{}") ? "name" + Keys.TAB + "1" : "1");
      site.expire("brief");
      browser.pressControlEnter();
      browser.sees(PROBLEM, "brief is gone");
      assertThat(site.get("brief")).isEqualTo("missing");
    }
  }

  @Test
  default void overwritingLeavesOutAMemberThatHasExpired(Site site, Browser browser) {
    site.put("cart", "{\"kept\":1,\"offer\":{\"code\":2}}");
    site.show("tree/cart");
    browser.click("#edit");
    browser.fill("#draft", "{\"kept\":1.10,\"offer\":{\"code\":2}}");
    site.expire("cart/offer/code");
    browser.click("#overwrite");
    browser.sees("dialog[open]", "expired or were deleted", "offer code");
    browser.click(CONFIRM);
    site.awaitValue("cart", "{\"kept\":1.10,\"offer\":{}}");
  }

  @Test
  default void aDraftIsMarkedAndOutlastsItsKey(Site site, Browser browser) {
    site.put("drafted/note?ttl=1h", "1");
    site.show("tree/drafted/note");
    browser.click("#edit");
    browser.fill("#draft", "2");
    site.go("tree/drafted");
    browser.sees(".row.unsaved", "note");
    site.expire("drafted/note");
    browser.reload();
    browser.click("#drafts", "drafted note");
    browser.sees("#conflict", "gone");
    assertThat(browser.text("#editor")).doesNotContain("Overwrite", "Save");
    browser.click("#recreate");
    browser.click("dialog option[value=ttl]");
    browser.click(CONFIRM);
    browser.sees("#facts", "ttl 1h");
    browser.seesNo("#drafts");
    assertThat(site.get("drafted/note")).isEqualTo("2");
  }

  @Test
  default void aBusySubtreeCanBeDeletedAnyway(Site site, Browser browser) {
    site.put("busy/count", "1");
    site.show("tree/busy");
    browser.click("#delete");
    site.put("busy/count", "2");
    browser.click(CONFIRM);
    browser.sees(PROBLEM, "has changed");
    site.put("busy/count", "3");
    browser.click("dialog[open]", "Delete anyway");
    site.awaitValue("busy", "missing");
  }

  @Test
  default void anItemIsEditedWhileItsListGrowsButNotOnceItHasShifted(Site site, Browser browser) {
    site.put(
        "items",
        IntStream.range(0, 300).mapToObj(Integer::toString).collect(joining(",", "[", "]")));
    site.show("tree/items/250");
    browser.click("#edit");
    browser.fill("#draft", "\"mine\"");
    site.send("POST", "/v1/tree/items", "300");
    browser.click("#save");
    browser.seesNo("#editor");
    assertThat(site.get("items/250")).isEqualTo("\"mine\"");

    browser.click("#edit");
    browser.fill("#draft", "\"again\"");
    site.send("POST", "/v1/tree/items?shift", "");
    browser.click("#save");
    browser.sees("#edit-problem", "Not saved");
    assertThat(site.get("items/250")).isEqualTo("251");
  }

  @Test
  default void renamesButReplacesNothingUnasked(Site site, Browser browser) {
    site.put("pets", "{\"cat\":{\"legs\":4},\"hen\":2}");
    site.show("tree/pets/cat");
    browser.click("#move");
    browser.press("hen", Keys.ENTER);
    browser.sees(PROBLEM, "taken");
    browser.fill("dialog [name=to]", "pets 'old cat'" + Keys.ENTER);
    browser.sees(SELECTED, "old cat");
    assertThat(site.get("pets")).isEqualTo("{\"hen\":2,\"old cat\":{\"legs\":4}}");
  }

  @Test
  default void aPolicyChangesOnlyInTheGroupsThatWereTouched(Site site, Browser browser) {
    site.put("ruled", "{}");
    site.show("tree/ruled");
    browser.click("#policy");
    browser.finds("!document.querySelector('dialog [name=span]').checkVisibility()");
    site.put("ruled?policy", "{\"unique\":[\"mail\"]}");
    browser.click("dialog option[value=idle]");
    browser.fill("dialog [name=span]", "30m");
    browser.fill("dialog [name=index]", "age\ncity, age");
    browser.click(CONFIRM);
    browser.sees("#facts", "idle 30m", "index age and city, age", "unique mail");
    browser.click("#policy");
    browser.click("dialog option[value='']");
    browser.click(CONFIRM);
    site.awaitValue(
        "ruled?policy", "{\"index\":[\"age\",[\"city\",\"age\"]],\"unique\":[\"mail\"]}");
  }
}
