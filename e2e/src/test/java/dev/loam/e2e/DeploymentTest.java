package dev.loam.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Loam as it is deployed. The sandbox stands for the machine's root directory. */
@Tag("ci") // They need root, and most make a class-data archive.
class DeploymentTest {
  private static final int UID = Installation.UID;

  @RegisterExtension final Sandbox box = new Sandbox();
  private String asUser;

  @BeforeEach
  void install() {
    asUser = Installation.asAnotherUser(box, UID);
    Path home = Installation.in(box, "opt/loam");
    box.environment().put("PATH", home.resolve("bin") + ":" + System.getenv("PATH"));
    box.environment().put("BIN", home.resolve("bin").toString());
  }

  /** Returns what a pattern's group matches in a file of the project, with paths in the sandbox. */
  private List<String> allIn(String file, String pattern) throws IOException {
    return Pattern.compile(pattern, Pattern.MULTILINE)
        .matcher(Files.readString(Sandbox.PROJECT.resolve(file)))
        .results()
        .map(match -> match.group(1).replaceAll("(?=/opt/|/var/)", box.directory().toString()))
        .toList();
  }

  private String onlyIn(String file, String pattern) throws IOException {
    List<String> matches = allIn(file, pattern);
    assertThat(matches).as("%s in %s", pattern, file).hasSize(1);
    return matches.get(0);
  }

  /** Starts a server, adds 1 to a counter through it, stops it, and returns the counter. */
  private String countThrough(String command, String store) {
    Running server = box.startBash("cd / && exec " + command);
    String url = server.awaitOutput("ready ").awaitOutput("\n").out().split("\\s", -1)[1];
    String client = "HOME=/dev/null loam --server %s --token-file %s/token n --incr";
    String count = box.bash(client.formatted(url, store)).ok();
    assertThat(box.bash("test -S %s/socket".formatted(store)).status()).isZero();
    server.process().toHandle().destroy();
    server.await().ok();
    return count.strip();
  }

  @Test
  void theSystemdRecipeStartsAndStartsAgain() throws IOException {
    String unit = "share/systemd/loam-server.service";
    String user = onlyIn(unit, "^User=(.*)");
    String home = onlyIn("docs/install.md", "useradd .*--home-dir (\\S+) .* " + user + "$");
    String state = "var/lib/" + onlyIn(unit, "^StateDirectory=(.*)");
    String cache = "var/cache/" + onlyIn(unit, "^CacheDirectory=(.*)");
    String mode = onlyIn(unit, "^StateDirectoryMode=(.*)");
    box.bash("install -d -o %d -g %<d %s %s && chmod %s %2$s".formatted(UID, state, cache, mode))
        .ok();
    String environment = String.join(" ", allIn(unit, "^Environment=(.*)"));
    String start = onlyIn(unit, "^ExecStart=(.*)").replace("$LOAM_SERVER_OPTIONS", "--listen=0");
    String login = "%s USER=%s LOGNAME=%<s HOME=%s ".formatted(asUser, user, home);

    assertThat(countThrough(login + environment + " " + start, state)).isEqualTo("1");
    assertThat(countThrough(login + environment + " " + start, state)).isEqualTo("2");
    assertThat(box.bash("find var -name '*.jsa'").ok()).startsWith(cache).hasLineCount(1);

    // A copy of an older unit may be installed, under which the launcher's cache is in the store.
    box.bash("find %s -mindepth 1 -delete".formatted(state)).ok();
    assertThat(countThrough(login + start, state)).isEqualTo("1");
  }

  @Test
  void theImageServesItsVolumeUnderAnyUidWithNothingElseWritable() throws IOException {
    String volume = onlyIn("Dockerfile", "^VOLUME (.*)");
    box.bash(onlyIn("Dockerfile", "^RUN .* && (install -d .*)") + " && mkdir -m 755 tmp").ok();
    String container =
        "%s HOME=/ TMPDIR=%s/tmp LOAM_JAVA_OPTS=-Djava.io.tmpdir=%<s/tmp %s "
            .formatted(
                Installation.asAnotherUser(box, 0),
                box.directory(),
                onlyIn("Dockerfile", "^ENV (.*)"));
    String entryPoint = onlyIn("Dockerfile", "^ENTRYPOINT \\[(.*)]").replace(",", "");

    assertThat(countThrough(container + entryPoint + " --listen=127.0.0.1:0", volume))
        .isEqualTo("1");
    assertThat(box.bash(container + "loam n --incr").ok()).isEqualTo("2\n");
    assertThat(box.bash(container + "loam n --editor").failure(125)).contains("set TMPDIR");
    assertThat(box.bash("echo 1 | " + container + "loam n --import -").failure(125))
        .contains("set TMPDIR");
    assertThat(box.bash("stat -c '%a %u' " + volume).ok()).isEqualTo("770 0\n");
    // Files that root made beside the user's would lock the user out.
    assertThat(box.bash("HOME=/dev/null loam --store %s n = 0".formatted(volume)).failure(125))
        .contains("belongs to the user " + UID);
  }

  @Test
  void aUserWithNoNameAndNoHomeReachesAServer() {
    Extras.assume("python3");
    LoamServer server = LoamServer.start(box);
    String user =
        "%s LOAM_SERVER=%s LOAM_TOKEN=%s ".formatted(asUser, server.uri(), server.token());
    assertThat(box.bash(user + "$BIN/loam n --incr").ok()).isEqualTo("1\n");

    box.bash(
            "cp -R '%s/clients/python/src/loam' . && chmod -R a+rX loam".formatted(Sandbox.PROJECT))
        .ok();
    assertThat(box.bash(user + "python3 -c 'import loam; print(loam.Client().get(\"n\"))'").ok())
        .isEqualTo("1\n");
  }

  @Test
  void aVolumeThatOnlyRootCanWriteIsRefusedWithTheRemedy() {
    box.bash("mkdir -m 755 volume").ok();
    assertThat(box.bash(asUser + " $BIN/loam --store volume a = 1").failure(125))
        .contains("belongs to the user root", "chown");
  }

  @Test
  void rootLeavesNothingInAUsersHome() {
    box.environment().remove("LOAM_STORE");
    box.bash("install -d -o %d home home/project".formatted(UID)).ok();

    for (String command : List.of("loam a = 1", "loam --store ~/project/new/store a = 1")) {
      assertThat(box.bash(command).failure(125)).contains("belongs to the user " + UID);
    }
    assertThat(box.bash("loam --store own a = 1 && loam --store own --backup ~/copy").failure(125))
        .contains("belongs to the user " + UID);
    Running shell =
        box.onTerminal("stty cols 100 rows 30; TERM=xterm loam --store own --shell")
            .awaitOutput("loam> ");
    assertThat(shell.send("exit\n".getBytes(UTF_8)).await().ok())
        .contains("history will not be kept");
    assertThat(box.bash("find home -user root").ok()).isEmpty();

    box.bash("mkdir ~/meant && loam --store ~/meant/store a = 1").ok();
  }

  @Test
  void whatRootMakesInAUsersCheckoutIsTheUsers() {
    String script =
        """
        set -e
        mkdir -p checkout/cli/target
        cp -R opt/loam/bin checkout; cp -R opt/loam/lib/cli checkout/cli/target/lib
        chown -R %d checkout
        LOAM_PREBUILT=1 checkout/bin/loam a
        find checkout -name '*.jsa' | wc -l
        find checkout -user root
        """;
    assertThat(box.bash(script.formatted(UID)).ok()).isEqualTo("1\n");
  }

  @Test
  void aUserReadsAndServesAnothersBackupThatNobodyMayWrite() {
    String script =
        """
        set -e
        HOME=/dev/null
        loam a = 1; loam --backup backup; chmod -R a=rX backup; install -d -o %d out
        user() { %s "$BIN/loam" --store backup "$@"; }
        user a; user --check | cut -d: -f1; user --backup out/copy; user --salvage out/salvaged
        """;
    assertThat(box.bash(script.formatted(UID, asUser)).ok()).startsWith("1\nok\nnothing was found");
    assertThat(box.bash(asUser + " $BIN/loam --store backup a = 2").failure(125))
        .contains("read-only");

    String serve = "exec %s %s $BIN/loam-server --store backup --listen=0";
    assertThat(box.bash(serve.formatted(asUser, "")).failure(2))
        .contains("read-only", "LOAM_TOKEN");
    Running server = box.startBash(serve.formatted(asUser, "LOAM_TOKEN=t"));
    String url = server.awaitOutput("ready ").awaitOutput("\n").out().split("\\s", -1)[1];
    String client = "HOME=/dev/null LOAM_TOKEN=t loam --server " + url;
    assertThat(box.bash(client + " a").ok()).isEqualTo("1\n");
    assertThat(box.bash(client + " a = 2").err()).contains("read-only");
  }

  @Test
  void aLiveStoreIsFollowedThroughAReadOnlyMount() {
    Extras.assume("unshare");
    String script =
        """
        set -e
        loam a = 1
        mkdir view; mount --bind -o ro store view
        loam --store view a --watch --after 0 --count 2 >events &
        until [ -s events ]; do kill -0 $!; sleep 0.05; done
        loam a = 2
        wait $!
        wc -l <events; loam --store view a; loam --store view --check | cut -d: -f1
        loam --store view a = 3
        """;
    Result result = box.bash("HOME=/dev/null unshare --mount bash " + box.write("script", script));
    assertThat(result.failure(125)).contains("Read-only file system");
    assertThat(result.out()).isEqualTo("2\n2\nok\n");
  }
}
