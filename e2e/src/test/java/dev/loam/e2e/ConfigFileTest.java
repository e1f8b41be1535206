package dev.loam.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.LoamException;
import dev.loam.internal.config.Configuration;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Java, Python and C each read the same files, and must find the same store or refuse alike. */
class ConfigFileTest {
  private static final String REFUSED = "refused";

  @RegisterExtension final Sandbox box = new Sandbox();

  /** Each file has a home of its own, for which a ~ stands in the store that is expected. */
  private final List<Path> homes = new ArrayList<>();

  private final List<String> expected = new ArrayList<>();

  @BeforeEach
  void writeTheFiles() throws IOException {
    means(
        "~/s",
        "store = ~/s  # main",
        "store = ~/s\t#main # one",
        "store = ~/s ; main",
        "store = ~/s // main",
        "store = \"~/s\"  # the \"main\" one",
        "store='~/s'# it's mine",
        "\uFEFFstore = ~/s \r\n",
        "; mine\r// all mine\r\n\t\rstore\t=\t~/s\r",
        "export LOAM_STORE=\"$HOME/s\"",
        "export\tLOAM_STORE=${HOME}/s",
        "store = /other\ntoken = a#b # mine\nca_file = ca.pem\nStore = ~/s");
    means("~/a#b", "store = ~/a#b");
    means("~/a # b", "store = \"~/a # b\" # c");
    means("~/ann's store", "store = ~/ann's store");
    means("~/$a;", "store = '~/$a;'");
    means("~/.config/loam/s", "store = s # beside this file");
    means(
        REFUSED,
        "store = # main",
        "store = \"~/s",
        "store = ~/s'",
        "store = \"$HOME\"/s",
        "store = \u201C~/s\u201D",
        "store =\u00A0~/s",
        "store = ~/s\u200B",
        "store = ~/s;",
        "store = ~/s,",
        "store = ~/my\\ store",
        "store == ~/s",
        "store => ~/s",
        "store: ~/s",
        "store = ~ann/s",
        "store = $XDG_DATA_HOME/s",
        "store = ~/$USER",
        "store = ~/s\ntoken-file = $RUN/token",
        "[loam]\nstore = ~/s");
    add("~/s", "# caf\u00E9\nstore = ~/s", ISO_8859_1);
    add(REFUSED, "store = ~/caf\u00E9", ISO_8859_1);
    add(REFUSED, "# mine\nstore = ~/s", UTF_16LE);
    Files.createDirectory(add(REFUSED, "store = ~/disk #2", UTF_8).resolve("disk #2"));
  }

  private void means(String store, String... files) throws IOException {
    for (String text : files) {
      add(store, text, UTF_8);
    }
  }

  private Path add(String store, String text, Charset charset) throws IOException {
    Path home = box.directory().resolve("home" + (100 + homes.size()));
    Path directory = Files.createDirectories(home.resolve(".config/loam"));
    Files.writeString(directory.resolve("config"), text, charset);
    homes.add(home);
    expected.add(store.replace("~", home.toString()));
    return home;
  }

  @Test
  void java() {
    assertThat(homes.stream().map(ConfigFileTest::storeOf)).containsExactlyElementsOf(expected);
  }

  private static String storeOf(Path home) {
    try {
      return new Configuration(Map.of("HOME", home.toString())).defaultStore().toString();
    } catch (LoamException refusal) {
      assertThat(refusal.kind()).isEqualTo(LoamException.Kind.INVALID);
      assertThat(refusal).hasMessageContaining("config, line ");
      return REFUSED;
    }
  }

  @Test
  void python() {
    Extras.assume("python3");
    box.environment().put("PYTHONPATH", Sandbox.PROJECT.resolve("clients/python/src").toString());
    String script =
        """
        import os, pathlib, loam
        from loam._config import read_config
        for home in sorted(pathlib.Path.cwd().glob("home1*")):
            os.environ["HOME"] = str(home)
            try:
                print(read_config(home / ".config/loam/config")["store"])
            except loam.InvalidError as refusal:
                print("refused" if "config, line " in str(refusal) else refusal)
        """;
    assertThat(box.start(List.of("python3", "-B", "-c", script)).await().ok().lines())
        .containsExactlyElementsOf(expected);
  }

  /** No server runs, so loamc names the store that it tried, or says that it needs loam. */
  @Test
  void c() {
    Extras.assume("make", "cc");
    box.environment().put("SOURCES", Sandbox.PROJECT.resolve("clients/c").toString());
    box.environment().remove("LOAM_STORE");
    String script =
        """
        make -s -C "$SOURCES" OUT="$PWD/loamc" CFLAGS=-O0 || exit
        for home in "$PWD"/home1*; do HOME=$home PATH=$home ./loamc a 2>&1; done |
          sed -e 's/.*the store at \\(.*\\) needs loam.*/\\1/' -e 's/.*needs loam itself.*/refused/'
        """;
    assertThat(box.bash(script).ok().lines()).containsExactlyElementsOf(expected);
  }
}
