package dev.loam.internal.commands.steps;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.value.Packed;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The results that one key caches, by variant. */
final class CachedResults {
  /** Each environment and input makes a variant, so a key would otherwise grow without end. */
  static final int MAX_RESULTS = 100;

  /** A key that 0.1.0 has filled is brought within the bound by several commits of this size. */
  private static final int MAX_DROPPED = 1_000;

  private final Context context;
  private final StepRequest request;
  private final Key all;

  private record Stored(long revision, byte[] name) implements Comparable<Stored> {
    @Override
    public int compareTo(Stored other) {
      return Long.compare(revision, other.revision);
    }
  }

  CachedResults(Context context, StepRequest request) {
    this.context = context;
    this.request = request;
    this.all = request.key().child(StepRecord.RESULTS);
  }

  /** Returns the result for the request's variant, however old it is. */
  @Nullable LiveNode find() {
    return context.inspect(all.child(request.variant()));
  }

  /** Returns whether a stored result is young enough for a request. */
  static boolean isFresh(Context context, StepRequest request, LiveNode result) {
    long period = request.periodMillis();
    long age = context.nowMillis() - result.modifiedMillis();
    return period == StepRequest.FOREVER || (age >= -Cadence.slackMillis(period) && age < period);
  }

  /** Stores the result for the request's variant, and drops the oldest ones beyond the bound. */
  void put(Value result) {
    Lifetime fresh =
        request.periodMillis() == StepRequest.FOREVER
            ? Lifetime.sticky()
            : new Lifetime(Lifetime.Kind.TTL, request.periodMillis());
    context.edit().put(all.child(request.variant()), result, fresh);
    LiveNode results = context.rules() == RulesVersion.V1 ? null : context.inspect(all);
    if (results == null || results.size() <= MAX_RESULTS) {
      return;
    }
    List<Stored> stored = new ArrayList<>();
    for (LiveNode.Walk walk = results.children(); walk.next(); ) {
      stored.add(new Stored(walk.member().revision(), walk.name()));
    }
    stored.sort(null);
    for (Stored oldest : stored.subList(0, Math.min(stored.size() - MAX_RESULTS, MAX_DROPPED))) {
      context.edit().delete(Packed.child(all, oldest.name));
    }
  }
}
