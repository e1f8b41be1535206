package dev.loam.samples;

import static dev.loam.samples.SampleContract.AT_ONCE;
import static dev.loam.samples.SampleContract.PARTS;
import static dev.loam.samples.SampleContract.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import dev.loam.Event;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.PastRun;
import dev.loam.Run;
import dev.loam.Schedule;
import dev.loam.Store;
import dev.loam.Value;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * What must hold, beside the {@link SampleContract}, of a store that 0.2.0 was killed on: indexes,
 * holes, moves, history, delays, jobs and tokens with terms.
 */
public interface Format2Contract {
  Schedule DAILY = Schedule.of("30 2 * * *", "Europe/Berlin");

  Sample sample();

  Store store();

  void reopen() throws IOException;

  /** Returns an object that is too large for a change to quote it. */
  static Value large() {
    Map<String, Value> members = new TreeMap<>();
    for (int i = 0; i < 20; i++) {
      members.put("m" + i, Value.of("large ".repeat(600)));
    }
    return Value.object(members);
  }

  /** Returns the commits that a sample records. */
  static List<Value> history(Store store) {
    return PARTS.stream()
        .flatMap(part -> Stream.of("past", "moves", "list", "kept").map(name -> Key.of(part, name)))
        .flatMap(key -> store.history(key, 100).stream())
        .map(Event::toValue)
        .toList();
  }

  /** Returns the status of each job that a sample records, followed by its runs. */
  static List<Value> jobs(Store store) {
    return PARTS.stream()
        .flatMap(part -> store.status(Key.of(part, "jobs")).stream())
        .flatMap(
            job ->
                Stream.concat(
                    Stream.of(job.toValue()), store.runs(job.key()).stream().map(PastRun::toValue)))
        .toList();
  }

  @Test
  default void thePastIsAsItWasLeftAndCanBeReturnedTo() throws IOException {
    assertThat(history(store())).containsExactlyElementsOf(sample().recorded("history.jsonl"));
    reopen();
    assertThat(history(store())).containsExactlyElementsOf(sample().recorded("history.jsonl"));
    for (String part : PARTS) {
      checkAuthors(part);
      checkUndo(part);
      assertThat(store().history(Key.of(part, "unkept"), 10)).isEmpty();
      assertThat(store().history(Key.of(part, "forgotten"), 10)).isEmpty();
      assertThat(store().history(Key.of(part, "brief"), 10)).isEmpty();
    }
    assertThat(store().check()).startsWith("ok");
  }

  @Test
  default void indexesListsJobsAndTokensGoOnWorking() throws IOException {
    checkPresent();
  }

  @Test
  default void compactionKeepsThemAndTheHistoryOfAPolicy() throws IOException {
    store().compact();
    reopen();
    for (String part : PARTS) {
      assertThat(store().history(Key.of(part, "past"), 10)).isEmpty();
      store().undo(Key.of(part, "kept", "n"));
      assertThat(store().fetch(Key.of(part, "kept", "n"))).isEqualTo(Value.of(1));
    }
    checkPresent();
  }

  private void checkAuthors(String part) {
    List<Event> commits = store().history(Key.of(part, "past", "owner"), 10);
    assertThat(commits).map(Event::by).containsExactly("bob", "ann");
    String first = Long.toString(commits.get(1).revision());
    assertThat(store().query("--at", first, part, "past", "owner")).isEqualTo("ann\n");
    assertThat(store().query(part, "past", "owner", "--history"))
        .hasLineCount(2)
        .contains("\"by\":\"ann\"");
  }

  private void checkUndo(String part) {
    // The sample has undone the third write, so this goes further back.
    store().query("-r", part, "past", "undone", "--undo");
    assertThat(store().fetch(Key.of(part, "past", "undone"))).isEqualTo(Value.of(1));
    Key reverted = Key.of(part, "past", "reverted");
    store().undo(reverted);
    assertThat(store().fetch(reverted).toJson()).isEqualTo("{\"b\":2,\"list\":[2]}");
    for (Key gone : List.of(Key.of(part, "past", "trashed"), Key.of(part, "moves", "source"))) {
      assertThat(store().contains(gone)).isFalse();
      store().undo(gone);
      assertThat(store().fetch(gone)).isEqualTo(large());
    }
  }

  private void checkPresent() throws IOException {
    assertThat(jobs(store())).containsExactlyElementsOf(sample().recorded("jobs.jsonl"));
    ServerCalls server = new ServerCalls(store());
    for (String part : PARTS) {
      checkIndexes(part);
      checkList(part);
      checkLimits(part);
      checkFailures(part);
      assertThat(store().schedule(Key.of(part, "jobs", "report"), DAILY, () -> {})).isFalse();
      assertThat(store().runs(Key.of(part, "jobs", "backup")))
          .map(run -> run.state() + " " + run.output().orElse("-"))
          .containsExactly("done -", "failed disk full");
      assertThat(server.acceptsToken(part + " expiring")).isTrue();
      assertRefused(
          LoamException.Kind.DENIED,
          () -> server.getWithToken(part + " metrics", Key.of(part, "count")));
    }
    sample().clock().advance(Duration.ofHours(2));
    for (String part : PARTS) {
      assertThat(server.acceptsToken(part + " expiring")).isFalse();
      assertThat(claimAll(part)).containsExactly("paused 2");
      assertThat(namesByAge(part)).containsExactly("eve", "ann", "bob");
      store().rate(Key.of(part, "jobs", "sms"), 2, Duration.ofHours(1), AT_ONCE, run -> {});
    }
    sample().clock().advance(Duration.ofDays(1));
    for (String part : PARTS) {
      assertThat(claimAll(part)).containsExactly("delayed 1");
      assertThat(store().schedule(Key.of(part, "jobs", "report"), DAILY, () -> {})).isTrue();
    }
    assertThat(store().check()).startsWith("ok");
  }

  private void checkIndexes(String part) {
    Key eve = Key.of(part, "people", "eve");
    assertThat(
            store()
                .query(part, "people", "--find", "--where", "age>1", "--sort", "age", "--explain"))
        .startsWith("index");
    assertThat(namesByAge(part)).containsExactly("dee", "ann", "bob");
    assertRefused(
        LoamException.Kind.DUPLICATE, () -> store().put(eve, Value.parse("{\"mail\":\"a\"}")));
    // This address was that of a member that has been deleted.
    store().put(eve, Value.parse("{\"age\":10,\"mail\":\"c\"}"));
  }

  private List<String> namesByAge(String part) {
    return store()
        .query(part, "people", "--find", "--where", "age>1", "--sort", "age")
        .lines()
        .map(line -> line.substring(0, line.indexOf('\t')))
        .toList();
  }

  private void checkList(String part) {
    Key list = Key.of(part, "list");
    assertThat(store().fetch(list).toJson()).isEqualTo("[1,\"two\",{\"n\":\"four\"},5,7,9]");
    assertThat(store().fetch(list.child("4"))).isEqualTo(Value.of(7));
    store().delete(list.child("3"));
    assertThat(store().slice(list, 3)).containsExactly(Value.of(7), Value.of(9));
  }

  private void checkLimits(String part) {
    ServerCalls server = new ServerCalls(store());
    Key encoders = Key.of(part, "jobs", "encoders");
    assertRefused(
        LoamException.Kind.BUSY,
        () -> store().lock(encoders, AT_ONCE.withSlots(2), run -> fail("it ran")));
    server.failRun(encoders, "first");
    assertThat(store().withLock(encoders, AT_ONCE.withSlots(2), Run::isHeld)).isTrue();

    Key sms = Key.of(part, "jobs", "sms");
    assertRefused(
        LoamException.Kind.BUSY,
        () -> store().rate(sms, 2, Duration.ofHours(1), AT_ONCE, run -> fail("it ran")));

    Key leader = Key.of(part, "jobs", "leader");
    assertThat(store().fetch(leader)).isEqualTo(Value.of("host-1"));
    assertRefused(
        LoamException.Kind.BUSY,
        () -> store().hold(leader, Value.of("host-2"), AT_ONCE, run -> fail("it ran")));
    server.failRun(leader, "leader");
    assertThat(store().contains(leader)).isFalse();
  }

  private void checkFailures(String part) {
    Key mail = Key.of(part, "jobs", "mail");
    assertThat(claimAll(part)).isEmpty();
    assertThat(store().failures(mail))
        .map(failed -> List.of(failed.item(), failed.exit(), failed.runId(), failed.output()))
        .containsExactly(
            List.of(
                Value.of("buried"),
                OptionalInt.of(3),
                Optional.of("buried-run"),
                Optional.of("no such user")));
    assertThat(store().retryFailed(mail)).isEqualTo(1);
    assertThat(claimAll(part)).containsExactly("buried 1");
  }

  /** Works through the items that are due, and returns each with the number of its attempt. */
  private List<String> claimAll(String part) {
    List<String> claims = new ArrayList<>();
    Key mail = Key.of(part, "jobs", "mail");
    while (store()
        .claim(mail, AT_ONCE, (item, run) -> claims.add(item.asString() + " " + run.attempt()))) {
      // The claim has noted its item.
    }
    return claims;
  }
}
