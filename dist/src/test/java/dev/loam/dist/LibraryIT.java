package dev.loam.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.e2e.Sandbox;
import dev.loam.e2e.manual.ConsoleExample;
import dev.loam.e2e.manual.ExampleStep;
import dev.loam.e2e.manual.JavaExample;
import dev.loam.e2e.manual.ManualPage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LibraryIT {
  private static final String JAR = Sandbox.PROJECT + "/core/target/loam-core-" + Product.VERSION;

  @RegisterExtension final Sandbox box = new Sandbox();

  @Test
  void comesWithSourcesAndTheJavadocOfItsApi() throws IOException {
    assertThat(entries(JAR + "-sources.jar")).contains("dev/loam/Store.java");
    assertThat(entries(JAR + "-javadoc.jar"))
        .contains("dev.loam/dev/loam/Store.html")
        .noneMatch(name -> name.contains("dev/loam/internal/"));
  }

  @Test
  @Tag("ci") // Maven fills an empty repository.
  void aSeparateProjectWithJackson2RunsTheReadmesExampleAndMapsObjects() throws IOException {
    publish(Sandbox.PROJECT.resolve("pom.xml"), "loam-parent", "pom");
    publish(Sandbox.PROJECT.resolve("core/pom.xml"), "loam-core", "pom");
    publish(Path.of(JAR + ".jar"), "loam-core", "jar");
    ManualPage readme = Product.readme();
    ManualPage.Block block = readme.examples("java").get(0);
    JavaExample example = JavaExample.of(readme, block);
    box.write("src/main/java/" + example.className() + ".java", example.source());
    box.write(
        "src/main/java/Both.java",
        """
        import com.fasterxml.jackson.annotation.JsonProperty;
        import com.fasterxml.jackson.databind.ObjectMapper;

        public record Both(@JsonProperty("n") int legs) {
          public static void main(String[] args) throws Exception {
            Both copy = dev.loam.Value.from(new Both(8)).as(Both.class);
            System.out.println(dev.loam.Value.from(copy) + new ObjectMapper().writeValueAsString(copy));
          }
        }
        """);
    box.write("pom.xml", Files.readString(Path.of("src/test/resources/consumer/pom.xml")));

    box.bash(
            "mvn -B -q -Dmaven.repo.local=\"$PWD/repository\" -Dloam.version="
                + Product.VERSION
                + " compile dependency:copy-dependencies")
        .ok();

    assertThat(box.directory().resolve("target/dependency").toFile().list())
        .allMatch(jar -> jar.matches("(loam-core|jackson)-.*"));
    String run = example.command("'target/classes:target/dependency/*'");
    assertThat(ConsoleExample.mismatches(box, List.of(ExampleStep.ofProgram(List.of(block), run))))
        .isEmpty();
    assertThat(box.bash("java -cp 'target/classes:target/dependency/*' Both").ok())
        .isEqualTo("{\"n\":8}{\"n\":8}\n");

    // A BOM overrules every range, which only its user can mend.
    box.bash(
            "mvn -B -q -Dmaven.repo.local=\"$PWD/repository\" dependency:copy -DoutputDirectory=old"
                + " -Dloam.version="
                + Product.VERSION
                + " -Dartifact=com.fasterxml.jackson.core:jackson-annotations:2.18.2")
        .ok();
    box.bash("rm target/dependency/jackson-annotations-*").ok();
    assertThat(box.bash("java -cp 'old/*:target/classes:target/dependency/*' Both").err())
        .contains("jackson-annotations 2.23 or later");
  }

  /** Puts a file where {@code mvn install} would, but in a repository of the test's own. */
  private void publish(Path file, String artifact, String extension) throws IOException {
    Path directory = box.directory().resolve("repository/dev/loam/" + artifact);
    Path place = Files.createDirectories(directory.resolve(Product.VERSION));
    Files.copy(file, place.resolve(artifact + "-" + Product.VERSION + "." + extension));
  }

  private static List<String> entries(String jar) throws IOException {
    try (ZipFile zip = new ZipFile(jar)) {
      return zip.stream().map(ZipEntry::getName).toList();
    }
  }
}
