package dev.loam.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.loam.e2e.Extras;
import dev.loam.e2e.Result;
import dev.loam.e2e.Running;
import dev.loam.e2e.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The archives, unpacked elsewhere, made read-only, and run by a user who is not root. */
class ArchiveIT {
  private static final String PLAIN = "loam-" + Product.VERSION + ".tar.gz";

  @RegisterExtension final Sandbox box = new Sandbox();
  private final Path home = box.directory().resolve("unpacked");

  @AfterEach
  void allowRemoval() {
    box.bash("chmod -R u+w .").ok();
  }

  @Test
  void theArchiveRunsTheFirstExampleAndAServer() throws IOException {
    install(Product.find(PLAIN).orElseThrow());
    assertWorks();
    for (String file :
        List.of(
            "LICENSE",
            "docs/install.md",
            "share/man/man1/loam.1",
            "share/bash-completion/completions/loam",
            "share/systemd/loam-server.service")) {
      assertThat(home.resolve(file)).isNotEmptyFile();
    }
    assertThat(home.resolve("THIRD-PARTY.txt"))
        .content()
        .contains(
            box.bash("ls unpacked/lib/* | grep 'jar$' | grep -v ^loam-").ok().lines().toList())
        .contains("Neither the name of JLine", "The Netty Project", "QOS.ch", "Apache Ratis");
  }

  @Test
  void theSelfContainedArchiveNeedsNoJava() throws IOException {
    Optional<Path> archive = Product.find("loam-" + Product.VERSION + "-*.tar.gz");
    assumeTrue(archive.isPresent(), "this JDK cannot link a runtime");
    install(archive.get());
    box.environment().put("JAVA_HOME", box.directory().toString());
    box.write("bin/java", "#!/bin/sh\nexit 1\n").toFile().setExecutable(true, false);
    assertWorks();

    box.bash("LOAM_JAVA_OPTS=-Xshare:on loam-server --version").ok();
    Extras.assume("make", "cc");
    // No server runs any more, so it hands over to the loam that lies beside it.
    assertThat(box.bash("loamc packed").ok()).isEqualTo("yes\n");
    // A missing module would show only when a user first came to the code that needs it.
    // The launchers use the class path, so the classes are judged without core's module descriptor.
    String needed =
        box.bash(
                """
                for jar in unpacked/lib/*/loam-*.jar; do '%s/bin/jar' -xf "$jar" dev; done
                '%<s/bin/jdeps' -s dev | grep -oE '(java|jdk)\\.[a-z.]+$'
                """
                    .formatted(System.getProperty("java.home")))
            .ok();
    assertThat(box.bash("unpacked/runtime/bin/java --list-modules | cut -d@ -f1").ok().lines())
        .containsAll(needed.lines().toList());
    assertThat(needed.lines()).contains("java.base", "java.management");
  }

  @Test
  void systemdAcceptsTheUnit() throws IOException {
    Extras.assume("systemd-analyze");
    String unit = Files.readString(Sandbox.PROJECT.resolve("share/systemd/loam-server.service"));
    box.write("loam-server.service", unit.replace("/opt/loam", Sandbox.PROJECT.toString()));
    Result verdict = box.bash("systemd-analyze verify ./loam-server.service");
    assertThat(verdict.ok() + verdict.err()).doesNotContain("loam");
  }

  private void install(Path archive) throws IOException {
    Files.createDirectory(home);
    box.bash("tar -xzf '%s' -C unpacked --strip-components=1".formatted(archive)).ok();
    String asUser = "";
    if (box.bash("id -u").ok().equals("0\n")) {
      Extras.assume("setpriv");
      asUser = "setpriv --reuid=65534 --regid=65534 --clear-groups";
    }
    for (String name : List.of("loam", "loam-server", "loamc")) {
      box.write(
          "bin/" + name, "#!/bin/sh\nexec %s '%s/bin/%s' \"$@\"\n".formatted(asUser, home, name));
    }
    box.bash("chmod -R a-w unpacked && chmod 755 bin bin/* && chmod 777 .").ok();
    Product.useOwnLaunchers(box);
  }

  private void assertWorks() throws IOException {
    Product.assertFirstExampleWorks(box);
    assertThat(box.bash("loam night --schedule @daily --tz Asia/Tokyo --force -- echo ran").ok())
        .isEqualTo("ran\n");

    // A query starts as quickly as in a checkout if its classes come ready-made, as they do there.
    Result query = box.bash("LOAM_JAVA_OPTS=-Xlog:class+load:stderr loam packed = yes");
    assertThat(query.ok()).isEmpty();
    assertThat(query.err().lines().filter(line -> line.contains(" dev.loam.")))
        .isNotEmpty()
        .allMatch(line -> line.contains("shared objects file"));

    Running server = box.startBash("exec loam-server --listen=0");
    String url = server.awaitOutput("ready ").awaitOutput("\n").out().split("\\s", -1)[1];
    String read = "loam --server %s --token-file store/token packed".formatted(url);
    assertThat(box.bash(read).ok()).isEqualTo("yes\n");
    server.process().toHandle().destroy();
    server.await().ok();
  }
}
