package dev.loam.internal.commands.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.commands.Commands;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Machine;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.machine.StreamingCommand;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;

/** Runs queries on the bare state machine, each by way of its encoding. */
final class QueryRunner {
  static final Key LISTENER_ROOT = Key.of("apocrypha");

  private final Machine machine;
  private final RulesVersion rules;
  long nowMillis = 1_518_324_872_000L;

  QueryRunner() {
    this(RulesVersion.CURRENT);
  }

  QueryRunner(RulesVersion rules) {
    this.rules = rules;
    machine = new Machine(Tree.empty(), new Encoder(), rules);
  }

  String loam(String... words) {
    return run(Query.parse(List.of(words)));
  }

  String apocrypha(String... words) {
    byte[][] utf8 = Arrays.stream(words).map(word -> word.getBytes(UTF_8)).toArray(byte[][]::new);
    return run(Query.parseApocrypha(utf8, LISTENER_ROOT));
  }

  /** A read is both streamed and held, and the two must agree. */
  String run(Command<?> given) {
    byte[] bytes = Commands.encode(given);
    // An entry of 0.1.0 holds bare text too, but it comes from a node's own log.
    Decoder in =
        rules == RulesVersion.V1 ? Decoder.trusted(bytes, 0, bytes.length) : Decoder.of(bytes);
    Command<Value> command = StreamingCommand.require(Commands.decode(in));
    if (command.writes()) {
      return new String(machine.run(command, nowMillis).asBytes(), UTF_8);
    }
    byte[] held = command.run(reading()).asBytes();
    ByteArrayOutputStream streamed = new ByteArrayOutputStream();
    try {
      command.print(reading(), streamed);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    assertThat(streamed.toByteArray()).isEqualTo(held);
    return new String(held, UTF_8);
  }

  Context reading() {
    return Context.reading(machine.tree(), nowMillis);
  }
}
