package dev.loam.internal.commands.topics;

import static dev.loam.EncodedResults.encoded;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.Subscription;
import dev.loam.Value;
import dev.loam.internal.commands.Commands;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Machine;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The queues on the bare state machine, with each command by way of its encoding. */
class OutboxTest {
  private static final Key NEWS = Key.of("news");
  private static final String URL = "http://subscriber.invalid/";

  private final Encoder log = new Encoder();
  private final Machine machine = new Machine(Tree.empty(), log);
  private long nowMillis = 1_000_000;

  @BeforeEach
  void subscribe() {
    run(TopicCommands.Subscribe.url(NEWS, URL));
  }

  @Test
  void aClaimKeepsOtherCouriersOutUntilItEnds() {
    publish(Value.of("one"));
    long id = claim(1).id();
    nowMillis += Outbox.CLAIM_MILLIS - 1;
    assertThat(claim(2)).isNull();
    assertThat(run(new DeliveryCommands.Hold(URL, 1))).isEqualTo(Value.of(true));
    nowMillis += Outbox.CLAIM_MILLIS - 1;
    assertThat(claim(2)).isNull();
    nowMillis++;
    assertThat(claim(2).id()).isEqualTo(id);
    assertThat(run(new DeliveryCommands.Hold(URL, 1))).isEqualTo(Value.of(false));
  }

  @Test
  void aClockThatIsSetBackDoesNotFreezeAClaim() {
    publish(Value.of("one"));
    claim(1);
    nowMillis -= 60_000;
    assertThat(claim(2)).isNotNull();
  }

  @Test
  void aLateSettlementTakesNoLaterMessageWithIt() {
    publish(Value.of("one"));
    publish(Value.of("two"));
    long first = claim(1).id();
    nowMillis += Outbox.CLAIM_MILLIS;
    run(new DeliveryCommands.Settle(URL, 2, claim(2).id(), null));
    claim(2);
    run(new DeliveryCommands.Settle(URL, 1, first, null));
    assertThat(claim(1)).isNull();
    assertThat(claim(2).message()).isEqualTo(Value.of("two"));
  }

  @Test
  void aBacklogPastItsBytesDropsTheOldestAndCountsThem() {
    Value large = Value.of("x".repeat((int) (Outbox.MAX_BYTES / 8)));
    publish(Value.of("oldest"));
    for (int i = 0; i < 9; i++) {
      publish(large);
    }
    assertThat(subscription().waiting()).isEqualTo(8);
    assertThat(subscription().dropped()).isEqualTo(2);
  }

  @Test
  @Tag("long")
  void aBacklogPastItsLengthDropsTheOldest() {
    for (int i = 0; i <= Outbox.MAX_MESSAGES; i++) {
      publish(Value.of(i));
    }
    assertThat(subscription().dropped()).isEqualTo(1);
    assertThat(claim(1).message()).isEqualTo(Value.of(1));
  }

  @Test
  void aMessageIsStoredOnceAndNothingOfItStaysAfterTheLastSubscriber() {
    run(TopicCommands.Subscribe.url(NEWS, URL + "second"));
    publish(Value.of("x".repeat(100_000)));
    assertThat(system().inspect(Packed.systemRoot()).weight()).isBetween(100_000L, 110_000L);
    run(new DeliveryCommands.Settle(URL, 1, claim(1).id(), null));
    run(new TopicCommands.Unsubscribe(NEWS, URL + "second"));
    run(new TopicCommands.Unsubscribe(NEWS, URL));
    assertThat(system().inspect(Packed.systemRoot()).value().asMap())
        .containsOnlyKeys("topic-serial");
  }

  @Test
  void aLargeMessageIsFetchedApartFromItsClaim() {
    Value large = Value.of("x".repeat(2 * Outbox.SMALL_BYTES));
    publish(large);
    Delivery claimed = claim(1);

    assertThat(claimed.message()).isNull();
    assertThat(run(new DeliveryCommands.Message(claimed.id()))).isEqualTo(large);
    run(new TopicCommands.Unsubscribe(NEWS, URL));
    assertThat(run(new DeliveryCommands.Message(claimed.id()))).isNull();
  }

  @Test
  void aSubscriberThatIsNoUrlIsKeptButGetsNoQueue() {
    run(new TopicCommands.Subscribe(NEWS, "alpha", "news"));
    publish(Value.NULL);
    assertThat(run(new TopicCommands.Subscribers(NEWS)).asList()).hasSize(2);
    assertThat(run(new DeliveryCommands.Waiting())).isEqualTo(Value.list(Value.of(URL)));
  }

  @Test
  void aTopicTakesAThousandSubscribers() {
    for (int i = 1; i < TopicCommands.MAX_SUBSCRIBERS; i++) {
      run(TopicCommands.Subscribe.url(NEWS, URL + i));
    }
    assertThat(run(TopicCommands.Subscribe.url(NEWS, URL))).isEqualTo(Value.of(false));
    assertThatThrownBy(() -> run(TopicCommands.Subscribe.url(NEWS, URL + "more")))
        .hasMessageContaining("1,000 for one topic");
  }

  @Test
  void aLimitedTokenCannotActAsACourier() {
    for (Command<?> command :
        List.of(
            new DeliveryCommands.Waiting(),
            new DeliveryCommands.Claim(URL, 1),
            new DeliveryCommands.Message(1),
            new DeliveryCommands.Hold(URL, 1),
            new DeliveryCommands.Settle(URL, 1, 1, "lost"))) {
      assertThatThrownBy(() -> run(Composites.Guarded.of(new Access(NEWS, false), command)))
          .hasMessageContaining("the token is limited");
    }
  }

  private void publish(Value message) {
    run(new TopicCommands.Publish(NEWS, message));
  }

  private Delivery claim(long courier) {
    Value claimed = run(new DeliveryCommands.Claim(URL, courier));
    return claimed == null ? null : Delivery.fromValue(claimed);
  }

  private Subscription subscription() {
    return Subscription.fromValue(run(new TopicCommands.Subscriptions(NEWS)).asList().get(0));
  }

  private Context system() {
    return Context.reading(machine.tree(), nowMillis);
  }

  private Value run(Command<?> command) {
    log.truncate(0);
    return machine.run(encoded(Commands.decode(Decoder.of(Commands.encode(command)))), nowMillis);
  }
}
