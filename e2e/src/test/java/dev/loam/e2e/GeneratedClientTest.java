package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.Watch;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("ci") // Maven fetches OpenAPI Generator.
class GeneratedClientTest {
  private static final Path PROJECT = Path.of("src/test/resources/generated-client");

  @RegisterExtension final Sandbox box = new Sandbox();

  @Test
  void aClientFromOpenApiGeneratorReachesAnyKey() throws Exception {
    LoamServer server = LoamServer.start(box);
    server.serve(box);
    box.write("openapi.json", server.send("GET", "/openapi.json", "").body());
    box.write("pom.xml", Files.readString(PROJECT.resolve("pom.xml")));
    box.write("src/main/java/Calls.java", Files.readString(PROJECT.resolve("Calls.java")));
    box.bash("mvn -B -q compile dependency:copy-dependencies").ok();
    Key key = Key.of("zoo", "a/b", "..", "1+1 = 2, 100%&é?#");

    try (Store store = Loam.connect(server.uri(), server.token());
        Watch messages = store.listen(key)) {
      Result calls =
          box.bash(
              "LC_ALL=C.UTF-8 \"$JAVA_HOME/bin/java\" -cp 'target/classes:target/dependency/*' Calls"
                  + " \"$LOAM_SERVER\" \"$LOAM_TOKEN\" '%s'"
                      .formatted(String.join("' '", key.names())));

      assertThat(calls.ok().lines())
          .containsExactly("{ink=true, legs=8}", "{keys=[zoo], next=null}", "true", "true");
      assertThat(store.keys(key)).containsExactly("ink", "legs");
      assertThat(store.get(Key.of("done"))).contains(Value.of(true));
      assertThat(messages.poll(Running.PATIENCE).orElseThrow().changes().get(0).value())
          .contains(Value.of("hello"));
    }
  }
}
