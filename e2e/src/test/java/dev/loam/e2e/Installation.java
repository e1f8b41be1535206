package dev.loam.e2e;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;

/** The commands as an archive or the image holds them, in a sandbox, for other users to run. */
final class Installation {
  /** A uid that the password file lacks. */
  static final int UID = 54321;

  private Installation() {}

  /** Lays out {@code bin} and {@code lib} in a directory of the sandbox, and returns that. */
  static Path in(Sandbox box, String directory) {
    String script =
        """
        set -e
        mkdir -p "$home"; cp -R "$project/bin" "$home"
        for pair in loam:cli loam-server:server; do
          mkdir -p "$home/lib/${pair#*:}"
          LOAM_JAVA_OPTS=-XshowSettings:properties "${pair%:*}" --version 2>&1 |
            grep -o '/.*\\.jar$' | while read -r jar; do cp "$jar" "$home/lib/${pair#*:}"; done
        done
        chmod -R a+rX "$home"
        """;
    box.bash("home='%s' project='%s'\n%s".formatted(directory, Sandbox.PROJECT, script)).ok();
    return box.directory().resolve(directory);
  }

  /**
   * Returns the words that run a command as {@link #UID} in this group, with no environment but
   * Java's place and the assignments that follow. It skips the calling test unless that is root's.
   */
  static String asAnotherUser(Sandbox box, int gid) {
    Extras.assume("setpriv");
    assumeTrue(box.bash("id -u").ok().equals("0\n"), "only root can become another user");
    box.bash("chmod 755 .").ok();
    return "setpriv --reuid=%d --regid=%d --clear-groups env -i PATH=/usr/bin:/bin JAVA_HOME='%s'"
        .formatted(UID, gid, System.getProperty("java.home"));
  }
}
