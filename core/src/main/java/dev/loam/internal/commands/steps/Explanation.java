package dev.loam.internal.commands.steps;

import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.value.Timestamps;
import java.util.List;

/** Puts into words why a step is due, or why it is not. */
final class Explanation {
  private static final int MAX_NAMED = 10;

  private final Context context;
  private final StepRequest request;
  private final CacheInputs inputs;
  private final StepRecord record;
  private final boolean hasRecord;

  Explanation(Context context, StepRequest request, CacheInputs inputs) {
    this.context = context;
    this.request = request;
    this.inputs = inputs;
    this.record = new StepRecord(context, request.key());
    this.hasRecord = record.verb() == request.verb();
  }

  String text() {
    String reason =
        switch (request.verb()) {
          case ONCE -> ofOnce();
          case EVERY, SCHEDULE -> ofCadence();
          case CACHE -> ofCache();
          case LOCK ->
              request.terms().limit() == 1
                  ? "it has the lock"
                  : "it has one of " + request.terms().limit() + " slots";
          case RATE -> "it is within the rate of " + request.rate();
          case HOLD -> "it holds the key";
          case CLAIM -> "it has claimed an item";
        };
    return request.terms().isForced() ? "it is forced; " + reason : reason;
  }

  private String ofOnce() {
    if (!hasRecord) {
      return "it has not run before";
    }
    String state = record.text(StepRecord.STATE);
    String when = ago(Timestamps.parse(record.text(StepRecord.STARTED)));
    return state.equals(RunEnding.DONE.label())
        ? "it succeeded " + when
        : "its last run, " + when + ", did not succeed";
  }

  private String ofCadence() {
    Cadence cadence = new Cadence(context, request, record);
    String succeeded = hasRecord ? record.text(StepRecord.SUCCEEDED) : "";
    String last =
        succeeded.isEmpty()
            ? "it has not succeeded yet"
            : "it last succeeded " + ago(Timestamps.parse(succeeded));
    if (!cadence.isDue()) {
      long next = cadence.nextMillis();
      return last
          + ", and is due in "
          + span(next - context.nowMillis())
          + ", at "
          + Timestamps.format(next);
    }
    return last
        + (request.verb() == Verb.SCHEDULE ? ", and a scheduled time has passed" : ", and is due");
  }

  private String ofCache() {
    LiveNode result = hasRecord ? new CachedResults(context, request).find() : null;
    if (result != null) {
      String stored = "its result was stored " + ago(result.modifiedMillis());
      return CachedResults.isFresh(context, request, result)
          ? stored
          : stored + ", which is too old";
    }
    CacheInputs last =
        hasRecord ? CacheInputs.lastStored(context, request.key()) : CacheInputs.NONE;
    if (last.isEmpty()) {
      return "no result is stored for this call";
    }
    List<String> differing = inputs.differences(last);
    if (differing.isEmpty()) {
      return "its result has expired";
    }
    int named = Math.min(differing.size(), MAX_NAMED);
    return "it differs from the last stored call in "
        + String.join(", ", differing.subList(0, named))
        + (named < differing.size() ? " and " + (differing.size() - named) + " more" : "");
  }

  private String ago(long millis) {
    return millis == Timestamps.LONG_AGO
        ? "at an unknown time"
        : span(context.nowMillis() - millis) + " ago";
  }

  private static String span(long millis) {
    return Timestamps.roughly(Math.max(0, millis));
  }
}
