package dev.loam.internal.webhooks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Decisions on literal addresses. Nothing here resolves a name or opens a connection. */
class AddressGuardTest {
  @ParameterizedTest
  @CsvSource({
    "127.0.0.1, true",
    "127.8.9.10, true",
    "::1, true",
    "::ffff:127.0.0.1, true",
    "0.0.0.0, false",
    "::, false",
    "10.0.0.1, false",
    "::ffff:10.0.0.1, false",
    "169.254.169.254, false",
    "fe80::1, false",
    "192.0.2.1, false",
    "2001:db8::1, false",
    "224.0.0.1, false"
  })
  void byDefaultOnlyLoopbackIsAllowed(String address, boolean isAllowed) {
    assertThat(refusal(AddressGuard.loopbackOnly(), "localhost", address, 80).isEmpty())
        .isEqualTo(isAllowed);
  }

  @ParameterizedTest
  @CsvSource({
    "192.0.2.7, any, 192.0.2.7, true",
    "my_hook, My_Hook, 192.0.2.7, true",
    "my_app.hook_1, my_app.hook_1, 192.0.2.7, true",
    "192.0.2.7, any, 192.0.2.6, false",
    "192.0.2.0/25, any, 192.0.2.127, true",
    "192.0.2.0/25, any, 192.0.2.128, false",
    "192.0.2.0/25, any, 127.0.0.1, true",
    "0.0.0.0/0, any, 203.0.113.1, true",
    "0.0.0.0/0, any, 2001:db8::1, false",
    "0.0.0.0/0, any, 0.0.0.0, false",
    "2001:db8::/32, any, 2001:db8:ffff::1, true",
    "2001:db8::/32, any, 2001:db9::1, false",
    "[2001:db8::1], any, 2001:db8::1, true",
    "Hooks.Example, hooks.EXAMPLE, 203.0.113.1, true",
    "hooks.example, other.hooks.example, 203.0.113.1, false",
    "hooks.example, hooks.example, 169.254.169.254, false"
  })
  void anEntryAllowsWhatItNames(String entry, String host, String address, boolean isAllowed) {
    AddressGuard guard = new AddressGuard(List.of(entry), List::of);
    assertThat(refusal(guard, host, address, 80).isEmpty()).isEqualTo(isAllowed);
  }

  @Test
  void ownListenersAreRefusedWhateverIsAllowed() {
    AddressGuard guard =
        new AddressGuard(
            List.of("0.0.0.0/0", "localhost"),
            () -> List.of(at("127.0.0.1", 7373), at("0.0.0.0", 3030)));
    assertThat(refusal(guard, "localhost", "127.0.0.1", 7373).orElseThrow()).contains("own");
    assertThat(refusal(guard, "any", "::ffff:127.0.0.1", 7373)).isPresent();
    assertThat(refusal(guard, "any", "127.0.0.9", 3030)).isPresent();
    assertThat(refusal(guard, "any", "::1", 3030)).isPresent();
    assertThat(refusal(guard, "any", "127.0.0.1", 7374)).isEmpty();
    assertThat(refusal(guard, "any", "203.0.113.1", 3030)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "10.0.0.0/33",
        "10.0.0/8",
        "256.0.0.1",
        "1:2",
        "::/129",
        "host:80",
        "*.example"
      })
  void aMalformedEntryIsRefused(String entry) {
    assertThatThrownBy(() -> new AddressGuard(List.of(entry), List::of))
        .hasMessageContaining("--webhook-allow takes");
  }

  private static Optional<String> refusal(
      AddressGuard guard, String host, String address, int port) {
    return guard.refusal(host, at(address, port));
  }

  private static InetSocketAddress at(String literal, int port) {
    return new InetSocketAddress(literal, port);
  }
}
