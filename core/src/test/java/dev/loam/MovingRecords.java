package dev.loam;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.stream.LongStream;

/**
 * A workload of indexes, moves and history for one writer. Each turn moves a record between two
 * indexed objects and rewrites it. The whole subtree follows from the number of the turn, so any
 * state can be checked, present or past, however the writer has ended.
 */
public final class MovingRecords {
  private static final int RECORDS = 5;
  private static final List<String> SIDES = List.of("left", "right");

  private final Key root;
  private final Key turn;

  public MovingRecords(Key root) {
    this.root = root;
    this.turn = root.child("turn");
  }

  /** Writes the first state, and builds the indexes over it. */
  public void create(Store store) {
    store.update(
        tx -> {
          tx.put(turn, Value.of(RECORDS));
          for (long past = 1; past <= RECORDS; past++) {
            tx.put(placeAfter(past), record(past));
          }
        });
    for (String side : SIDES) {
      store.policy(root.child(side), Policy.NONE.withIndex("turn").withUnique("serial"));
    }
  }

  /** Takes two turns and reads the state before them. If asked, it then takes them back. */
  public void work(Store store, boolean reverts) {
    long before = advance(store);
    When mark = When.revision(store.history(root, 1).get(0).revision());
    assertThat(advance(store)).isEqualTo(before + 1);
    assertThat(verifyState(store.at(mark))).as("the turn at %s", mark).isEqualTo(before);
    if (reverts) {
      store.revert(root, mark);
    }
    assertThat(verifyPresent(store)).isEqualTo(reverts ? before : before + 1);
  }

  /** Checks the present, and the state after each of the last few commits of a turn. */
  public void verify(Store store) {
    long now = verifyPresent(store);
    List<Event> events = store.history(turn, 10);
    assertThat(events).as("the history of %s", turn).isNotEmpty();
    for (Event event : events) {
      long then = verifyState(store.at(When.revision(event.revision())));
      assertThat(then).as("the turn at revision %s", event.revision()).isCloseTo(now, within(10L));
    }
  }

  private long verifyPresent(Store store) {
    return store.read(
        tx -> {
          for (String side : SIDES) {
            assertThat(tx.explain(byTurn(side))).startsWith("index");
          }
          return verifyState(tx);
        });
  }

  private long advance(Store store) {
    return store.update(
        tx -> {
          long next = tx.fetch(turn).asLong() + 1;
          tx.move(placeAfter(next - RECORDS), placeAfter(next));
          tx.put(placeAfter(next).child("turn"), Value.of(next));
          tx.put(turn, Value.of(next));
          return next;
        });
  }

  /** Returns the turn that the state is at. */
  private long verifyState(Operations state) {
    long now = state.fetch(turn).asLong();
    for (String side : SIDES) {
      List<FindResult.Match> expected =
          LongStream.rangeClosed(now - RECORDS + 1, now)
              .filter(past -> sideAfter(past).equals(side))
              .mapToObj(past -> new FindResult.Match(name(past), record(past)))
              .toList();
      assertThat(state.find(byTurn(side)).members())
          .as("%s of %s at turn %s", side, root, now)
          .isEqualTo(expected);
      assertThat(state.keys(root.child(side))).hasSameSizeAs(expected);
    }
    return now;
  }

  private Find byTurn(String side) {
    return Find.in(root.child(side)).where(Where.atLeast("turn", 0)).sort("turn");
  }

  private Key placeAfter(long number) {
    return root.child(sideAfter(number)).child(name(number));
  }

  /** The number of records is odd, so each changes sides whenever its turn comes. */
  private static String sideAfter(long number) {
    return SIDES.get((int) (number % 2));
  }

  private static String name(long number) {
    return "r" + number % RECORDS;
  }

  private static Value record(long number) {
    return Value.parse("{\"serial\":" + number % RECORDS + ",\"turn\":" + number + "}");
  }
}
