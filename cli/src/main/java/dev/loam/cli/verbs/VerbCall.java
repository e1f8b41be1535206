package dev.loam.cli.verbs;

import static java.util.Objects.requireNonNull;

import dev.loam.Durations;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Schedule;
import dev.loam.StepOptions;
import dev.loam.Value;
import dev.loam.internal.backend.CommandExecutor;
import dev.loam.internal.commands.query.Arguments;
import dev.loam.internal.commands.query.Option;
import dev.loam.internal.commands.query.QueryLine;
import dev.loam.internal.commands.steps.CacheInputs;
import dev.loam.internal.commands.steps.Rate;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.steps.StepTerms;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.steps.CacheKey;
import dev.loam.internal.steps.ClaimPatience;
import dev.loam.internal.steps.Timetables;
import dev.loam.internal.value.Limits;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A verb with its options and its command, as the user wrote them.
 *
 * @param timeoutMillis how long one run of the command may take
 * @param keepsResult whether the command's standard output is stored, and replayed on a skip
 * @param keepsTail whether the end of all that it prints is kept with the run
 * @param keysInput whether standard input is part of a cache's key
 * @param drains whether a claim goes on until the list is empty
 * @param patience how long a claim waits for an item
 */
record VerbCall(
    StepRequest request,
    List<String> command,
    long waitMillis,
    long timeoutMillis,
    long leaseMillis,
    boolean keepsResult,
    boolean keepsTail,
    boolean keysInput,
    boolean drains,
    int jobs,
    ClaimPatience patience,
    Retries retries,
    boolean loops,
    boolean isVerbose,
    @Nullable Schedule schedule,
    @Nullable CacheKey cacheKey) {
  private static final int MAX_JOBS = 256;

  /** Reads a line. Only a schedule asks the store anything, namely its time. */
  static VerbCall of(QueryLine line, CommandExecutor backend) {
    Key key = line.key();

    Verb verb = requireNonNull(Verb.labelled(line.syntax().spelling().substring(2)));
    try {
      return of(line, verb, backend);
    } catch (LoamException refusal) {
      String message = key + " " + line.syntax().spelling() + ": " + refusal.getMessage();
      throw new LoamException(refusal.kind(), message, refusal);
    }
  }

  /** Returns this call of a cache, for one input. */
  VerbCall on(CommandInput input) {
    return new VerbCall(
        request.varyingWith(input.identity()),
        command,
        waitMillis,
        timeoutMillis,
        leaseMillis,
        keepsResult,
        keepsTail,
        keysInput,
        drains,
        jobs,
        patience,
        retries,
        loops,
        isVerbose,
        schedule,
        cacheKey);
  }

  /** Returns the parts on which a cached result depends; none for another verb. */
  CacheInputs inputs(CommandInput input) {
    return cacheKey == null ? CacheInputs.NONE : cacheKey.inputs(input.identity());
  }

  private static VerbCall of(QueryLine line, Verb verb, CommandExecutor backend) {
    Arguments words = line.arguments();
    Lifetime lifetime = line.lifetime();
    boolean hasPeriod = verb == Verb.EVERY || verb == Verb.CACHE;
    long periodMillis = hasPeriod ? verb.periodMillis(words.operand("a duration, such as 5m")) : 0;
    StepTerms terms = StepTerms.NONE.withLimit(count(words, "--slots", StepTerms.MAX_SLOTS, 1));
    Schedule schedule = verb == Verb.SCHEDULE ? schedule(words) : null;
    if (verb == Verb.RATE) {
      Rate rate = Rate.parse(words.operand("a number of starts in a duration, such as 5/1m"));
      periodMillis = rate.periodMillis();
      terms = terms.withLimit(rate.starts());
    } else if (verb == Verb.HOLD) {
      terms = terms.withHeld(Value.of(words.operand("the value to keep at the key")));
    }
    boolean loops = words.has("--loop");
    long waitMillis =
        millis(
            words,
            "--wait",
            0,
            loops ? Limits.DURATION_MILLIS : words.has("--no-wait") ? 0 : verb.defaultWaitMillis());
    long timeoutMillis = millis(words, "--timeout", 1, Limits.DURATION_MILLIS);
    long leaseMillis =
        millis(words, "--lease", Limits.MIN_LEASE_MILLIS, StepOptions.DEFAULTS.lease().toMillis());
    int attempts =
        count(
            words,
            "--attempts",
            Integer.MAX_VALUE,
            verb == Verb.ONCE ? 1 : StepOptions.DEFAULTS.attempts());
    Retries retries = Retries.of(words);
    int jobs = count(words, "--jobs", MAX_JOBS, 1);
    List<String> command = words.command();
    refuseContradictions(verb, words, lifetime);
    CacheKey cacheKey =
        verb == Verb.CACHE
            ? CacheKey.of(words, command, System.getProperty("user.dir"), CallersEnvironment.read())
            : null;
    terms = terms.withForce(verb.maySkip() && (line.has(Option.FORCE) || words.has("--force")));
    if (schedule != null) {
      terms = terms.withTimetable(Timetables.now(backend, schedule));
    }
    String variant = cacheKey == null ? "" : cacheKey.variant();
    boolean atMostOnce = words.has("--at-most-once");
    return new VerbCall(
        new StepRequest(
            line.key(), verb, periodMillis, variant, atMostOnce, attempts, lifetime, terms),
        command,
        waitMillis,
        timeoutMillis,
        leaseMillis,
        verb == Verb.CACHE || words.has("--result"),
        words.has("--keep-output"),
        words.has("--stdin"),
        words.has("--drain") || loops,
        jobs,
        patience(words, waitMillis),
        retries,
        loops,
        line.has(Option.VERBOSE) || words.has("--verbose"),
        schedule,
        cacheKey);
  }

  private static Schedule schedule(Arguments words) {
    String line = words.operand("a cron line in quotes, such as '30 2 * * MON-FRI'");
    String zone = words.value("--tz", "a time zone, such as Europe/Berlin");
    return zone == null ? Schedule.of(line) : Schedule.of(line, zone);
  }

  private static void refuseContradictions(
      Verb verb, Arguments words, @Nullable Lifetime lifetime) {
    boolean isRetried = words.has("--backoff") || words.has("--give-up-on");
    if (words.has("--wait") && words.has("--no-wait")) {
      throw LoamException.invalid("--wait and --no-wait contradict each other; give one");
    } else if (words.has("--loop") && (words.has("--wait") || words.has("--no-wait"))) {
      throw LoamException.invalid(
          "--loop waits for as long as it takes; leave out --wait or --no-wait");
    } else if ((verb == Verb.CLAIM || verb == Verb.HOLD) && lifetime != null) {
      throw LoamException.invalid(
          "a "
              + verb.label()
              + " keeps no record that could have a lifetime; leave out --ttl or --idle");
    } else if (isRetried && verb == Verb.ONCE && !words.has("--attempts")) {
      throw LoamException.invalid(
          "nothing is tried again without --attempts; add it, as in --attempts 5");
    } else if (isRetried && verb.recurs() && !words.has("--loop")) {
      throw LoamException.invalid("a failure waits for the next call without --loop; add that");
    }
  }

  /** A drain is to leave no item that it has failed, so only --no-wait ends its wait for those. */
  private static ClaimPatience patience(Arguments words, long waitMillis) {
    boolean isBounded = words.has("--no-wait") || (words.has("--wait") && !words.has("--drain"));
    return new ClaimPatience(
        waitMillis, isBounded ? waitMillis : ClaimPatience.DEFAULT.pauseMillis());
  }

  private static long millis(Arguments words, String option, long leastMillis, long ifAbsent) {
    String duration = words.value(option, "a duration, such as 30s");
    long millis = duration == null ? ifAbsent : Durations.parse(duration).toMillis();
    if (millis < leastMillis) {
      throw LoamException.invalid(option + " must be at least " + leastMillis + "ms");
    }
    return millis;
  }

  private static int count(Arguments words, String option, int most, int ifAbsent) {
    String wanted = "a whole number from 1 to " + most;
    String number = words.value(option, wanted);
    int count;
    try {
      count = number == null ? ifAbsent : Integer.parseInt(number);
    } catch (NumberFormatException notANumber) {
      count = 0;
    }
    if (count < 1 || count > most) {
      throw Arguments.needs(option, wanted);
    }
    return count;
  }
}
