package dev.loam.server.locks;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Schedule;
import dev.loam.StepOptions;
import dev.loam.internal.backend.CommandExecutor;
import dev.loam.internal.commands.steps.Rate;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.steps.StepTerms;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.steps.Timetables;
import dev.loam.server.http.Fields;
import java.util.Optional;

/** The members of a request's body that say which step is meant. */
final class StepFields {
  private final Key key;
  private final Verb verb;
  private final long periodMillis;
  private final String variant;
  private final boolean atMostOnce;
  private final int attempts;
  private final StepTerms terms;
  private final Optional<String> cronLine;

  /** The nodes of a cluster need not agree on a local time. */
  private final String zone;

  StepFields(Key key, Fields fields) {
    Verb named = Verb.labelled(fields.text("verb").orElse(Verb.LOCK.label()));
    if (named == null) {
      throw LoamException.invalid(
          "verb must be once, every, schedule, cache, lock, rate, hold or claim");
    }
    this.key = key;
    verb = named;
    variant = fields.text("variant").orElse("");
    atMostOnce = LockRoutes.flag(fields, "atMostOnce") && verb == Verb.ONCE;
    attempts = fields.count("attempts", StepOptions.DEFAULTS.attempts());
    cronLine =
        verb == Verb.SCHEDULE ? Optional.of(fields.requiredText("schedule")) : Optional.empty();
    zone = verb == Verb.SCHEDULE ? fields.text("tz").orElse("UTC") : "";
    Optional<String> period = fields.text("period");
    boolean hasPeriod = verb == Verb.EVERY || verb == Verb.CACHE;
    if (hasPeriod && period.isEmpty()) {
      throw LoamException.invalid("the verb " + verb.label() + " needs a period");
    }
    Rate rate = verb == Verb.RATE ? Rate.parse(fields.requiredText("rate")) : null;
    periodMillis =
        rate != null
            ? rate.periodMillis()
            : hasPeriod ? verb.periodMillis(period.orElseThrow()) : 0;
    StepTerms given =
        StepTerms.NONE
            .withForce(LockRoutes.flag(fields, "force") && verb.maySkip())
            .withLimit(rate != null ? rate.starts() : fields.count("slots", 1));
    terms = verb == Verb.HOLD ? given.withHeld(fields.required("value")) : given;
  }

  /** Returns the step. For a schedule this asks the store for its time, and so it blocks. */
  StepRequest request(CommandExecutor store) {
    return new StepRequest(
        key,
        verb,
        periodMillis,
        verb == Verb.CACHE ? StepRequest.variantOf(variant) : "",
        atMostOnce,
        attempts,
        null,
        cronLine
            .map(line -> terms.withTimetable(Timetables.now(store, Schedule.of(line, zone))))
            .orElse(terms));
  }

  Verb verb() {
    return verb;
  }
}
