package dev.loam;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** What every store promises of transactions. */
public abstract class TransactionsContract extends StoreFixture {
  /** An update needs three, and more only if a stalled machine lets its reservation lapse. */
  private static final int MOST_RUNS = 5;

  @Test
  void aTransactionSeesItsOwnWritesAndNobodyElseDoes() {
    List<String> keys =
        store.transaction(
            tx -> {
              tx.put(A.child("x"), Value.of(1));
              tx.append(B, Value.of(1));
              assertThat(tx.get(A)).contains(json("{'x':1}"));
              assertThat(other.contains(A)).isFalse();
              return tx.keys();
            });
    assertThat(keys).containsExactly("a", "b");
    assertThat(other.stat(A).orElseThrow().revision())
        .isEqualTo(other.stat(B).orElseThrow().revision());
  }

  @Test
  void commitAndAbortLeaveTheBody() {
    store.transaction(
        tx -> {
          tx.put(A, Value.of(1));
          tx.commit();
          tx.put(A, Value.of(2));
        });
    store.transaction(
        tx -> {
          tx.put(B, Value.of(1));
          try {
            tx.abort();
          } catch (Throwable caught) {
            assertThatThrownBy(() -> tx.put(B, Value.of(2)))
                .isInstanceOf(IllegalStateException.class);
          }
        });
    assertThat(store.fetch(Key.root())).isEqualTo(json("{'a':1}"));
  }

  @Test
  void anExceptionDiscardsTheChangesAndEndsTheTurn() {
    assertThatThrownBy(
            () ->
                store.transaction(
                    tx -> {
                      tx.put(A, Value.of(1));
                      throw new IOException("checked");
                    }))
        .isInstanceOf(IOException.class);
    boolean found = other.transaction(tx -> tx.contains(A));
    assertThat(found).isFalse();
  }

  @Test
  void misuseOfATransactionThrows() {
    Transaction leaked =
        store.transaction(
            tx -> {
              assertThatThrownBy(() -> store.transaction(inner -> inner.keys()))
                  .isInstanceOf(IllegalStateException.class);
              assertThatThrownBy(() -> store.put(A, Value.NULL))
                  .isInstanceOf(IllegalStateException.class);
              return tx;
            });
    assertThatThrownBy(() -> leaked.get(A)).isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(() -> store.read(tx -> tx.put(A, Value.NULL)))
        .isInstanceOf(IllegalStateException.class);
    assertThat(store.keys()).isEmpty();
  }

  @Test
  void transactionsTakeTurnsAndRunOnce() throws Exception {
    AtomicInteger runs = new AtomicInteger();
    inParallel(
        4,
        id -> {
          for (int i = 0; i < 10; i++) {
            (id % 2 == 0 ? store : other)
                .transaction(
                    tx -> {
                      runs.incrementAndGet();
                      tx.put(A, Value.of(tx.fetch(A, Value.of(0)).asLong() + 1));
                    });
          }
        });
    assertThat(runs).hasValue(40);
    assertThat(store.fetch(A).asLong()).isEqualTo(40);
  }

  @Test
  void onlyAChangeToWhatWasReadIsAConflict() {
    store.put(A.child("x"), Value.of(1));
    store.transaction(
        tx -> {
          assertThat(tx.contains(A)).isTrue();
          tx.put(B, tx.fetch(A.child("x")));
          other.put(A.child("y"), Value.of(1));
          other.put(B, Value.of(9));
        });
    assertThatThrownBy(
            () ->
                store.transaction(
                    tx -> {
                      tx.put(B, Value.of(tx.keys(A).size()));
                      other.put(A.child("z"), Value.of(1));
                    }))
        .isInstanceOf(ConflictException.class);
    assertThatThrownBy(
            () ->
                store.transaction(
                    tx -> {
                      tx.put(B, Value.of(tx.contains(Key.of("c"))));
                      other.put(Key.of("c"), Value.of(1));
                    }))
        .isInstanceOf(ConflictException.class);
    assertThat(store.get(B)).contains(Value.of(1));
  }

  @Test
  void updatesKeepATotal() throws Exception {
    store.put(A, json("{'0':100,'1':100,'2':100}"));
    inParallel(
        4,
        id -> {
          for (int i = 0; i < 10; i++) {
            Key from = A.child("" + (id + i) % 3);
            Key to = A.child("" + (id + i + 1) % 3);
            (id % 2 == 0 ? store : other)
                .update(
                    tx -> {
                      tx.put(from, Value.of(tx.fetch(from).asLong() - id));
                      tx.put(to, Value.of(tx.fetch(to).asLong() + id));
                    });
          }
        });
    // Of each thread's ten transfers, nine cancel out and the tenth repeats the first.
    assertThat(store.fetch(A)).isEqualTo(json("{'0':99,'1':102,'2':99}"));
  }

  @Test
  void noUpdateOfOneCounterRunsMoreThanAFewTimes() throws Exception {
    inParallel(
        8,
        id -> {
          for (int i = 0; i < 6; i++) {
            AtomicInteger runs = new AtomicInteger();
            (id % 2 == 0 ? store : other)
                .update(
                    tx -> {
                      assertThat(runs.incrementAndGet()).isLessThanOrEqualTo(MOST_RUNS);
                      addOne(tx);
                    });
          }
        });
    assertThat(store.fetch(A).asLong()).isEqualTo(48);
  }

  @Test
  void aSlowUpdateGetsItsTurnBesideOneThatNeverLoses() throws Exception {
    AtomicBoolean isOver = new AtomicBoolean();
    Future<?> rival =
        threads.submit(
            () -> {
              for (int i = 1; !isOver.get(); i++) {
                Value next = Value.of(i);
                other.update(tx -> tx.put(A, next));
              }
            });
    AtomicInteger runs = new AtomicInteger();
    try (Watch changes = store.watch(A)) {
      store.update(
          tx -> {
            assertThat(runs.incrementAndGet()).isLessThanOrEqualTo(MOST_RUNS);
            long seen = tx.stat(A).map(Stat::revision).orElse(0L);
            // The run lasts until it has lost, or until the rival is seen to hold back.
            Duration patience = runs.get() == 1 ? PATIENCE : Duration.ofMillis(200);
            while (changes.poll(patience).filter(event -> event.revision() <= seen).isPresent()) {}
            tx.put(B, Value.of(seen));
          });
    } finally {
      isOver.set(true);
      rival.get();
    }
    assertThat(runs).hasValueGreaterThan(1);
  }

  @Test
  void anUpdateThatFailsInItsTurnHoldsUpNobody() {
    AtomicInteger runs = new AtomicInteger();
    assertThatThrownBy(
            () ->
                store.update(
                    tx -> {
                      addOne(tx);
                      if (runs.incrementAndGet() == MOST_RUNS) {
                        throw new IOException("checked");
                      }
                      other.increment(A, 1);
                    }))
        .isInstanceOf(IOException.class);

    other.update(
        tx -> {
          runs.incrementAndGet();
          addOne(tx);
        });
    assertThat(runs).hasValue(MOST_RUNS + 1);
  }

  private static void addOne(Transaction tx) {
    tx.put(A, Value.of(tx.fetch(A, Value.of(0)).asLong() + 1));
  }

  @Test
  void aReadSeesOneSnapshot() {
    store.put(A, Value.of(1));
    Value seen =
        store.read(
            tx -> {
              other.put(A, Value.of(2));
              return tx.fetch(A);
            });
    assertThat(seen).isEqualTo(Value.of(1));
  }
}
