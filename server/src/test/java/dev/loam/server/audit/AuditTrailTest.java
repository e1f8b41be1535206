package dev.loam.server.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.FakeClock;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.fuzz.EveryCommand;
import dev.loam.internal.machine.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuditTrailTest {
  @Test
  void aFloodOfRefusalsIsCountedAndHidesNoOtherLine(@TempDir Path directory) throws IOException {
    Path file = directory.resolve("audit");
    FakeClock clock = new FakeClock();
    Action asked = new Action("get", Key.of("k".repeat(1000)));
    try (AuditLog log = new AuditLog(file, clock)) {
      AuditTrail stranger = new AuditTrail(log, "test", null);
      for (int i = 0; i < 10_000; i++) {
        stranger.record(asked, AuditTrail.Outcome.DENIED);
      }
      int written = Files.readAllLines(file).size();
      assertThat(Files.size(file)).isLessThanOrEqualTo(RefusalAllowance.BURST_BYTES);
      assertThat(log.omittedRefusals()).isEqualTo(10_000 - written);

      AuditTrail owner = new AuditTrail(log, "test", null);
      owner.identifyAsOwner();
      owner.record(asked, AuditTrail.Outcome.DENIED);
      stranger.record(asked, AuditTrail.Outcome.OK);
      clock.advance(Duration.ofMinutes(1));
      stranger.record(asked, AuditTrail.Outcome.DENIED);
      stranger.record(asked, AuditTrail.Outcome.DENIED);

      assertThat(Files.readAllLines(file).stream().skip(written))
          .map(line -> Value.parse(line).get("omitted").map(Value::asLong).orElse(0L))
          .containsExactly(0L, 0L, 10_000L - written, 0L);
    }
  }

  /** A new command is described by general rules, which must find its name and its key. */
  @Test
  void everyWriteIsLoggedWithItsKey(@TempDir Path directory) throws IOException {
    Path file = directory.resolve("audit");
    try (AuditLog log = new AuditLog(file)) {
      AuditTrail trail = new AuditTrail(log, "test", null);
      int linesBefore = 0;
      for (Command<?> write : EveryCommand.writes("mine")) {
        trail.record(write, null, new LoamException(LoamException.Kind.DENIED, "refused"));
        List<Value> lines =
            Files.readAllLines(file).stream().skip(linesBefore).map(Value::parse).toList();
        linesBefore += lines.size();
        assertThat(lines)
            .as("%s", write)
            .isNotEmpty()
            // A reservation is about many keys, and changes none.
            .filteredOn(line -> !line.fetch("operation").equals(Value.of("reserve")))
            .allSatisfy(
                line -> {
                  assertThat(line.fetch("operation").asString()).isNotEqualTo("write");
                  assertThat(line.fetch("key").toJson()).startsWith("[\"mine\"");
                });
      }
    }
  }
}
