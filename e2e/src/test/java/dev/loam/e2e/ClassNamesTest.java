package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A class's name finds one file in the whole project. */
class ClassNamesTest {
  @Test
  void noTwoClassesShareAName() throws IOException {
    List<String> names = new ArrayList<>();
    try (Stream<Path> modules = Files.list(Sandbox.PROJECT)) {
      for (Path sources :
          modules.map(module -> module.resolve("src")).filter(Files::exists).toList()) {
        try (Stream<Path> files = Files.walk(sources)) {
          files
              .map(file -> file.getFileName().toString())
              .filter(name -> name.endsWith(".java") && !name.endsWith("-info.java"))
              .forEach(names::add);
        }
      }
    }
    assertThat(names).contains("Store.java", "ServerMain.java").doesNotHaveDuplicates();
  }
}
