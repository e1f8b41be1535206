package dev.loam.e2e.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Value;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The line that takes the words of {@code loam}. */
interface QueryLineContract {
  @Test
  default void theQueryLineSplitsWordsAsAShellDoes(Site site, Browser browser) {
    site.show("tree");
    browser.press(":", "words = a\\ b '' \"c\\\"d\" $'e\\nf' g#h # remark", Keys.ENTER);
    browser.sees("#output", "(no output)");
    assertThat(site.get("words")).isEqualTo("[\"a b\",\"\",\"c\\\"d\",\"e\\nf\",\"g#h\"]");
    browser.press("words --nonsense", Keys.ENTER);
    browser.sees("#output .problem", "no option or operator");
    assertThat(browser.text("#output")).doesNotContain("--help");
    browser.press("loam pasted --incr 4321", Keys.ENTER);
    browser.sees("#output > div:last-child > div", "4321");
    assertThat(site.get("pasted")).isEqualTo("4321");
  }

  @Test
  default void pastedLinesRunInTurnUntilOneIsRefused(Site site, Browser browser) {
    site.show("tree");
    browser.press(":");
    String pasted =
        """
        $ loam lines a = $'\\U0001F600'
        # a remark
        lines b = 2
        lines c = 'open
        lines d = 4
        """;
    browser.evaluate(
        "document.execCommand('insertText', false, " + Value.of(pasted).toJson() + ")");
    browser.press(Keys.ENTER);
    browser.sees("#output > div:last-child .problem", "ends inside quotes", "were not run");
    assertThat(site.get("lines")).isEqualTo("{\"a\":\"😀\",\"b\":\"2\"}");
  }
}
