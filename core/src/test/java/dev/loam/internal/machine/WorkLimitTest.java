package dev.loam.internal.machine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Value;
import dev.loam.internal.commands.retry.SequencedWrite;
import dev.loam.internal.commands.retry.WriteOutcome;
import dev.loam.internal.commands.retry.WriteSeries;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.storage.tree.Commit;
import dev.loam.internal.storage.tree.Draft;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Encoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Work that passes the limit of one commit is undone, and the log still holds all the rest. */
class WorkLimitTest {
  private static final Lifetime IDLE = Lifetime.idle(Duration.ofHours(1));
  private static final Command<?> PUT = new Writes.Put(Key.of("a"), Value.of(1), null);

  /** So many changes beneath the long key fit into one commit, and one more does not. */
  private static final int MOST_CHANGES = 204;

  private final Encoder log = new Encoder();
  private final Machine machine = new Machine(Tree.empty(), log);
  private Key longKey = Key.of("top");

  @BeforeEach
  void fill() {
    for (int i = 0; i < 200; i++) {
      longKey = longKey.child("n".repeat(Limits.NAME_BYTES));
    }
    Map<String, Value> members = new HashMap<>();
    for (int i = 0; i <= MOST_CHANGES + 1; i++) {
      members.put("" + i, Value.of(i));
    }
    machine.run(new Writes.Put(longKey, Value.object(members), IDLE), 1_000);
  }

  private Command<?> deletions(int count, Command<?>... before) {
    List<Command<?>> steps = new ArrayList<>(List.of(before));
    for (int i = 1; i <= count; i++) {
      steps.add(new Writes.Delete(longKey.child("" + i)));
    }
    return new Composites.Batch(steps);
  }

  private void assertThatNothingIsDeletedAndTheLogReplays() {
    machine.run(PUT, 2_000);
    Draft replayed = new Draft(Tree.empty());
    Commit.decodeAll(log.toByteArray()).forEach(replayed::replay);
    assertThat(replayed.finish().weight()).isEqualTo(machine.tree().weight());
    assertThat(machine.run(new Reads.Get(longKey.child("1")), 2_000)).contains(Value.of(1));
  }

  @Test
  void aRenewalThatPassesTheLimitUndoesTheCommand() {
    Command<?> work = deletions(MOST_CHANGES, new Reads.Get(longKey.child("0")));
    machine.run(new Lifetimes.Expire(longKey.child("0"), IDLE), 1_000);

    assertThatThrownBy(() -> machine.run(work, 2_000)).hasMessageContaining("160 MiB");
    assertThatNothingIsDeletedAndTheLogReplays();
  }

  @Test
  void theReceiptOfARefusalIsLoggedThoughAnIdleNodeWasRead() {
    Command<?> work = deletions(MOST_CHANGES + 1, new Reads.Get(longKey.child("0")));
    Value outcome = machine.run(new SequencedWrite(7, 1, 1, 0, work), 2_000);

    assertThatThrownBy(() -> WriteOutcome.open(outcome)).hasMessageContaining("160 MiB");
    assertThatNothingIsDeletedAndTheLogReplays();
  }

  @Test
  void aRefusedStepLeavesTheRestOfASeriesItsRoom() {
    Value result = machine.run(new WriteSeries(List.of(deletions(MOST_CHANGES + 1), PUT)), 2_000);

    assertThatThrownBy(() -> WriteOutcome.open(WriteSeries.outcome(result, 0)))
        .hasMessageContaining("160 MiB");
    assertThat(WriteOutcome.open(WriteSeries.outcome(result, 1))).isEqualTo(Value.of(2));
    assertThatNothingIsDeletedAndTheLogReplays();
  }

  @Test
  void aNumberedReadRenewsAnIdleAncestorAboveItsScope() {
    Key member = longKey.child("0");
    Command<Value> read =
        new SequencedWrite(7, 1, 1, 0, Composites.Batch.of(new Reads.Get(member)));
    WriteOutcome.open(
        machine.run(new Composites.Guarded<>(new Access(member, false), read), 600_000));

    assertThat(machine.run(new Reads.Get(member), 4_000_000)).contains(Value.of(0));
  }
}
