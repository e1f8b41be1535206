package dev.loam.internal.commands.retry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.ConflictException;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Value;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Machine;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.codec.Encoder;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReservationsTest {
  private static final long LEASE_MILLIS = 1_000;
  private static final Key A = Key.of("a");
  private static final Key B = Key.of("b");

  private final Machine machine = new Machine(Tree.empty(), new Encoder());
  private long nowMillis = 1_000_000;

  private long reserve(String id, Key... keys) {
    return machine.run(new Reservations.Reserve(id, LEASE_MILLIS, List.of(keys)), nowMillis);
  }

  private void commit(String id, Key key) {
    Command<?> put = new Writes.Put(key, Value.of(1), null);
    machine.run(Composites.Batch.of(put, new Reservations.GiveWay(id)), nowMillis);
  }

  private void assertGivesWay(String id, Key key) {
    assertThatThrownBy(() -> commit(id, key)).isInstanceOf(ConflictException.class);
  }

  @Test
  void thoseWhoNeedTheSameKeysCommitInOrderOfArrival() {
    assertThat(List.of(reserve("z", A), reserve("y", A.child("x")), reserve("x", B)))
        .containsExactly(0L, 1L, 0L);

    assertGivesWay("y", A.child("x"));
    assertGivesWay("newcomer", A.child("other"));
    commit("newcomer", Key.of("c"));
    commit("z", A.child("x"));
    assertThat(reserve("y", A.child("x"))).isZero();
    commit("y", A.child("x"));
    commit("newcomer", A);
  }

  @Test
  void aTurnCannotBeProlongedButAWaitCan() {
    reserve("first", A);
    nowMillis += 1;
    reserve("second", A);
    nowMillis += LEASE_MILLIS - 2;
    reserve("first", A);
    assertThat(reserve("second", A)).isEqualTo(1);

    nowMillis += LEASE_MILLIS / 2;
    assertGivesWay("first", A);
    commit("second", A);
  }

  @Test
  void aClockThatIsSetBackProlongsNoReservation() {
    reserve("dead", A);
    nowMillis -= 100 * LEASE_MILLIS;

    assertThat(reserve("next", A)).isZero();
  }

  @Test
  void manyKeysAreReservedAsTheirSubtree() {
    reserve("wide", IntStream.range(0, 100).mapToObj(i -> A.child("" + i)).toArray(Key[]::new));

    assertGivesWay("newcomer", A.child("99"));
    commit("newcomer", B);
  }

  @Test
  void aTokenForASubtreeHoldsUpOnlyItsLike() {
    Access limited = new Access(A, false);
    Command<?> first = new Reservations.Reserve("first", LEASE_MILLIS, List.of(A));
    Command<Long> second = new Reservations.Reserve("second", LEASE_MILLIS, List.of(A));
    machine.run(new Composites.Guarded<>(limited, first), nowMillis);

    assertThat(machine.run(new Composites.Guarded<>(limited, second), nowMillis)).isEqualTo(1);
    assertThat(reserve("owner", A)).isZero();
  }

  @Test
  void theOutcomeOfAnUpdateIsRememberedAfterWhatItWroteHasExpired() {
    Writes.Put put = new Writes.Put(A, Value.of(1), new Lifetime(Lifetime.Kind.TTL, 10));
    SequencedWrite update =
        new SequencedWrite(7, 1, 1, 0, Composites.Batch.of(put, Reservations.GiveWay.UNRESERVED));
    Value outcome = machine.run(update, nowMillis);

    assertThat(machine.run(update, nowMillis + 20)).isEqualTo(outcome);
  }
}
