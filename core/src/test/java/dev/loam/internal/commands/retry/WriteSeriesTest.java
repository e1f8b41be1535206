package dev.loam.internal.commands.retry;

import static dev.loam.EncodedResults.encoded;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.LoamException.Kind;
import dev.loam.Value;
import dev.loam.internal.commands.Commands;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Machine;
import dev.loam.internal.storage.tree.Commit;
import dev.loam.internal.storage.tree.Draft;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WriteSeriesTest {
  private static final Key A = Key.of("a");
  private static final Command<?> PUT = new Writes.Put(A, Value.of(1), null);

  private final Encoder log = new Encoder();
  private final Machine machine = new Machine(Tree.empty(), log);
  private long nowMillis = 1_000;

  private Value run(Command<?> command) {
    return machine.run(encoded(Commands.decode(Decoder.of(Commands.encode(command)))), nowMillis);
  }

  private Value send(Command<?> command) {
    return WriteOutcome.open(run(new SequencedWrite(7, 1, 1, 0, command)));
  }

  private static Command<?> query(String words) {
    return Query.parse(List.of(words.split(" ", -1)));
  }

  private static WriteSeries series(String... queries) {
    return new WriteSeries(Stream.of(queries).map(WriteSeriesTest::query).toList());
  }

  @Test
  void eachStepIsACommitOfItsOwnAndTheLogReplaysThem() {
    Command<?> refused = Composites.Batch.of(PUT, new Writes.Put(A.child("b"), Value.NULL, null));
    Value result = send(new WriteSeries(List.of(PUT, refused, PUT)));

    assertThat(WriteOutcome.open(WriteSeries.outcome(result, 0)).asLong()).isEqualTo(1);
    assertThatThrownBy(() -> WriteOutcome.open(WriteSeries.outcome(result, 1)))
        .hasFieldOrPropertyWithValue("kind", Kind.WRONG_TYPE);
    assertThat(WriteOutcome.open(WriteSeries.outcome(result, 2)).asLong()).isEqualTo(2);
    Draft replayed = new Draft(Tree.empty());
    Commit.decodeAll(log.toByteArray()).forEach(replayed::replay);
    assertThat(replayed.revision()).isEqualTo(2);
  }

  @Test
  void aRepeatAppliesNothingAndHearsTheSame() {
    WriteSeries series = series("list + a", "list - absent", "list + b");
    Value first = send(series);

    assertThat(send(series)).isEqualTo(first);
    assertThat(run(new Reads.Get(Key.of("list"))).toJson()).isEqualTo("[\"a\",\"b\"]");
  }

  @Test
  void aRefusalThatMayQuoteExpiringDataEndsWithItAndTheOtherOutcomesStay() {
    WriteSeries series = series("--ttl 1m list + a", "list - absent", "b = 1");
    Value first = send(series);
    nowMillis += 60_000;
    Value later = send(series);

    assertThatThrownBy(() -> WriteOutcome.open(WriteSeries.outcome(later, 1)))
        .hasMessageContaining("no longer kept");
    assertThat(WriteSeries.outcome(later, 2)).isEqualTo(WriteSeries.outcome(first, 2));
  }

  @Test
  void itIsRefusedWhereItsCommitsCouldBeUndone() {
    Command<?> nested = Composites.Batch.of(new WriteSeries(List.of(PUT, PUT)), query("-s absent"));

    assertThatThrownBy(() -> run(nested)).hasMessageContaining("cannot be part of one commit");
    assertThat(log.size()).isZero();
    assertThatThrownBy(() -> send(nested)).hasMessageContaining("cannot be part of one commit");
    assertThat(run(new Reads.Get(A))).isNull();
  }

  @Test
  void itTakesOnlySoManyWritesAndNoneThatGivesData() {
    List<Command<?>> most = Collections.nCopies(WriteSeries.MAX_STEPS, PUT);
    assertThat(send(new WriteSeries(most)).asList()).hasSameSizeAs(most);
    assertThatThrownBy(() -> new WriteSeries(Collections.nCopies(WriteSeries.MAX_STEPS + 1, PUT)))
        .hasFieldOrPropertyWithValue("kind", Kind.LIMIT);
    for (Command<?> unfit : List.of(query("a --pop"), query("a"), new WriteSeries(List.of(PUT)))) {
      assertThat(WriteSeries.admits(unfit)).isFalse();
    }
  }
}
