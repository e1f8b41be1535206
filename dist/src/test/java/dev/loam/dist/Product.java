package dev.loam.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.e2e.Sandbox;
import dev.loam.e2e.manual.ConsoleExample;
import dev.loam.e2e.manual.ExampleStep;
import dev.loam.e2e.manual.ManualPage;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.StreamSupport;

/** What the build has made, and what the README promises of it. */
final class Product {
  static final String VERSION = System.getProperty("loam.version");

  private Product() {}

  /** Finds a package by a glob, unless this machine could not make it. */
  static Optional<Path> find(String glob) throws IOException {
    try (DirectoryStream<Path> files =
        Files.newDirectoryStream(Sandbox.PROJECT.resolve("dist/target"), glob)) {
      return StreamSupport.stream(files.spliterator(), false).findAny();
    }
  }

  static ManualPage readme() throws IOException {
    return ManualPage.read(Sandbox.PROJECT.resolve("README.md"));
  }

  /** Makes the sandbox's {@code ./bin} the only place where a Loam is found. */
  static void useOwnLaunchers(Sandbox box) {
    box.environment().remove("LOAM_PREBUILT");
    box.environment().put("PATH", box.directory().resolve("bin") + ":" + System.getenv("PATH"));
  }

  static void assertFirstExampleWorks(Sandbox box) throws IOException {
    assertThat(ConsoleExample.mismatches(box, ExampleStep.of(readme().examples("console").get(0))))
        .isEmpty();
  }
}
