package dev.loam.internal.commands.topics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.machine.Machine;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.codec.Encoder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On the bare state machine, so nobody is called. */
class UnderscoreSubscriberTest {
  private static final Key NEWS = Key.of("news");

  @ParameterizedTest
  @CsvSource({
    "V1, http://my_hook.invalid/, false",
    "V1, http://hook.invalid/my_path, true",
    "V2, http://my_hook.invalid/, true"
  })
  void messagesWaitForSuchAHostUnlessAnOldLogIsReplayed(
      RulesVersion rules, String url, boolean isQueued) {
    Machine machine = new Machine(Tree.empty(), new Encoder(), rules);
    machine.run(TopicCommands.Subscribe.url(NEWS, url), 1);
    machine.run(new TopicCommands.Publish(NEWS, Value.of(1)), 1);

    assertThat(machine.run(new DeliveryCommands.Claim(url, 1), 1).isPresent()).isEqualTo(isQueued);
  }

  @Test
  void httpsIsRefusedWithTheReason() {
    assertThatThrownBy(() -> TopicCommands.Subscribe.url(NEWS, "https://my_hook.invalid/"))
        .hasMessageContaining("underscore");
  }
}
