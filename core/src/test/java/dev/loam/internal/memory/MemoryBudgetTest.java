package dev.loam.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.internal.memory.MemoryBudget.Reservation;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
  private static final long MIB = 1 << 20;

  private final MemoryBudget budget = new MemoryBudget(100 * MIB);
  private final Reservation first = budget.newReservation("first");
  private final Reservation second = budget.newReservation("second");
  private final Reservation third = budget.newReservation("third");
  private final List<String> granted = new ArrayList<>();

  @Test
  void smallAndLargeHoldingsShareTheCapacity() {
    budget.addSmall(10 * MIB);
    assertThat(first.tryGrow(60 * MIB)).isTrue();
    assertThat(second.tryGrow(30 * MIB + 1)).isFalse();
    assertThat(second.tryGrow(30 * MIB)).isTrue();
    assertThat(budget.largestOwner()).isEqualTo("first");
    first.close();
    second.release();
    assertThat(budget.usedBytes()).isEqualTo(10 * MIB);
    assertThat(first.tryGrow(1)).isFalse();
  }

  @Test
  void anOversizedHoldingRunsAloneAndLeavesHalfToSmallOnes() {
    assertThat(first.tryGrow(300 * MIB)).isTrue();
    assertThat(second.tryGrow(MIB)).isFalse();
    assertThat(budget.isOverdrawn()).isFalse();
    assertThat(budget.addSmall(50 * MIB - 1)).isTrue();
    assertThat(budget.isUnderPressure()).isTrue();
    assertThat(second.tryGrow(1)).isTrue();
    assertThat(second.tryGrow(2)).isFalse();
    third.forceGrow(MIB);
    assertThat(budget.isOverdrawn()).isTrue();
  }

  @Test
  void anOversizedHoldingWaitsUntilSmallOnesAreDownToHalf() {
    budget.addSmall(50 * MIB + 1);
    first.await(300 * MIB, () -> granted.add("first"));
    assertThat(granted).isEmpty();
    budget.addSmall(-1);
    assertThat(granted).containsExactly("first");
  }

  @Test
  void waitersAreServedInOrderAndNotOvertaken() {
    first.tryGrow(10 * MIB);
    second.await(300 * MIB, () -> granted.add("second"));
    assertThat(third.tryGrow(MIB)).isFalse();
    third.await(MIB, () -> granted.add("third"));
    assertThat(first.tryGrow(20 * MIB)).isTrue();
    first.release();
    assertThat(granted).containsExactly("second");
    second.close();
    assertThat(granted).containsExactly("second", "third");
  }

  @Test
  void aWaiterThatLeavesMakesWayForTheNext() {
    first.tryGrow(10 * MIB);
    second.await(300 * MIB, () -> granted.add("second"));
    third.await(MIB, () -> granted.add("third"));
    second.close();
    assertThat(granted).containsExactly("third");
  }

  @Test
  void smallHoldingsThatFillTheBudgetLetConnectionsAndOneLargeHoldingIn() {
    assertThat(budget.addSmall(100 * MIB)).isTrue();
    assertThat(first.tryGrow(50 * MIB)).isTrue();
    assertThat(second.tryGrow(MIB)).isFalse();
    assertThat(budget.addConnection(100 * MIB)).isTrue();
    assertThat(budget.addConnection(1)).isFalse();
  }

  @Test
  void aHolderThatWaitsGivesUpWhatItHas() {
    first.tryGrow(60 * MIB);
    second.await(70 * MIB, () -> granted.add("second"));
    first.await(70 * MIB, () -> granted.add("first"));
    assertThat(granted).containsExactly("second");
  }
}
