package dev.loam.internal.commands.steps;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LeaseTerm;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.StepNotes;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Timestamps;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.List;

/**
 * The recent starts of a key that has a {@link Rate}, by their serial numbers. A rate of N allows a
 * start once the Nth last one is a period old, so a decision reads one start for each rate.
 *
 * <p>Callers may disagree. A start must suit the caller's own rate, and also each rate under which
 * somebody has started within that rate's period.
 */
final class StartLog {
  /** So many starts are kept for the sake of a stricter caller that is yet to come. */
  private static final int LEAST_KEPT = 100;

  private static final int MAX_RATES = 64;

  private final Context context;
  private final Key log;
  private final Rate own;

  /** The rates that bind every caller, each with the time of its last start. */
  private final List<Binding> bindings = new ArrayList<>();

  /** The serial numbers of the oldest start that is kept, and of the next start. */
  private long first;

  private long end;

  private record Binding(Rate rate, long lastStartMillis) {}

  StartLog(Context context, StepRequest request) {
    this.context = context;
    this.log = StepNotes.recordKey(request.key(), "starts");
    this.own = request.rate();
    LiveNode head = context.exists(request.key()) ? context.inspect(log.child("head")) : null;
    if (head == null) {
      return;
    }
    Decoder in = Decoder.of(head.bytes());
    first = in.number();
    end = in.number();
    while (in.hasMore()) {
      Binding binding = new Binding(new Rate((int) in.number(), in.number()), in.signed());
      boolean isOwn =
          binding.rate.starts() == own.starts()
              && binding.rate.periodMillis() == own.periodMillis();
      if (!isOwn && context.nowMillis() - binding.lastStartMillis < binding.rate.periodMillis()) {
        bindings.add(binding);
      }
    }
  }

  /** Returns from when the rates allow the next start. That may be long ago. */
  long opensMillis() {
    long opens = opensMillis(own);
    for (Binding binding : bindings) {
      opens = Math.max(opens, opensMillis(binding.rate));
    }
    return opens;
  }

  private long opensMillis(Rate rate) {
    LiveNode start =
        end - rate.starts() < first ? null : context.inspect(startKey(end - rate.starts()));
    if (start == null) {
      return Timestamps.LONG_AGO;
    }
    LeaseTerm term = new LeaseTerm(start.value().asLong(), rate.periodMillis());
    return term.isLive(context.nowMillis())
        ? term.expiresMillis()
        : Math.min(term.expiresMillis(), context.nowMillis());
  }

  /** Records a start under the caller's rate. */
  void add() {
    if (bindings.size() >= MAX_RATES) {
      throw Limits.exceeded(
          "the number of different rates on one key", Integer.toString(MAX_RATES));
    }
    bindings.add(new Binding(own, context.nowMillis()));
    context.edit().put(startKey(end++), Value.of(context.nowMillis()), null);
    long kept = LEAST_KEPT;
    for (Binding binding : bindings) {
      kept = Math.max(kept, binding.rate.starts());
    }
    // Dropping two for each that is added shrinks the log after a rate was lowered.
    for (int left = 2; left > 0 && end - first > kept; left--) {
      context.edit().delete(startKey(first++));
    }
    Encoder head = new Encoder().number(first).number(end);
    for (Binding binding : bindings) {
      head.number(binding.rate.starts())
          .number(binding.rate.periodMillis())
          .signed(binding.lastStartMillis);
    }
    context.edit().put(log.child("head"), Value.of(head.toByteArray()), null);
  }

  private Key startKey(long serial) {
    return log.child(Long.toString(serial));
  }
}
