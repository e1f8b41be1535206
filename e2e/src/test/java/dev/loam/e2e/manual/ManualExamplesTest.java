package dev.loam.e2e.manual;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.e2e.Extras;
import dev.loam.e2e.Sandbox;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ManualExamplesTest {
  private static final String CLASS_PATH = System.getProperty("java.class.path");
  private static final Pattern EXTRA = Pattern.compile("\\b(curl|jq|nc|python3|ruby|openssl)\\b");

  /** The clients' defaults are the usual ports, so their own settings redirect them. */
  private static final String CLIENT_SETTINGS =
      "LOAM_SERVER=http://127.0.0.1:7373 HUMUS_SOCKET_ADDRESS=127.0.0.1:3030 ";

  @RegisterExtension final Sandbox box = new Sandbox();

  static List<ManualPage> pages() throws IOException {
    return ManualPage.all().stream().filter(page -> !page.examples().isEmpty()).toList();
  }

  @BeforeEach
  void looksLikeACheckout() throws IOException {
    Path bin = Files.createDirectory(box.directory().resolve("bin"));
    Files.createSymbolicLink(bin.resolve("loam"), Sandbox.LOAM);
    Files.createSymbolicLink(
        box.directory().resolve("examples"), Sandbox.PROJECT.resolve("examples"));
    box.environment().merge("PATH", ":" + bin, String::concat);
    box.environment().put("LOAM_STORE", box.environment().get("HOME") + "/.local/share/loam");
    box.environment().put("PYTHONPATH", Sandbox.PROJECT.resolve("clients/python/src").toString());
    box.environment().put("PYTHONDONTWRITEBYTECODE", "1");
    box.environment().put("LIBRARIES", CLASS_PATH);
    box.loam("--version").ok(); // A first run may build, and say so.
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("pages")
  void everyExamplePrintsWhatThePageSays(ManualPage page) throws IOException {
    assertThat(String.join("\n", mismatches(page))).as("%s", page.file()).isEmpty();
  }

  @Test
  void wrongOutputAndFailingProgramsAreNoticed() throws IOException {
    String text =
        """
        ```console
        $ false
        $ echo $? a.c \\
            end
        1 … end
        $ echo abc
        a.c
        $ echo unannounced >&2
        ```
        ```java
        System.out.println(store.get(Key.of("a")).isPresent());
        ```
        ```output
        true
        ```
        ```java
        throw new IllegalStateException();
        ```
        ```console
        $ exit
        ```
        """;
    assertThat(mismatches(new ManualPage(Path.of("wrong.md"), text)))
        .map(mismatch -> mismatch.substring(0, mismatch.indexOf(':')))
        .containsExactly("line 6", "line 8", "line 11", "line 17", "line 20");
  }

  private List<String> mismatches(ManualPage original) throws IOException {
    installExtras(original);
    try (ExamplePorts ports = new ExamplePorts()) {
      if (original.needsServer()) {
        ports.startServer(box);
      }
      ManualPage page = new ManualPage(original.file(), ports.substitute(original.text()));
      List<ManualPage.Block> python = page.examples("python");
      List<ManualPage.Block> js = page.examples("js");
      List<ExampleStep> steps = new ArrayList<>();
      for (ManualPage.Block block : page.examples()) {
        if (block.language().equals("console")) {
          steps.addAll(ExampleStep.of(block));
        } else if (block.language().equals("java")) {
          steps.add(compile(page, block));
        } else if (block.language().equals("js")) {
          if (block.equals(js.get(js.size() - 1))) {
            steps.add(ExampleStep.ofProgram(js, ports.substitute(CLIENT_SETTINGS) + module(js)));
          }
        } else if (block.equals(python.get(python.size() - 1))) {
          String code = python.stream().map(ManualPage.Block::code).collect(joining());
          box.write(".programs/example.py", page.hidden("given python") + code);
          steps.add(
              ExampleStep.ofProgram(
                  python, ports.substitute(CLIENT_SETTINGS) + "python3 .programs/example.py"));
        }
      }
      return ConsoleExample.mismatches(box, steps);
    }
  }

  /** Writes the blocks as one module, beside the package, and returns the command that runs it. */
  private String module(List<ManualPage.Block> blocks) throws IOException {
    Extras.assume("node");
    String code = blocks.stream().map(ManualPage.Block::code).collect(joining());
    Path modules = box.write(".programs/example.mjs", code).resolveSibling("node_modules");
    Files.createSymbolicLink(
        Files.createDirectories(modules).resolve("loam"), Sandbox.PROJECT.resolve("clients/js"));
    return "node .programs/example.mjs";
  }

  private void installExtras(ManualPage page) {
    String commands =
        page.examples("console").stream().map(ManualPage.Block::code).collect(joining());
    EXTRA.matcher(commands).results().map(MatchResult::group).forEach(Extras::assume);
    if (!page.examples("python").isEmpty()) {
      Extras.assume("python3");
    }
    if (commands.contains("loamc")) {
      Extras.assume("make", "cc");
      String out = "OUT=" + box.directory().resolve("bin/loamc");
      box.start(List.of("make", "-C", Sandbox.PROJECT + "/clients/c", out)).await().ok();
    }
  }

  private ExampleStep compile(ManualPage page, ManualPage.Block block) {
    JavaExample example = JavaExample.of(page, block);
    String directory = ".programs/" + block.line();
    Path source = box.write(directory + "/" + example.className() + ".java", example.source());
    StringWriter errors = new StringWriter();
    PrintWriter out = new PrintWriter(errors, true);
    int status =
        ToolProvider.findFirst("javac")
            .orElseThrow()
            .run(
                out, out, "-proc:none", "-encoding", "UTF-8", "-cp", CLASS_PATH, source.toString());
    assertThat(status).as("%s, line %d: %s", page, block.line(), errors).isZero();
    return ExampleStep.ofProgram(List.of(block), example.command(directory + ":\"$LIBRARIES\""));
  }
}
