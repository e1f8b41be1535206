package dev.loam.cli.environment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.cli.InProcessShell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoreLocationTest {
  @TempDir Path home;
  private InProcessShell shell;

  @BeforeEach
  void start() {
    shell = new InProcessShell(home);
  }

  @Test
  void optionsBeatTheEnvironmentWhichBeatsTheFile() throws IOException {
    writesTo(".local/share/loam");
    shell.environment.put("XDG_DATA_HOME", home + "/data");
    writesTo("data/loam");
    configure("# mine\r\n# and a lone CR\rstore = \"~/configured\"\r\n");
    writesTo("configured");
    configure("server = this is never looked at");
    shell.environment.put("LOAM_STORE", home + "/named");
    writesTo("named");
    shell.environment.put("LOAM_SERVER", "nor is this");
    shell.loam("--store", home + "/given", "a", "=", "1").ok();
    assertThat(home.resolve("given")).isDirectory();
  }

  private void writesTo(String directory) {
    assertThat(shell.loam("a").ok()).isEmpty();
    assertThat(home.resolve(directory)).doesNotExist();
    shell.loam("a", "=", "1").ok();
    assertThat(home.resolve(directory)).isDirectory();
  }

  @Test
  void anEmptyPlaceIsRefusedRatherThanTakenForTheDefault() {
    assertThat(shell.loam("--store", "", "a", "=", "1").failure(2)).contains("--store");
    for (String name : new String[] {"LOAM_SERVER", "LOAM_STORE"}) {
      shell.environment.put(name, "");
      assertThat(shell.loam("a", "=", "1").failure(2)).contains(name + " is empty");
    }
    assertThat(home).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(strings = {"-", "-r", "--json", "~/s"})
  void aWordThatIsNoDirectoryIsNeverCreatedAsOne(String word) {
    shell.loam("a", "=", "1").ok();
    for (String operator : new String[] {"--backup", "--salvage"}) {
      assertThat(shell.loam(operator, word).failure(2)).contains(operator, word);
    }
    assertThat(shell.loam("--store", word, "a", "=", "1").failure(2)).contains("--store", word);
    assertThat(shell.loam("--store=" + word, "a").failure(2)).contains("--store", word);
    shell.environment.put("LOAM_STORE", word);
    assertThat(shell.loam("a", "=", "1").failure(2)).contains("LOAM_STORE", word);
    assertThat(Path.of(word)).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"--store", "--server", "--token-file", "--ca-file"})
  void anOptionThatLacksItsValueDoesNotTakeTheNextWordForIt(String option) {
    assertThat(shell.loam(option, "--if-absent", "a", "=", "1").failure(2)).contains(option);
    assertThat(shell.loam(option, "=", "place", "a").failure(2)).contains(option);
    assertThat(home).isEmptyDirectory();
  }

  @Test
  void aFaultyFileNamesItsLineButNotItsText() throws IOException {
    configure("\ntokken = secret\n");
    assertThat(shell.loam("a").failure(2)).contains("config, line 2").doesNotContain("secret");
  }

  @Test
  void aMissingStoreIsNotReportedAsSoundOrBackedUp() {
    assertThat(shell.loam("--check").failure(125)).contains("no store");
    shell.loam("--backup", home + "/copy").failure(125);
  }

  @Test
  void aStoreThatCannotBeOpenedIsSalvaged() throws IOException {
    shell.loam("a", "=", "1").ok();
    Files.writeString(home.resolve(".local/share/loam/manifest"), "junk");
    shell.loam("a").failure(125);
    assertThat(shell.loam("--salvage", home + "/saved").ok()).contains("manifest");
    assertThat(shell.loam("--store", home + "/saved", "a").ok()).isEqualTo("1\n");
  }

  private void configure(String text) throws IOException {
    Files.writeString(
        Files.createDirectories(home.resolve(".config/loam")).resolve("config"), text);
  }
}
