package dev.loam.samples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.fail;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.LoamException.Kind;
import dev.loam.Policy;
import dev.loam.Run;
import dev.loam.StepOptions;
import dev.loam.Store;
import dev.loam.Subscription;
import dev.loam.Value;
import dev.loam.internal.commands.topics.Backlog;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * What must hold of a store that a release was killed on. If this fails, people's stores no longer
 * open as they were left: mend the code, and leave the sample and these expectations as they are.
 */
@Timeout(120)
public abstract class SampleContract {
  /** The same writes were made beneath each: before the checkpoint, and twice after it. */
  static final List<String> PARTS = List.of("checkpointed", "logged", "receipted");

  private static final Duration HOUR = Duration.ofHours(1);
  private static final Duration DAY = Duration.ofDays(1);
  static final StepOptions AT_ONCE = StepOptions.DEFAULTS.withWait(Duration.ZERO);

  protected Sample sample;
  protected Store store;
  private ServerCalls server;

  protected abstract String archive();

  /** Opens {@link #sample}. */
  protected abstract Store open() throws IOException;

  protected abstract void close() throws IOException;

  @BeforeEach
  final void openACopy(@TempDir Path directory) throws IOException {
    sample = new Sample(archive(), directory);
    store = open();
    server = new ServerCalls(store);
  }

  @AfterEach
  final void closeTheCopy() throws IOException {
    close();
  }

  public final Sample sample() {
    return sample;
  }

  public final Store store() {
    return store;
  }

  public final void reopen() throws IOException {
    close();
    store = open();
    server = new ServerCalls(store);
  }

  @Test
  void opensAsItWasLeft() throws IOException {
    assertThat(server.check()).startsWith("ok");
    sample.assertSameTree(store);
    checkRecords();
  }

  @Test
  void takesWritesAndStaysWholeThroughRestartsAndCompaction() throws IOException {
    Key list = Sample.NEW.child("list");
    assertThat(store.append(list, Value.of(1))).isGreaterThan(sample.note("revision").asLong());
    store.transaction(tx -> tx.append(list, Value.of(2)));
    reopen();
    sample.assertSameTree(store);

    server.compact();
    store.append(list, Value.of(3));
    reopen();
    assertThat(server.check()).startsWith("ok");
    assertThat(store.fetch(Sample.NEW).toJson()).isEqualTo("{\"list\":[1,2,3]}");
    sample.assertSameTree(store);
    checkRecords();
  }

  @Test
  void eachValueEndsWhenItWasDueTo() throws IOException {
    List<Value> leaves =
        sample.recorded("nodes.jsonl").stream()
            .filter(node -> !node.fetch("stat").fetch("type").asString().equals("object"))
            .toList();
    for (Duration step : List.of(HOUR, DAY.minus(HOUR).minusMinutes(5), DAY.multipliedBy(30))) {
      sample.clock().advance(step);
      Instant now = sample.clock().instant();
      store.read(
          snapshot -> {
            for (Value leaf : leaves) {
              assertThat(snapshot.contains(Sample.key(leaf)))
                  .as("whether %s is there at %s", Sample.key(leaf), now)
                  .isEqualTo(Sample.expires(leaf.fetch("stat")).map(now::isBefore).orElse(true));
            }
          });
    }
  }

  /** Compares the system records with what was recorded, and then uses each of them up. */
  private void checkRecords() throws IOException {
    assertThat(server.leases())
        .containsExactlyInAnyOrderElementsOf(sample.recorded("leases.jsonl"));
    assertThat(store.subscriptions(Key.root()))
        .containsExactlyElementsOf(
            sample.recorded("subscriptions.jsonl").stream().map(Subscription::fromValue).toList());
    assertThat(server.tokens())
        .containsExactlyInAnyOrderElementsOf(sample.recorded("tokens.jsonl"));
    checkIdempotencyKeys();
    checkFencesRise();
    for (String part : PARTS) {
      checkNumberedWrites(part);
      checkParents(part);
      checkReferences(part);
      checkPolicies(part);
      checkTokens(part);
      checkSteps(part);
      checkHeldLock(part);
      checkQueue(part);
      checkMessages(part);
      checkHumusAndScalaris(part);
    }
    assertThat(store.contains(ServerCalls.APPLIED_AGAIN)).isFalse();
    checkFading();
  }

  private void checkFading() {
    sample.clock().advance(Duration.ofMinutes(40));
    for (String part : PARTS) {
      Key memory = Key.of(part, "fading", "memory");
      assertThat(store.fetch(memory).asString()).hasSize(100).doesNotMatch("m*");
    }
  }

  private void checkIdempotencyKeys() throws IOException {
    List<Value> receipts = sample.recorded("receipts.jsonl");
    List<String> keys = receipts.stream().map(receipt -> receipt.fetch("key").asString()).toList();
    List<String> answers = server.retry(keys);
    for (int i = 0; i < keys.size(); i++) {
      assertThat(answers.get(i))
          .as("the answer to the write %s", keys.get(i))
          .isEqualTo(ServerCalls.answer(receipts.get(i).fetch("outcome")));
    }
  }

  private void checkFencesRise() {
    assertThat(store.withLock(Sample.NEW.child("lock"), Run::fence))
        .isGreaterThan(sample.note("fence").asLong());
  }

  private void checkNumberedWrites(String part) {
    long client = part.length();
    assertThat(server.retry(client, 1)).isEqualTo("OUTCOME_UNKNOWN");
    assertThat(server.retry(client, 2)).isEqualTo("2");
    assertThat(server.retry(client, 3)).isEqualTo("3");
    assertThat(server.retry(client, 4)).isEqualTo("CONFLICT");
    // The fifth was a series of three writes, of which the second was refused.
    assertThat(Value.parse(server.retry(client, 5)).asList().stream().map(ServerCalls::answer))
        .containsExactly(
            revision(part, "retried", "a"), "WRONG_TYPE", revision(part, "retried", "c"));
    long closedClient = client + 100;
    assertThat(server.retry(closedClient, 2)).isEqualTo("OUTCOME_UNKNOWN");
  }

  /** 0.1.0 took every string that starts with ! for a reference, even one from a put. */
  private void checkReferences(String part) {
    assertThat(store.query(part, "refs", "link", "through")).isEqualTo("2\n");
    assertThat(store.query(part, "refs", "link", "--stat"))
        .contains("\"reach\":[],\"reference\":true");
  }

  /** A parent that was made for its member goes with it, and one that was stored stays. */
  private void checkParents(String part) {
    store.delete(Key.of(part, "implicit", "only"));
    store.delete(Key.of(part, "explicit", "only"));
    assertThat(store.keys(Key.of(part))).contains("explicit").doesNotContain("implicit");
  }

  private void checkPolicies(String part) {
    Key capped = Key.of(part, "capped");
    assertThat(store.policy(capped))
        .isEqualTo(Policy.of(Lifetime.ttl(DAY)).withJitter(0.25).withCapacity(2));
    assertThat(store.policy(Key.of(part, "fading")))
        .isEqualTo(Policy.of(Lifetime.idle(HOUR)).withFading());
    assertThat(store.policy(Key.of(part, "q", "ruled"))).isEqualTo(Policy.of(Lifetime.ttl(DAY)));
    assertThat(store.policy(Key.of(part, "lifted"))).isEqualTo(Policy.NONE);
    store.put(capped.child("fourth"), Value.NULL, Lifetime.ttl(DAY.multipliedBy(7)));
    assertThat(store.keys(capped)).hasSize(3).contains("fourth", "sticky");
  }

  private void checkTokens(String part) {
    Key inside = Key.of(part, "scoped", "a");
    assertThat(server.getWithToken(part + " reader", inside)).isEqualTo(Value.of(1));
    assertRefused(Kind.DENIED, () -> server.putWithToken(part + " reader", inside));
    assertRefused(Kind.DENIED, () -> server.putWithToken(part + " writer", Key.of(part, "count")));
    assertRefused(Kind.DENIED, () -> server.getWithToken(part + " revoked", inside));
    server.putWithToken(part + " writer", inside);
    assertThat(store.fetch(inside)).isEqualTo(Value.NULL);
  }

  private void checkSteps(String part) {
    Key steps = Key.of(part, "steps");
    assertThat(store.once(steps.child("once"), () -> fail("it ran"))).isEqualTo(Value.of("result"));
    assertThat(store.every(steps.child("every"), DAY, () -> fail("it ran"))).isFalse();
    assertThat(store.cached(steps.child("cached"), DAY, () -> fail("it ran")))
        .isEqualTo(Value.of("output"));
    assertRefused(
        Kind.OUTCOME_UNKNOWN,
        () -> store.once(steps.child("doubtful"), AT_ONCE.withAtMostOnce(), run -> fail("it ran")));
    assertThat(store.once(steps.child("failed"), AT_ONCE, SampleContract::describe))
        .isEqualTo(Value.of("attempt 2 of first-run"));
    assertThat(store.once(steps.child("lapsed"), AT_ONCE, SampleContract::describe))
        .isEqualTo(Value.of("attempt 2 of lapsed-run"));
    // Callers were turned away from this lock, and none of them has a right to it now.
    assertThat(store.withLock(steps.child("contended"), AT_ONCE, Run::isHeld)).isTrue();
  }

  private void checkHeldLock(String part) {
    Key held = Key.of(part, "steps", "held");
    assertRefused(Kind.BUSY, () -> store.lock(held, AT_ONCE, run -> fail("it ran")));
    server.renewLease(held, "holder");
    server.failRun(held, "holder");
    assertThat(store.withLock(held, AT_ONCE, Run::isHeld)).isTrue();
  }

  private void checkQueue(String part) {
    Key jobs = Key.of(part, "queues", "jobs");
    server.failRun(jobs, "worker");
    List<String> claims = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      store.claim(jobs, AT_ONCE, (item, run) -> claims.add(item.asString() + " " + run.attempt()));
    }
    assertThat(claims).containsExactly("returned 2", "fresh 1", "claimed 2");

    Key crowd = Key.of(part, "queues", "crowd");
    server.failRun(crowd, "worker-13");
    assertThat(store.fetch(crowd)).isEqualTo(Value.list(Value.of(13)));
    assertRefused(Kind.LOCK_LOST, () -> server.renewLease(crowd, "worker-7"));

    Key expiring = Key.of(part, "expiring", "held");
    server.failRun(expiring, "worker");
    assertThat(store.fetch(expiring).toJson()).isEqualTo("[\"waiting\",\"claimed\"]");
  }

  private void checkMessages(String part) {
    Key topic = Key.of(part, "news");
    String url = "http://subscriber.invalid/" + part;
    long id = sample.note(part + " next delivery").asLong();
    assertThat(store.subscribers(topic))
        .containsExactly("http://under_score.invalid/", "not a URL", url);
    assertThat(Backlog.drain(store, url))
        .containsExactly(
            entry(id, Value.of("failed once")),
            entry(id + 1, Value.of("large ".repeat(2000))),
            entry(id + 2, Value.parse("{\"last\":true}")));
    store.publish(topic, Value.of("new"));
    assertThat(Backlog.drain(store, url))
        .hasSize(1)
        .allSatisfy((newId, message) -> assertThat(newId).isGreaterThan(id + 2));
  }

  private void checkHumusAndScalaris(String part) {
    assertThat(server.entities(part).toJson()).isEqualTo("[\"leaf\",\"spade\"]");
    assertThat(server.entities(part, ":shed").toJson()).isEqualTo("[\"spade\"]");
    // The key of the second transaction came and went after it was read.
    assertThat(server.commit(sample.note(part + " sound tlog").asString())).isEqualTo("ok");
    assertThat(server.commit(sample.note(part + " doomed tlog").asString())).isEqualTo("fail");
  }

  private String revision(String... names) {
    return Long.toString(store.stat(Key.of(names)).orElseThrow().revision());
  }

  private static Value describe(Run run) {
    return Value.of("attempt " + run.attempt() + " of " + run.id());
  }

  static void assertRefused(Kind kind, ThrowingCallable call) {
    assertThatThrownBy(call).isInstanceOf(LoamException.class).extracting("kind").isEqualTo(kind);
  }
}
