package dev.loam.internal.commands.steps;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.PastRun;
import dev.loam.StepOptions;
import dev.loam.StepStatus;
import dev.loam.Value;
import dev.loam.When;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What is kept of past runs, who may see it, and when it goes. */
class RunLogTest extends LeaseFixture {
  private static final StepRequest LOCK = request(Verb.LOCK, 1);

  enum End {
    DELETED,
    PARENT_DELETED,
    REPLACED,
    PARENT_REPLACED,
    MOVED,
    EXPIRED,
    PARENT_EXPIRED
  }

  @Test
  void theLastTwentyRunsAreKeptOutsideTheTree() {
    for (int i = 0; i < 23; i++) {
      print(LOCK, "output " + i);
    }
    assertThat(store.runs(KEY))
        .hasSize(20)
        .extracting(run -> run.output().orElseThrow())
        .startsWith("output 22")
        .endsWith("output 3");
    assertThat(tree()).doesNotContain("output");
    store.update(tx -> tx.put(JOBS, tx.fetch(JOBS)));
    assertThat(store.runs(KEY)).hasSize(20);
  }

  @Test
  void onlyTheEndOfTheOutputIsKeptFromTheStartOfACharacter() {
    print(LOCK, "€".repeat(2_000) + "!!");
    assertThat(store.runs(KEY).get(0).output()).contains("€".repeat(1_364) + "!!");
  }

  @Test
  void theRunOfADeadHolderShowsBeforeAndAfterItIsSettled() {
    begin(LOCK, "a");
    assertThat(store.runs(KEY)).extracting(PastRun::state).containsExactly("running");
    clock.advance(Duration.ofDays(2));
    assertThat(store.runs(KEY)).extracting(PastRun::state).containsExactly("interrupted");
    assertThat(store.status(JOBS).get(0).state()).isEqualTo("interrupted");
    begin(LOCK, "b");
    assertThat(store.runs(KEY))
        .extracting(PastRun::state)
        .containsExactly("running", "interrupted");
  }

  @Test
  void runsOutlastAMarkerThatHasExpiredAndIsYetToBeSwept() {
    print(LOCK, "first");
    begin(LOCK, "dies");
    clock.advance(Duration.ofDays(2));
    print(LOCK, "last");
    assertThat(store.runs(KEY))
        .extracting(PastRun::state)
        .containsExactly("done", "interrupted", "done");
  }

  @Test
  void runsOutlastACachedResultThatHasExpired() {
    for (int i = 0; i < 3; i++) {
      store.cached(KEY, HOUR, () -> Value.NULL);
      clock.advance(HOUR);
    }
    assertThat(store.runs(KEY)).hasSize(3);
  }

  @ParameterizedTest
  @EnumSource
  void runsGoWithTheirStepAndLeaveTheDisk(End end) throws IOException {
    for (int i = 0; i < 22; i++) {
      print(LOCK, "secret");
    }
    store.compact();
    print(LOCK, "secret");
    switch (end) {
      case DELETED -> store.delete(KEY);
      case PARENT_DELETED -> store.delete(JOBS);
      case REPLACED -> store.put(KEY, Value.parse("{\"a\":1}"));
      case PARENT_REPLACED -> store.put(JOBS, Value.parse("{\"a\":1}"));
      case MOVED -> store.move(KEY, Key.of("elsewhere"));
      case EXPIRED -> store.expire(KEY, Lifetime.ttl(HOUR));
      case PARENT_EXPIRED -> store.expire(JOBS, Lifetime.ttl(HOUR));
    }
    clock.advance(HOUR);
    assertThat(store.runs(KEY)).isEmpty();
    if (end == End.EXPIRED || end == End.PARENT_EXPIRED) {
      run(new Lifetimes.SweepExpired());
      clock.advance(Duration.ofMinutes(5));
      store.put(Key.of("other"), Value.NULL);
    } else {
      store.compact();
    }
    close();
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        assertThat(Files.readString(file, ISO_8859_1).contains("secret")).as("%s", file).isFalse();
      }
    }
    open();
    store.delete(JOBS);
    print(LOCK, "new");
    assertThat(store.runs(KEY)).hasSize(1);
  }

  @Test
  void outputAboutAnExpiredItemDoesNotPassToTheNextList() {
    store.put(KEY, Value.list(Value.of("x")), Lifetime.ttl(HOUR));
    begin(request(Verb.CLAIM, 1), "a");
    clock.advance(HOUR);
    store.put(KEY, Value.list());
    run(new LeaseCommands.Finish(KEY, "a", RunEnding.DONE, null, null).withOutput(Value.of("x")));
    assertThat(store.runs(KEY).get(0).output()).isEmpty();
  }

  @Test
  void aTokenSeesOnlyItsOwnSubtree() {
    store.append(KEY, Value.of("x"));
    print(request(Verb.CLAIM, 1), "output");
    Access own = new Access(KEY, true);
    assertThat(run(new Composites.Guarded<>(own, JobReports.Status.ofAll(KEY)))).hasSize(1);
    assertThat(run(new Composites.Guarded<>(own, new JobReports.Runs(KEY, List.of())))).hasSize(1);
    Access foreign = new Access(JOBS.child("other"), false);
    for (Command<?> command :
        List.<Command<?>>of(JobReports.Status.ofAll(JOBS), new JobReports.Runs(KEY, List.of()))) {
      assertThatThrownBy(() -> run(new Composites.Guarded<>(foreign, command)))
          .hasMessageContaining("the token is limited");
    }
  }

  @Test
  void statusFindsStepsAndQueuesAmongOtherData() {
    store.put(Key.of("data", "tags"), Value.list(Value.of("no queue")));
    store.once(
        JOBS.child("a"),
        () -> Value.parse("{\"verb\":\"once\",\"state\":1,\"run\":1,\"fence\":1}"));
    clock.advance(HOUR);
    long revision = store.put(Key.of("mark"), Value.NULL);
    store.once(JOBS.child("a").child("nested"), () -> Value.NULL);
    store.append(KEY, Value.of(1), Value.of(2), Value.of(3));
    begin(request(Verb.CLAIM, 1), "a");
    finish("a", RunEnding.FAILED);
    begin(request(Verb.CLAIM, 1), "b");

    assertThat(store.status(Key.root()))
        .extracting(row -> row.key() + " " + row.state() + " " + row.backlog() + " " + row.failed())
        .containsExactly("jobs a done 0 0", "jobs a nested done 0 0", "jobs q running 1 1");
    assertThat(keys(true, null)).containsExactly("jobs q");
    for (When since :
        List.of(When.parse("30m"), When.time(clock.instant()), When.revision(revision))) {
      assertThat(keys(false, since)).containsExactly("jobs a nested", "jobs q");
    }
  }

  @Test
  void aListThatNobodyHasClaimedFromCountsByItsPlace() {
    store.append(KEY, Value.of(1), Value.of(2));
    store.put(JOBS.child("empty"), Value.list());
    store.append(Key.of("users", "ann", "tags"), Value.of("data"));
    assertThat(store.status(Key.root())).isEmpty();
    assertThat(store.status(JOBS))
        .singleElement()
        .returns(KEY, StepStatus::key)
        .returns("idle", StepStatus::state)
        .returns(2L, StepStatus::backlog);
    store.lock(JOBS.child("z"), () -> {});
    assertThat(store.status(Key.root()))
        .extracting(StepStatus::key)
        .containsExactly(KEY, JOBS.child("z"));
  }

  @Test
  void forgettingErasesTheRunsBeneathAKeyButNotARatesStarts() throws IOException {
    print(LOCK, "hunter2");
    store.rate(JOBS.child("rated"), 1, HOUR, () -> {});
    store.lock(Key.of("other"), () -> {});
    store.forget(JOBS);
    assertThat(store.runs(KEY)).isEmpty();
    assertThat(store.runs(Key.of("other"))).hasSize(1);
    assertThat(store.status(JOBS)).hasSize(2);
    StepOptions noWait = StepOptions.DEFAULTS.withWait(Duration.ZERO);
    assertThatThrownBy(() -> store.rate(JOBS.child("rated"), 1, HOUR, noWait, run -> {}))
        .hasMessageContaining("its rate is used up");
    try (Stream<Path> files = Files.list(directory)) {
      for (Path file : files.toList()) {
        assertThat(Files.readString(file, ISO_8859_1).contains("hunter2")).as("%s", file).isFalse();
      }
    }
  }

  private List<String> keys(boolean onlyFailed, When since) {
    return run(JobReports.Status.of(JOBS, onlyFailed, since, clock.millis(), 9)).stream()
        .map(row -> row.key().toString())
        .toList();
  }

  private void print(StepRequest request, String output) {
    begin(request, "a");
    clock.advance(Duration.ofSeconds(1));
    run(
        new LeaseCommands.Finish(KEY, "a", RunEnding.DONE, Value.of(0), null)
            .withOutput(Value.of(output)));
  }
}
