package dev.loam.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.loam.FailedItem;
import dev.loam.Key;
import dev.loam.PastRun;
import dev.loam.Run;
import dev.loam.Schedule;
import dev.loam.StepOptions;
import dev.loam.StepStatus;
import dev.loam.Steps;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.commands.steps.JobReports;
import dev.loam.internal.commands.steps.QueueCommands;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.steps.StepTerms;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.steps.InProcessRun;
import dev.loam.internal.steps.KeyWait;
import dev.loam.internal.steps.QueueFailures;
import dev.loam.internal.steps.StepQueries;
import dev.loam.internal.steps.Timetables;
import dev.loam.internal.value.Marks;
import dev.loam.internal.value.Packed;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** {@link Steps} on a backend: each runs its work on the caller's thread, under a lease. */
abstract class StepOperations extends CommandOperations implements Steps {
  /** Follows the changes at and beneath a key from now on. */
  abstract Feed follow(Key key);

  /** Returns the backend whose feeds wake waiters. */
  abstract Backend feeds();

  @Override
  public <E extends Exception> Value once(Key key, StepOptions options, RunWork<Value, E> work)
      throws E {
    return result(key, Verb.ONCE, Duration.ZERO, options, work);
  }

  @Override
  public <E extends Exception> boolean every(
      Key key, Duration interval, StepOptions options, RunTask<E> work) throws E {
    StepRequest request = request(key, Verb.EVERY, interval, options);
    return InProcessRun.runUnlessBusy(
        this::execute, feeds(), request, options, (run, item) -> done(work, run));
  }

  @Override
  public <E extends Exception> boolean schedule(
      Key key, Schedule schedule, StepOptions options, RunTask<E> work) throws E {
    return InProcessRun.runUnlessBusy(
        this::execute,
        feeds(),
        request(key, schedule, options),
        options,
        (run, item) -> done(work, run));
  }

  @Override
  public void loop(Key key, Schedule schedule, StepOptions options, RunTask<?> work)
      throws InterruptedException {
    InProcessRun.loop(
        this::execute,
        feeds(),
        request(key, schedule, options),
        schedule,
        options,
        anyFailure(work));
  }

  @Override
  public void loop(Key key, Duration interval, StepOptions options, RunTask<?> work)
      throws InterruptedException {
    InProcessRun.loop(
        this::execute,
        feeds(),
        request(key, Verb.EVERY, interval, options),
        null,
        options,
        anyFailure(work));
  }

  private static InProcessRun.Work<Exception> anyFailure(RunTask<?> work) {
    return (run, item) -> done(work, run);
  }

  @Override
  public <E extends Exception> Value cached(
      Key key, Duration maxAge, StepOptions options, RunWork<Value, E> work) throws E {
    return result(key, Verb.CACHE, maxAge, options, work);
  }

  @Override
  public <E extends Exception> void lock(Key key, StepOptions options, RunTask<E> work) throws E {
    run(
        request(key, Verb.LOCK, Duration.ZERO, options, StepTerms.NONE.withLimit(options.slots())),
        options,
        work);
  }

  @Override
  public <E extends Exception> void rate(
      Key key, int starts, Duration period, StepOptions options, RunTask<E> work) throws E {
    run(request(key, Verb.RATE, period, options, StepTerms.NONE.withLimit(starts)), options, work);
  }

  @Override
  public <E extends Exception> void hold(Key key, Value value, StepOptions options, RunTask<E> work)
      throws E {
    run(
        request(key, Verb.HOLD, Duration.ZERO, options, StepTerms.NONE.withHeld(value)),
        options,
        work);
  }

  @Override
  public Optional<Value> waitFor(Key key, Predicate<Value> until, Duration timeout)
      throws InterruptedException {
    return new KeyWait(feeds(), key, until).await(timeout);
  }

  @Override
  public List<PastRun> runs(Key key) {
    return StepQueries.runs(this::execute, key);
  }

  @Override
  public List<StepStatus> status(Key key) {
    return StepQueries.status(this::execute, JobReports.Status.ofAll(key));
  }

  private <E extends Exception> void run(StepRequest request, StepOptions options, RunTask<E> work)
      throws E {
    InProcessRun.run(this::execute, feeds(), request, options, (run, item) -> done(work, run));
  }

  @Override
  public <E extends Exception> boolean claim(Key list, StepOptions options, ItemRunTask<E> work)
      throws E {
    StepRequest request = request(list, Verb.CLAIM, Duration.ZERO, options);
    return InProcessRun.claim(
        this::execute,
        () -> follow(list),
        request,
        options,
        (run, item) -> {
          work.accept(requireNonNull(item), run);
          return null;
        });
  }

  @Override
  public long appendDelayed(Key list, Duration delay, Value... items) {
    long millis = TimeUnit.MILLISECONDS.convert(delay);
    return execute(new QueueCommands.Enqueue(list, Marks.plain(Value.list(items)), millis, null));
  }

  @Override
  public List<FailedItem> failures(Key list) {
    List<FailedItem> all = new ArrayList<>();
    new QueueFailures(this::execute, list).forEach(failure -> all.add(failedItem(failure)));
    return all;
  }

  private static FailedItem failedItem(Value failure) {
    return new FailedItem(
        failure.get("item").orElseThrow(),
        field(failure, "exit").stream().mapToInt(exit -> (int) exit.asLong()).findFirst(),
        field(failure, "attempts").map(Value::asLong).orElse(0L),
        field(failure, "time").map(time -> Instant.parse(time.asString())),
        field(failure, "run").map(Value::asString),
        field(failure, "output").map(output -> new String(Packed.content(output), UTF_8)));
  }

  private static Optional<Value> field(Value object, String name) {
    return object.get(name).filter(value -> !value.equals(Value.NULL));
  }

  @Override
  public long retryFailed(Key list) {
    return new QueueFailures(this::execute, list).retry();
  }

  private <E extends Exception> Value result(
      Key key, Verb verb, Duration period, StepOptions options, RunWork<Value, E> work) throws E {
    StepRequest request = request(key, verb, period, options);
    Value result =
        InProcessRun.run(this::execute, feeds(), request, options, (run, item) -> work.apply(run));
    return result == null ? Value.NULL : result;
  }

  private static <E extends Exception> @Nullable Value done(RunTask<E> work, Run run) throws E {
    work.accept(run);
    return null;
  }

  private StepRequest request(Key key, Schedule schedule, StepOptions options) {
    StepTerms terms = StepTerms.NONE.withTimetable(Timetables.now(this::execute, schedule));
    return request(key, Verb.SCHEDULE, Duration.ZERO, options, terms);
  }

  private static StepRequest request(Key key, Verb verb, Duration period, StepOptions options) {
    return request(key, verb, period, options, StepTerms.NONE);
  }

  private static StepRequest request(
      Key key, Verb verb, Duration period, StepOptions options, StepTerms terms) {
    return new StepRequest(
        key,
        verb,
        Math.min(TimeUnit.MILLISECONDS.convert(period), StepRequest.FOREVER),
        verb == Verb.CACHE ? StepRequest.variantOf("") : "",
        verb == Verb.ONCE && options.atMostOnce(),
        options.attempts(),
        options.lifetime().orElse(null),
        terms.withForce(options.isForced() && verb.maySkip()));
  }
}
