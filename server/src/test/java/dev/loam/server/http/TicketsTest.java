package dev.loam.server.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.internal.commands.tokens.Token;
import java.time.Instant;
import java.time.InstantSource;
import org.junit.jupiter.api.Test;

class TicketsTest {
  private static final Instant NOW = Instant.parse("2027-01-01T00:00:00Z");
  private static final Token TOKEN = Token.of("secret");

  private final Tickets tickets = new Tickets(InstantSource.fixed(NOW));

  private Target until(Instant deadline) {
    String ticket = tickets.seal(Target.parse("/v1/watch/a"), TOKEN, deadline.toEpochMilli());
    return Target.parse("/v1/watch/a?ticket=" + ticket);
  }

  @Test
  void aTicketEndsAtItsDeadline() {
    assertThat(tickets.redeem(until(NOW))).isEqualTo(TOKEN);
    assertThatThrownBy(() -> tickets.redeem(until(NOW.minusMillis(1)))).hasMessage("status 401");
  }

  @Test
  void anotherServerDoesNotKnowIt() {
    assertThatThrownBy(() -> new Tickets(InstantSource.fixed(NOW)).redeem(until(NOW)))
        .hasMessage("status 401");
  }
}
