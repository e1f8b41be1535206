package dev.loam.e2e;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Programs beyond a JDK, Maven, bash and the POSIX tools. A test that lacks one is skipped, so that
 * the build passes on a bare machine; {@code .ci/run} installs them all and allows no skip.
 */
public final class Extras {
  private Extras() {}

  /**
   * Skips the calling test unless each of the programs is on the PATH. Do not call it before all
   * tests of a class: Surefire would report no skip.
   */
  public static void assume(String... programs) {
    for (String program : programs) {
      assumeTrue(
          Stream.of(System.getenv("PATH").split(":", -1))
              .anyMatch(directory -> Files.isExecutable(Path.of(directory, program))),
          program + " is not installed");
    }
  }

  /**
   * Returns the home of a JDK of this release, such as 25, or skips the calling test. It is the one
   * that a variable such as {@code JAVA_25_HOME} names, else the tests' own, else one under {@code
   * /usr/lib/jvm}.
   */
  public static Path jdk(int release) {
    String variable = "JAVA_" + release + "_HOME";
    File[] installed =
        Objects.requireNonNullElse(new File("/usr/lib/jvm").listFiles(), new File[0]);
    Optional<Path> home =
        Stream.concat(
                Stream.of(System.getenv(variable), System.getProperty("java.home")),
                Stream.of(installed).map(File::getPath).sorted())
            .filter(Objects::nonNull)
            .map(Path::of)
            .filter(each -> isJdk(each, release))
            .findFirst();
    assumeTrue(home.isPresent(), "JDK " + release + " is not installed; set " + variable);
    return home.orElseThrow();
  }

  private static boolean isJdk(Path home, int release) {
    Path description = home.resolve("release");
    try {
      return Files.exists(description)
          && Files.readAllLines(description).stream()
              .anyMatch(line -> line.matches("JAVA_VERSION=\"" + release + "\\D.*"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
