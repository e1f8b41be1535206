package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Slips and surprises that take real processes to show. */
class ShellSlipsTest {
  @RegisterExtension final Sandbox box = new Sandbox();

  @Test
  void aGapIsReportedButDoesNotCount() {
    box.bash("loam a = 1 && loam news --publish old && loam --compact").ok();
    Running watch = box.startLoam("late", "--watch", "--after", "0", "--count", "1");
    Running listen = box.startLoam("news", "--listen", "--after", "0", "--count", "1");
    watch.awaitOutput("\"gap\"");
    box.pipe("late = here\nnews --publish new", "--batch").ok();

    assertThat(watch.await().ok()).hasLineCount(2).contains("\"here\"");
    assertThat(listen.await().ok()).isEqualTo("new\n");
  }

  @Test
  void anEditThatKeepsNoMemberNeedsRecursive() throws IOException {
    box.loam("users", "--set", "{\"ann\":1,\"bob\":2}").ok();
    box.environment().put("TMPDIR", box.directory().toString());
    box.environment().put("EDITOR", "cp " + box.write("edited", "{\"age\":5}"));

    String refusal = box.loam("users", "--editor").failure(2);
    assertThat(refusal).contains("put -r");
    assertThat(Files.readString(Path.of(refusal.replaceAll(".* kept in ", "").strip())))
        .contains("age");
    assertThat(box.bash("loam users ann; loam -r users --editor; loam users --keys").ok())
        .isEqualTo("1\nage\n");
  }

  @Test
  void aServerMakesNoStoreOfADash() {
    assertThat(box.bash("loam-server --listen 0 --store -").failure(2)).contains("a directory");
    assertThat(box.directory().resolve("-")).doesNotExist();
  }

  @Test
  void aServerGuardsMembersAndReadsThroughTheEmptyName() {
    LoamServer server = LoamServer.start(box);
    server.send("PUT", "/v1/tree/p", "{\"\":{\"name\":\"x\"},\"b\":1}");

    for (String route : new String[] {"/v1/query", "/console/api/query"}) {
      assertThat(server.send("POST", route, "[\"p\",\"--set\",\"5\"]").body()).contains("put -r");
      assertThat(server.send("POST", route, "[\"p\",\"\\\\\",\"name\"]").body()).contains("x");
    }
    assertThat(server.send("GET", "/v1/tree/p//name", "").body().strip()).isEqualTo("\"x\"");
    assertThat(server.send("GET", "/v1/tree/p//?keys", "").body()).contains("[\"name\"]");
    assertThat(server.send("GET", "/v1/tree/p/?keys", "").body()).contains("[\"\",\"b\"]");
    assertThat(server.send("PUT", "/v1/tree/p//name", "1").statusCode()).isEqualTo(400);
    assertThat(server.send("DELETE", "/v1/tree/p//", "").statusCode()).isEqualTo(400);
  }
}
