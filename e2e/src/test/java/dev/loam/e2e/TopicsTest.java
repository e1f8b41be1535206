package dev.loam.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.webhooks.Receiver;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Topics through the launchers, and {@code examples/chat}. */
class TopicsTest {
  @RegisterExtension final Sandbox box = new Sandbox();
  @AutoClose final Receiver receiver = new Receiver();

  @Test
  void withNoServerAPublishTriesOnceAndLeavesTheRestQueued() {
    box.loam("news", "--subscribe", receiver.answerWith(500).url()).ok();
    assertThat(box.loam("news", "--publish", "one").failure(0)).contains("stays queued");
    Value listed = Value.parse(box.loam("--deliveries").ok());
    assertThat(listed.fetch("waiting")).isEqualTo(Value.of(1));
    assertThat(listed.fetch("failure").fetch("attempts")).isEqualTo(Value.of(1));

    receiver.answerWith(200);
    // On a busy machine one attempt may run out of time.
    Receiver.eventually(
        () ->
            box.loam("news", "--publish", "two").ok().isEmpty()
                && receiver.accepted().contains("two"));
    assertThat(receiver.accepted().stream().distinct()).containsExactly("one", "two");
  }

  @Test
  void killingTheServerBetweenPublishAndDeliveryLosesNothing() {
    List<String> sent = IntStream.range(0, 20).mapToObj(Integer::toString).toList();
    LoamServer server = LoamServer.start(box);
    try (Store store = Loam.open(box.store())) {
      store.subscribe("news", receiver.answerWith(Receiver.SILENCE).url());
      sent.forEach(text -> store.publish("news", text));
    }
    Receiver.eventually(() -> !receiver.notices().isEmpty());
    server.kill();

    receiver.answerWith(200);
    LoamServer.start(box);
    assertThat(receiver.awaitAccepted(sent.size())).isEqualTo(sent);
    assertThat(receiver.notices())
        .filteredOn(notice -> notice.text().equals("0"))
        .hasSizeGreaterThan(1)
        .extracting(Receiver.Notice::id)
        .containsOnly(receiver.notices().get(0).id());
  }

  @Test
  void twoPeopleAndAScriptChatWithNoServer() {
    Running ann = chat("ann").awaitOutput("ann has joined");
    ann.send("anybody there?\n".getBytes(UTF_8)).awaitOutput("ann: anybody there?");
    Running bob = chat("bob").awaitOutput("bob has joined");
    bob.send("héllo\n".getBytes(UTF_8)).awaitOutput("bob: héllo");
    box.loam("chat", "lobby", "--publish", "the build is green").ok();
    String conversation =
        """
        * ann has joined
        ann: anybody there?
        * bob has joined
        bob: héllo
        the build is green
        """;
    assertThat(bob.awaitOutput("green").await().ok()).startsWith(conversation);
    assertThat(ann.awaitOutput("bob has left").await().ok()).startsWith(conversation);
    try (Store store = Loam.open(box.store())) {
      assertThat(store.fetch(Key.of("chat", "lobby")).asList()).hasSize(6);
    }
  }

  private Running chat(String name) {
    return box.start(
        List.of(
            System.getProperty("java.home") + "/bin/java",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            Sandbox.PROJECT.resolve("examples/chat/Chat.java").toString(),
            box.store().toString(),
            "lobby",
            name));
  }
}
