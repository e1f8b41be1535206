package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs {@code examples/tracker}. */
class TrackerExampleTest {
  private static final String LIBRARIES = System.getProperty("java.class.path");

  @RegisterExtension final Sandbox box = new Sandbox();

  @Test
  void issuesAreOpenedListedAndArchived() {
    String source = Sandbox.PROJECT.resolve("examples/tracker/Tracker.java").toString();
    String[] options = {"-proc:none", "-cp", LIBRARIES, "-d", box.directory().toString(), source};
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, options)).isZero();

    tracker("user", "ann", "ann@example.org").ok();
    assertThat(tracker("user", "bob", "ann@example.org").err()).contains("ann", "unique");
    assertThat(tracker("open", "ann", "Slow", "bug", "speed").ok()).isEqualTo("1\n");
    try (Store store = Loam.open(box.store())) {
      for (int id = 2; id <= 22; id++) {
        Value issue = Value.parse("{\"state\": \"open\", \"title\": \"Another\"}");
        store.put(Key.of("tracker", "issues", Integer.toString(id)), issue);
      }
    }
    List<String> page = tracker("list", "open").ok().lines().toList();
    assertThat(page).hasSize(21).startsWith("22\tAnother");
    assertThat(tracker("list", "open", page.get(20).replace("more: ", "")).ok())
        .isEqualTo("2\tAnother\n1\tSlow\n");
    assertThat(tracker("label", "speed").ok()).isEqualTo("1\tSlow\n");

    tracker("comment", "1", "ann", "Fixed").ok();
    tracker("close", "1").ok();
    assertThat(tracker("archive").ok()).isEqualTo("1 archived\n");
    assertThat(tracker("show", "1").ok())
        .isEqualTo("Slow (closed, by ann) [bug, speed]\nann: Fixed\n");
    assertThat(tracker("close", "1").err()).contains("is missing");
  }

  private Result tracker(String... words) {
    List<String> command =
        new ArrayList<>(
            List.of(
                System.getProperty("java.home") + "/bin/java",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                box.directory() + ":" + LIBRARIES,
                "Tracker",
                box.store().toString()));
    command.addAll(List.of(words));
    return box.start(command).await();
  }
}
