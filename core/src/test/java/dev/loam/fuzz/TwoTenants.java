package dev.loam.fuzz;

import static dev.loam.EncodedResults.encoded;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.commands.topics.TopicCommands;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Machine;
import dev.loam.internal.machine.ReadPostponedException;
import dev.loam.internal.storage.tree.Commit;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.codec.Encoder;

/** A tree in which a caller may reach "m", and must neither learn nor change anything of "s". */
final class TwoTenants {
  static final Access WRITER = new Access(Key.of("m"), false);
  static final Access READER = new Access(Key.of("m"), true);

  /** Made up as the test starts, so that no input can hold it. */
  static final String SECRET = Long.toHexString(System.nanoTime() | Long.MIN_VALUE);

  private static final long NOW = 1_000_000;
  private static final Key THEIRS = Key.of("s");
  private static final Tree START = start();
  private static final Command<?> ALL_OF_THEIRS =
      Composites.Batch.of(
          new Reads.Describe(THEIRS, Reads.Detail.VALUE),
          new Reads.Keys(Key.root(), "m", 10),
          new Lifetimes.GetPolicy(THEIRS),
          new Lifetimes.GetPolicy(Key.root()),
          new TopicCommands.Subscriptions(THEIRS),
          new LeaseCommands.Survey(THEIRS, 10),
          new TokenCommands.ListTokens(Key.root()));

  private final Encoder log = new Encoder();
  private final Machine machine = new Machine(START, log);

  private static Tree start() {
    Machine machine = new Machine(Tree.empty(), new Encoder());
    String both =
        """
        {"m": {"text": "t", "list": [1, "two", {"a": []}], "in": "!m list", "out": "!s text"},
         "s": {"text": "%s", "list": ["%s"], "%s": 1}}
        """;
    machine.run(Query.merge(Key.root(), Value.parse(both.replace("%s", SECRET))), NOW);
    machine.run(new TopicCommands.Subscribe(THEIRS, SECRET, SECRET), NOW);
    return machine.tree().frozen();
  }

  /** Runs a command, checks all that must hold whatever it is, and returns its reply as text. */
  String run(Access access, Command<?> command) {
    log.truncate(0);
    String reply = reply(new Composites.Guarded<>(access, command));
    assertThat(reply).doesNotContain(SECRET);
    assertThat(ALL_OF_THEIRS.run(Context.reading(machine.tree(), NOW)))
        .isEqualTo(ALL_OF_THEIRS.run(Context.reading(START, NOW)));
    assertThat(Commit.decodeAll(log.toByteArray())).hasSizeLessThan(access.readOnly() ? 1 : 2);
    return reply;
  }

  private String reply(Command<?> given) {
    Command<Value> command = encoded(given);
    try {
      Value result =
          command.writes()
              ? machine.run(command, NOW)
              : command.run(Context.reading(machine.tree(), NOW));
      return new String(new Encoder().optionalValue(result).toByteArray(), ISO_8859_1);
    } catch (LoamException refusal) {
      return refusal.kind() + ": " + refusal.getMessage();
    } catch (ReadPostponedException later) {
      assertThat(command.writes()).isFalse();
      return "postponed";
    }
  }
}
