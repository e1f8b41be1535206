package dev.loam.internal.commands.steps;

import static dev.loam.internal.commands.steps.LeaseFixture.HOUR;
import static dev.loam.internal.commands.steps.LeaseFixture.KEY;
import static dev.loam.internal.commands.steps.LeaseFixture.beginning;
import static dev.loam.internal.commands.steps.LeaseFixture.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Value;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Machine;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.codec.Encoder;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What leases store, under today's rules and those of 0.1.0. */
class LeaseRecordsTest {
  private static final StepRequest CLAIM = request(Verb.CLAIM, 3);
  private static final Value ITEM = Value.of("item");

  private Tree tree = Tree.empty();
  private RulesVersion rules = RulesVersion.CURRENT;
  private long nowMillis = 1_800_000_000_000L;
  private int loggedBytes;

  @Test
  void aRenewalLogsAsMuchBesideManyHoldersAsAlone() {
    run(new Writes.Put(KEY, Value.list(Collections.nCopies(250, ITEM)), null));
    run(beginning(CLAIM, "h0"));
    run(new LeaseCommands.Renew(KEY, "h0", ""));
    int alone = loggedBytes;
    for (int i = 1; i < 250; i++) {
      run(beginning(CLAIM, "h" + i));
    }
    run(new LeaseCommands.Renew(KEY, "h0", ""));

    // The commit's revision has grown by a byte.
    assertThat(loggedBytes).isBetween(alone, alone + 1);
    assertThat(run(new LeaseCommands.Survey(KEY, 999))).hasSize(250);
  }

  @Test
  void aReleasedItemIsNextAgainWithItsAttempts() {
    run(new Writes.Put(KEY, Value.list(ITEM, Value.of("other")), null));
    run(beginning(request(Verb.CLAIM, 1), "a"));
    finish("a", RunEnding.RELEASED);
    Decision again = run(beginning(CLAIM, "b"));

    assertThat(again.value()).isEqualTo(ITEM);
    assertThat(again.lease().attempt()).isEqualTo(1);
  }

  @Test
  void aCacheKeepsItsNewestResultsAndTrimsWhatTheOldRulesHaveKept() {
    rules = RulesVersion.V1;
    for (int i = 0; i < 120; i++) {
      cache("v" + i);
    }
    assertThat(results().asMap()).hasSize(120);
    rules = RulesVersion.CURRENT;
    cache("new");

    assertThat(results().asMap())
        .hasSize(CachedResults.MAX_RESULTS)
        .containsKeys("new", "v119", "v21")
        .doesNotContainKey("v20");
  }

  @Test
  void underTheOldRulesItemsAndRecordsOutliveTheirKeys() {
    rules = RulesVersion.V1;
    run(new Writes.Put(KEY, Value.list(ITEM, ITEM), Lifetime.ttl(HOUR)));
    run(beginning(CLAIM, "a"));
    run(beginning(request(Verb.CLAIM, 1), "b"));
    nowMillis += HOUR.toMillis();
    finish("a", RunEnding.FAILED);
    finish("b", RunEnding.FAILED);
    assertThat(get(KEY.parent()).toJson()).isEqualTo("{\"q\":[\"item\"],\"q.failed\":[\"item\"]}");

    run(new Writes.Put(KEY.parent(), Value.parse("{}"), Lifetime.ttl(HOUR)));
    run(beginning(request(Verb.ONCE, 1), "c"));
    nowMillis += HOUR.toMillis();
    finish("c", RunEnding.DONE);
    assertThat(get(KEY.child("result"))).isEqualTo(ITEM);
  }

  @Test
  void claimsThatTheOldRulesStoredGoOnBesideNewOnes() {
    rules = RulesVersion.V1;
    run(new Writes.Put(KEY, Value.parse("[\"retried\",\"held\",\"new\"]"), null));
    run(beginning(CLAIM, "a"));
    run(beginning(CLAIM, "b"));
    finish("a", RunEnding.FAILED);
    rules = RulesVersion.CURRENT;
    run(beginning(CLAIM, "c"));
    run(new LeaseCommands.Renew(KEY, "b", ""));
    finish("b", RunEnding.FAILED);

    for (String runId : List.of("a", "b")) {
      Lease lease = run(beginning(CLAIM, "after-" + runId)).lease();
      assertThat(lease.runId()).isEqualTo(runId);
      assertThat(lease.attempt()).isEqualTo(2);
    }
  }

  @Test
  void anItemThatTheOldRulesStoredEndsWithItsListToo() {
    rules = RulesVersion.V1;
    run(new Writes.Put(KEY, Value.list(ITEM), Lifetime.ttl(HOUR)));
    run(beginning(CLAIM, "a"));
    rules = RulesVersion.CURRENT;
    nowMillis += HOUR.toMillis();
    run(new Writes.Put(KEY, Value.list(), null));
    finish("a", RunEnding.FAILED);

    assertThat(get(KEY)).isEqualTo(Value.list());
  }

  @Test
  void aStepThatTheOldRulesBeganKeepsItsKeyAndIsRecorded() {
    rules = RulesVersion.V1;
    run(beginning(request(Verb.ONCE, 1), "a"));
    rules = RulesVersion.CURRENT;
    assertThat(run(beginning(request(Verb.ONCE, 1), "b")).outcome())
        .isEqualTo(Decision.Outcome.BUSY);
    finish("a", RunEnding.DONE);

    assertThat(get(KEY.child("result"))).isEqualTo(ITEM);
  }

  private void cache(String variant) {
    run(
        beginning(
            new StepRequest(KEY, Verb.CACHE, StepRequest.FOREVER, variant, false, 1, null), "a"));
    finish("a", RunEnding.DONE);
  }

  private Value results() {
    return get(KEY.child("results"));
  }

  private Value get(Key key) {
    return run(new Reads.Get(key)).orElse(null);
  }

  private void finish(String id, RunEnding ending) {
    run(new LeaseCommands.Finish(KEY, id, ending, null, ITEM));
  }

  private <R> R run(Command<R> command) {
    Encoder log = new Encoder();
    Machine machine = new Machine(tree, log, rules);
    R result = machine.run(command, nowMillis);
    tree = machine.tree();
    loggedBytes = log.size();
    return result;
  }
}
