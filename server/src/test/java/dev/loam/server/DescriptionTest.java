package dev.loam.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Value;
import dev.loam.server.api.Description;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DescriptionTest {
  private static final Set<String> METHODS = Set.of("get", "put", "post", "patch", "delete");

  /**
   * Generators escape the slashes in a path's parameter, so these keys are described as a query.
   */
  private static final String KEY_IN_PATH = "^(/v1/\\w+)/\\{key}$";

  private final Value document = Description.document();

  @Test
  void theDocumentHasExactlyTheRoutes(@TempDir Path directory) throws IOException {
    Set<String> described = new TreeSet<>();
    document
        .fetch("paths")
        .asMap()
        .forEach(
            (path, item) ->
                item.asMap()
                    .forEach(
                        (method, operation) -> {
                          if (METHODS.contains(method)) {
                            boolean isOpen =
                                operation.get("security").equals(Optional.of(Value.list()));
                            described.add(
                                method + " " + path + (isOpen ? " ANYBODY" : " TOKEN_HOLDERS"));
                          }
                        }));
    try (Server server = Server.start(List.of("--store=" + directory, "--listen=0"), Map.of())) {
      assertThat(
              server.routes().stream()
                  .map(
                      route ->
                          route.method().toLowerCase(Locale.ROOT)
                              + " "
                              + route.path().replaceFirst(KEY_IN_PATH, "$1")
                              + " "
                              + route.audience()))
          .containsExactlyInAnyOrderElementsOf(described);
    }
  }

  @Test
  void everyReferenceHasItsTarget() {
    Matcher references = Pattern.compile("\"\\$ref\":\"#/([^\"]*)\"").matcher(document.toJson());
    assertThat(references.results().map(reference -> reference.group(1)))
        .isNotEmpty()
        .allSatisfy(
            path -> {
              Value target = document;
              for (String name : path.split("/", -1)) {
                target = target.fetch(name);
              }
              assertThat(target.asMap()).isNotEmpty();
            });
  }

  /**
   * A generated client sends an empty list for one that cannot be null. An operation would refuse
   * that, and a token would take it for the whole tree.
   */
  @Test
  void aListThatWasNotGivenIsNotSentAsAnEmptyOne() {
    for (String path :
        List.of(
            "components schemas Operation",
            "paths /v1/tokens post requestBody content application/json schema")) {
      Value schema = document;
      for (String name : path.split(" ", -1)) {
        schema = schema.fetch(name);
      }
      List<Value> required = schema.get("required").map(Value::asList).orElse(List.of());
      assertThat(schema.fetch("properties").asMap().entrySet())
          .filteredOn(member -> !required.contains(Value.of(member.getKey())))
          .noneMatch(
              member -> member.getValue().get("type").equals(Optional.of(Value.of("array"))));
    }
  }

  @Test
  void theVersionIsTheBuilds() throws IOException {
    assertThat(Files.readString(Path.of("pom.xml")))
        .contains("<version>" + Description.version() + "</version>");
  }
}
