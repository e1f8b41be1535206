package dev.loam.internal.commands.tokens;

import static dev.loam.EncodedResults.encoded;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.Commands;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.embedded.Embedded;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Command;
import dev.loam.internal.value.codec.Decoder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TokenCommandsTest {
  private final String secret = Token.newSecret();
  private final Token token = Token.of(secret);
  private final Access limited = new Access(Key.of("a"), true);

  @TempDir Path directory;
  private Backend backend;

  @BeforeEach
  void create() {
    backend = Embedded.openBriefly(directory);
    run(new TokenCommands.Create(token, limited));
  }

  @AfterEach
  void close() {
    backend.close();
  }

  private Value run(Command<?> command) {
    return backend.execute(encoded(Commands.decode(Decoder.of(Commands.encode(command)))));
  }

  @Test
  void aTokenHoldsUntilItIsRevoked() {
    Command<?> read = new TokenCommands.Authorized<>(token, new Reads.Exists(Key.of("a")));
    assertThat(TokenCommands.access(run(new TokenCommands.Verify(token)))).isEqualTo(limited);
    assertThat(run(read)).isEqualTo(Value.of(false));
    assertThat(run(new TokenCommands.Revoke(token.id()))).isEqualTo(Value.of(true));
    assertThat(run(new TokenCommands.Verify(token))).isNull();
    assertThatThrownBy(() -> run(read)).hasMessageContaining("revoked");
    assertThat(run(new TokenCommands.Revoke(token.id()))).isEqualTo(Value.of(false));
  }

  @Test
  void theIdAloneIsNoToken() {
    assertThat(run(new TokenCommands.Verify(new Token(token.id() + "0".repeat(52))))).isNull();
  }

  @Test
  void aListShowsTheTokensBeneathAKeyWithoutTheirHashes() {
    assertThat(run(new TokenCommands.ListTokens(Key.root())).toJson())
        .contains(token.id())
        .doesNotContain(token.hash());
    assertThat(run(new TokenCommands.ListTokens(Key.of("b"))).asList()).isEmpty();
  }

  @Test
  void aLimitedTokenManagesNone() {
    for (Command<?> command :
        List.of(
            new TokenCommands.Create(Token.of("another"), limited),
            new TokenCommands.ListTokens(Key.of("a")),
            new TokenCommands.Revoke(token.id()))) {
      assertThatThrownBy(() -> run(new TokenCommands.Authorized<>(token, command)))
          .hasMessageContaining("cannot manage tokens");
    }
  }

  @Test
  void noFileHoldsTheSecret() throws IOException {
    StringBuilder content = new StringBuilder();
    try (Stream<Path> files = Files.list(directory)) {
      for (Path file : files.toList()) {
        content.append(Files.readString(file, ISO_8859_1));
      }
    }
    assertThat(content.indexOf(token.hash())).isNotNegative();
    assertThat(content.indexOf(secret)).isNegative();
  }
}
