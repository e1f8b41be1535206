package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * A real file system of 48 MiB runs full. Each script has a mount namespace of its own, which needs
 * the right to make one, and a process namespace, so that nothing outlives it.
 */
@Tag("long")
class FullDiskTest {
  private static final String PRELUDE =
      """
      set -eo pipefail
      trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
      mkdir small && mount -t tmpfs -o size=48m tmpfs small
      export LOAM_STORE=$PWD/small/store
      # Leaves this many KiB free.
      fill() { cat /dev/zero >>small/filler 2>/dev/null || truncate -s "-${1}K" small/filler; }
      refused() {
        status=0; "$@" 2>said || status=$?
        test "$status" = 125 && test "$(wc -l <said)" = 1 && grep -q 'No space left' said ||
          { echo "$* gave $status: $(cat said)" >&2; false; }
      }
      head -c 3000000 /dev/urandom >big
      """;

  @RegisterExtension final Sandbox box = new Sandbox();

  private String run(String script) {
    Extras.assume("unshare", "curl");
    String file = box.write("script.sh", PRELUDE + script).toString();
    String unshare = "unshare --map-root-user --mount --pid --fork --kill-child --mount-proc";
    return box.start(List.of("sh", "-c", "exec " + unshare + " bash " + file)).await().ok();
  }

  @Test
  void aStoreThatCannotBeCreatedCanBeOnceThereIsRoom() {
    String script =
        """
        for free in 0 4 8 16; do
          fill $free
          loam a = 1 2>said || grep -q 'No space left' said
          rm small/filler
          loam a = 2 && loam --check >/dev/null && loam a
          rm -r small/store
        done
        """;
    assertThat(run(script)).isEqualTo("2\n".repeat(4));
  }

  @Test
  void writesCompactionImportAndBackupAreRefusedAndLoseNothing() {
    String script =
        """
        loam kept --put <big && loam a = 1 && loam --export >before
        for free in 0 700; do
          # What has been deleted gives compaction a run to rewrite.
          loam gone --put <big && loam --compact && loam gone --del
          fill $free
          refused loam more --put <big
          refused loam copy --import before
          refused loam --backup small/backup
          test "$(du -sk small/backup | cut -f1)" -lt 100 && rm -r small/backup
          refused loam --compact
          loam --export | cmp - before
          loam --check >/dev/null
          rm small/filler
        done
        loam copy --import before && loam --compact && loam --backup small/backup
        loam --store small/backup copy kept --get | cmp - big
        loam a
        """;
    assertThat(run(script)).isEqualTo("1\n");
  }

  @Test
  void aFullDiskUnderTheAuditLogStopsWritesAndTearsNoLine() {
    String script =
        """
        mkfifo ready
        loam-server --store=roomy --no-auth --listen=0 --audit-log=small/audit >ready 2>log &
        read -r _ url _ <ready
        api() { curl -s -o reply -w '%{http_code}' "$@"; }
        fill 8
        n=0
        while status=$(api -X PUT -d 1 "$url/v1/tree/k/$n"); test "$status" = 201; do n=$((n + 1)); done
        echo "$status" && grep -q 'audit log.*No space left' log
        api "$url/healthz?write" && echo
        rm small/filler
        api -X PUT -d 1 "$url/v1/tree/k/$n" && echo
        jq -r '.key[1]' small/audit | cmp - <(seq 0 $n)
        """;
    Extras.assume("jq");
    assertThat(run(script)).isEqualTo("503\n503\n201\n");
  }

  @Test
  void strangersLeaveTheLastOfTheAuditLogsDiskToWrites() {
    String script =
        """
        mkfifo ready
        LOAM_TOKEN=own loam-server --store=roomy --listen=0 --audit-log=small/audit >ready 2>log &
        read -r _ url _ <ready
        api() { curl -s -H 'Authorization: Bearer own' "$@"; }
        fill 8
        curl -s "$url/v1/tree/k[1-200]" >/dev/null
        api -w '%{http_code}\\n' -X PUT -d 1 "$url/v1/tree/k"
        api "$url/metrics" | grep ^loam_audit_log_omitted
        rm small/filler
        curl -s "$url/v1/tree/k" >/dev/null
        jq .omitted small/audit
        """;
    Extras.assume("jq");
    assertThat(run(script))
        .isEqualTo("201\nloam_audit_log_omitted_refusals_total 200.0\nnull\n200\n");
  }

  @Test
  void aServerKeepsWhatItAcknowledgedAndWritesAgainOnceThereIsRoom() {
    String script =
        """
        export LOAM_TOKEN=token
        mkfifo ready
        loam-server --listen=0 >ready 2>log & server=$!
        read -r _ url _ <ready
        api() { curl -s -o reply -w '%{http_code}' -H 'Authorization: Bearer token' "$@"; }
        printf '"%s"' "$(head -c 300000 big | base64 -w0)" >value
        fill 12000
        n=0
        while status=$(api -T value "$url/v1/tree/k/$n"); test "$status" = 201; do n=$((n + 1)); done
        test $n -gt 0 && echo "$status" && grep -q 'No space left' reply
        api "$url/v1/tree/k/0" && cmp reply value && echo
        cat /dev/zero >>small/filler 2>/dev/null || true
        test "$(api "$url/healthz?write")" = 503
        api "$url/metrics" >/dev/null && grep -qx 'loam_disk_free_bytes 0.0' reply
        rm small/filler
        api -T value "$url/v1/tree/after" && echo
        kill -9 $server
        test "$(loam k --keys | wc -l)" = $n
        loam --check >/dev/null
        """;
    assertThat(run(script)).isEqualTo("503\n200\n201\n");
  }
}
