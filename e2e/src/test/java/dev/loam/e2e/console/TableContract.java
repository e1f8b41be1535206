package dev.loam.e2e.console;

import static dev.loam.e2e.console.Browser.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The table of an object's members. */
interface TableContract {
  @Test
  default void filtersSortsAndPagesAndOffersAnIndex(Site site, Browser browser) {
    String person = "\"p%04d\":{\"age\":%d,\"home.town\":\"%s\"}";
    site.put(
        "people",
        IntStream.range(0, 1_200)
            .mapToObj(i -> person.formatted(i, i, i % 2 == 0 ? "Oslo" : "San José"))
            .collect(joining(",", "{", "}")));
    site.show("tree/people");
    browser.click("#as-table");
    browser.sees("#table-count", "1,200 members");
    browser.fill("#table-filter", "'home\\.town=San José' age>=1000" + Keys.ENTER);
    browser.sees("#table-count", "100 of 1,200");
    browser.click("#table-results", "age");
    browser.sees("#table-results [aria-sort=ascending]", "age");
    browser.press(Keys.ENTER);
    browser.sees("#table-results tbody tr", "p1199", "San José");
    browser.click("#table-next");
    browser.sees("#table-results tbody tr", "p1099");
    browser.click("#table-back");
    site.put("people/p1199/age", "123456789012345678901234567890");
    browser.sees("#table-results tbody tr", "123456789012345678901234567890");

    browser.reload();
    browser.sees("#table-results [aria-sort=descending]", "age");
    browser.sees("#table-index", "home\\.town, age");
    browser.click("#table-index button");
    browser.seesNo("#table-index");
    assertThat(site.get("people?find&explain&where=home%5C.town=Oslo&sort=age")).contains("index");
  }

  @Test
  default void downloadsWhatMatchesAndSaysWhatIsWrong(Site site, Browser browser) {
    site.put(
        "--sheet",
        "{\"a\":{\"n\":1,\"x\":\"one, two\"},\"b\":{\"n\":2,\"x\":\"\\\"three\\\" <b>\"}}");
    site.show("table/--sheet");
    browser.sees("#table-results tbody tr:last-child", "\t\"three\" <b>");
    site.go("table/--sheet?filter=n%3D1&columns=x");
    browser.sees("#table-count", "1 of 2");
    browser.click("#table-download button");
    Path file = site.box().directory().resolve("--sheet.csv");
    eventually(() -> assertThat(file).content().isEqualTo("\":name\",\"x\"\n\"a\",\"one, two\"\n"));
    browser.fill("#table-filter", "a..b=1" + Keys.ENTER);
    browser.sees("#table-problem", "is no field");
    assertThat(browser.text("#table-results")).isEmpty();
  }
}
