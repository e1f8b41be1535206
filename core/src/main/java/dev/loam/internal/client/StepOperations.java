package dev.loam.internal.client;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Run;
import dev.loam.StepOptions;
import dev.loam.Steps;
import dev.loam.Value;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.steps.InProcessRun;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** {@link Steps} on a backend: each runs its work on the caller's thread, under a lease. */
abstract class StepOperations extends CommandOperations implements Steps {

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
        this::execute, request, options, (run, item) -> done(work, run));
  }

  @Override
  public <E extends Exception> Value cached(
      Key key, Duration maxAge, StepOptions options, RunWork<Value, E> work) throws E {
    return result(key, Verb.CACHE, maxAge, options, work);
  }

  @Override
  public <E extends Exception> void lock(Key key, StepOptions options, RunTask<E> work) throws E {
    StepRequest request = request(key, Verb.LOCK, Duration.ZERO, options);
    InProcessRun.run(this::execute, request, options, (run, item) -> done(work, run));
  }

  @Override
  public <E extends Exception> boolean claim(Key list, StepOptions options, ItemRunTask<E> work)
      throws E {
    StepRequest request = request(list, Verb.CLAIM, Duration.ZERO, options);
    return InProcessRun.runUnlessBusy(
        this::execute,
        request,
        options,
        (run, item) -> {
          work.accept(requireNonNull(item), run);
          return null;
        });
  }

  private <E extends Exception> Value result(
      Key key, Verb verb, Duration period, StepOptions options, RunWork<Value, E> work) throws E {
    StepRequest request = request(key, verb, period, options);
    Value result =
        InProcessRun.run(this::execute, request, options, (run, item) -> work.apply(run));
    return result == null ? Value.NULL : result;
  }

  private static <E extends Exception> @Nullable Value done(RunTask<E> work, Run run) throws E {
    work.accept(run);
    return null;
  }

  private static StepRequest request(Key key, Verb verb, Duration period, StepOptions options) {
    return new StepRequest(
        key,
        verb,
        Math.min(TimeUnit.MILLISECONDS.convert(period), StepRequest.FOREVER),
        verb == Verb.CACHE ? StepRequest.variantOf("") : "",
        verb == Verb.ONCE && options.atMostOnce(),
        options.attempts(),
        options.lifetime().orElse(null));
  }
}
