package dev.loam.dist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ThirdPartyNoticeTest {
  @TempDir Path added;
  @TempDir Path lib;

  @Test
  void aLibraryIsShippedOnlyWithItsTerms() throws IOException {
    jar("one-1.jar", "META-INF/LICENSE.md", "Shared terms");
    jar("two-1.jar", "META-INF/NOTICE", "Shared terms");
    jar("bare-core-1.jar", "META-INF/MANIFEST.MF", "No terms");
    assertThatThrownBy(() -> ThirdPartyNotice.of(added, lib))
        .hasMessageContaining("bare-core-1.jar holds no licence");

    Files.writeString(added.resolve("bare.txt"), "Added terms");
    assertThat(ThirdPartyNotice.of(added, lib))
        .containsSubsequence("bare-core-1.jar", "Added terms", "one-1.jar\ntwo-1.jar", "Shared")
        .containsOnlyOnce("Shared terms")
        .doesNotContain("No terms");
  }

  private void jar(String name, String entry, String text) throws IOException {
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(lib.resolve(name)))) {
      zip.putNextEntry(new ZipEntry(entry));
      zip.write(text.getBytes(UTF_8));
    }
  }
}
