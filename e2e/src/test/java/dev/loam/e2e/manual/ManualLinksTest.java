package dev.loam.e2e.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.e2e.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every link between the manual's pages must lead to a file, and to a heading if it names one. */
class ManualLinksTest {
  private static final Pattern CODE = Pattern.compile("```.*?```", Pattern.DOTALL);
  private static final Pattern LOCAL_LINK = Pattern.compile("]\\(([^:#) ]*)(?:#([^) ]+))?\\)");
  private static final Pattern HEADING = Pattern.compile("^#+ (.*)", Pattern.MULTILINE);

  @Test
  void everyLinkLeadsSomewhere() throws IOException {
    List<String> broken = new ArrayList<>();
    for (ManualPage page : ManualPage.all()) {
      brokenLinks(page.file())
          .forEach(link -> broken.add(Sandbox.PROJECT.relativize(page.file()) + ": " + link));
    }
    assertThat(broken).isEmpty();
  }

  @Test
  void missingFilesAndHeadingsAreNoticed(@TempDir Path directory) throws IOException {
    Path page =
        Files.writeString(
            directory.resolve("a.md"),
            """
            # Why `-r`?
            [good](#why--r), [good](a.md), [bad](b.md), [bad](a.md#other), [far](https://example.org)
            """);
    assertThat(brokenLinks(page)).containsExactly("](b.md)", "](a.md#other)");
  }

  private static List<String> brokenLinks(Path page) throws IOException {
    List<String> broken = new ArrayList<>();
    for (MatchResult link : LOCAL_LINK.matcher(prose(page)).results().toList()) {
      Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
      String anchor = link.group(2);
      if (!Files.exists(target) || (anchor != null && !anchors(target).contains(anchor))) {
        broken.add(link.group());
      }
    }
    return broken;
  }

  /** Returns the anchors that GitHub gives to the page's headings. */
  private static List<String> anchors(Path page) throws IOException {
    return HEADING
        .matcher(prose(page))
        .results()
        .map(heading -> heading.group(1).toLowerCase(Locale.ROOT))
        .map(title -> title.replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  private static String prose(Path page) throws IOException {
    return CODE.matcher(Files.readString(page)).replaceAll("");
  }
}
