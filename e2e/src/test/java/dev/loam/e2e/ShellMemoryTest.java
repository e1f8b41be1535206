package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Large input in a small heap: within the limits it works, and past them it is refused. */
class ShellMemoryTest {
  @RegisterExtension final Sandbox box = new Sandbox();

  @BeforeEach
  void limitTheHeap() {
    box.environment().put("LOAM_JAVA_OPTS", "-Xmx256m");
  }

  @Test
  void theLargestScalarSurvivesYaml() {
    String script =
        """
        set -eo pipefail
        head -c 16777216 /dev/urandom >bytes
        loam a --put <bytes
        loam a --export yaml | loam b --import -
        loam b --get | cmp - bytes
        """;
    box.bash(script).ok();
  }

  @Test
  void inputThatWouldFillTheHeapIsRefused() {
    box.bash("head -c 50000000 /dev/zero | tr '\\0' x >long.yaml").ok();
    assertThat(box.loam("a", "--import", "long.yaml").failure(2)).contains("16 MiB");
    box.bash("{ echo '[['; yes 0, | head -n 9000000; } | gzip -1 >item.json").ok();
    assertThat(box.loam("a", "--import", "item.json").failure(2)).contains("650,000");
    assertThat(box.bash("yes a = b 2>/dev/null | loam --txn").failure(2)).contains("175,000");
    assertThat(box.bash("loam --batch </dev/zero").failure(2)).contains("32 MiB");
    assertThat(box.store()).doesNotExist();
  }

  @Test
  void aCopyThatWouldLeaveNoRoomToFlushItIsRefused() {
    box.environment().put("LOAM_JAVA_OPTS", "-Xmx64m");
    String script =
        """
        set -eo pipefail
        seq 9000 | awk '{ printf "%s\\"%d\\":\\"%01000d\\"", (NR > 1 ? "," : "{"), $1, 0 } END { print "}" }' >a.json
        loam all a --import a.json
        for name in b c d; do loam all a --copy all $name; done
        """;
    box.bash(script).ok();
    assertThat(box.loam("all", "--copy", "more").failure(2)).contains("half of the heap", "-Xmx");
    assertThat(box.loam("--keys").ok()).isEqualTo("all\n");
    assertThat(box.loam("n", "--incr").ok()).isEqualTo("1\n");
  }

  @Test
  @Tag("long")
  void importsAtTheLimitsOfOneCommitAndTheLongestTransactionFit() {
    String script =
        """
        set -eo pipefail
        for shape in 245000:58 380000:10 415000:58 649000:10 649000:30; do
          awk -v count="${shape%:*}" -v width="${shape#*:}" 'BEGIN {
            printf "{"
            for (i = 0; i < count; i++) printf "%s\\"%020d\\":\\"%0" width "d\\"", i ? "," : "", i, i
            print "}"
          }' >all.json
          loam -r a --import all.json
          loam --json a --export | cmp - all.json
        done
        seq 175000 | sed 's/.*/b & = &/' | loam --txn
        loam b 175000
        """;
    assertThat(box.bash(script).ok()).isEqualTo("175000\n");
  }

  @Test
  @Tag("long")
  void tenMillionKeysAreImportedReadAndExported() {
    String script =
        """
        set -eo pipefail
        awk 'BEGIN {
          printf "{"
          for (a = 0; a < 1000; a++) {
            printf "%s\\"%04d\\":{", a ? "," : "", a
            for (b = 0; b < 10000; b++) printf "%s\\"%04d\\":\\"%020d\\"", b ? "," : "", b, a + b
            printf "}"
          }
          print "}"
        }' >all.json
        loam --import all.json
        loam --json --export | cmp - all.json
        loam 0999 9999
        """;
    assertThat(box.bash(script).ok()).isEqualTo("00000000000000010998\n");
  }
}
