package dev.loam.internal.commands.steps;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Marks;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link StepRequest} that only some verbs and options need.
 *
 * @param isForced whether the step runs although it would be skipped
 * @param limit the slots of a lock, or the starts that a rate allows in the request's period
 * @param held what a hold keeps at the key
 * @param timetable that of {@code schedule}
 */
public record StepTerms(
    boolean isForced, int limit, @Nullable Value held, @Nullable Timetable timetable) {
  public static final StepTerms NONE = new StepTerms(false, 1, null, null);

  /** Each caller of a lock looks at all of its holders. */
  public static final int MAX_SLOTS = 1_000;

  /** A rate remembers as many starts as it allows. */
  public static final int MAX_STARTS = 1_000_000;

  /** A held value is part of the lease, which each renewal stores. */
  private static final int MAX_HELD_BYTES = 64 << 10;

  public StepTerms {
    if (held != null && Packed.size(held) > MAX_HELD_BYTES) {
      throw Limits.exceeded("the value to hold", "64 KiB");
    }
    held = held == null ? null : Marks.plain(held);
  }

  public StepTerms withForce(boolean forced) {
    return new StepTerms(forced, limit, held, timetable);
  }

  public StepTerms withLimit(int newLimit) {
    return new StepTerms(isForced, newLimit, held, timetable);
  }

  public StepTerms withHeld(Value value) {
    return new StepTerms(isForced, limit, value, timetable);
  }

  public StepTerms withTimetable(Timetable times) {
    return new StepTerms(isForced, limit, held, times);
  }

  boolean isNone() {
    return !isForced && limit == 1 && held == null && timetable == null;
  }

  /** Refuses terms that do not suit a verb. */
  void check(Verb verb, long periodMillis) {
    if (verb == Verb.RATE && (limit < 1 || limit > MAX_STARTS || periodMillis < 1)) {
      throw LoamException.invalid(
          "a rate allows from 1 to 1,000,000 starts in a duration, as in 5/1m");
    } else if (verb == Verb.LOCK && (limit < 1 || limit > MAX_SLOTS)) {
      throw LoamException.invalid("a lock has from 1 to 1,000 slots");
    } else if (verb != Verb.LOCK && verb != Verb.RATE && limit != 1) {
      throw LoamException.invalid("only a lock has slots; leave them out for " + verb.label());
    } else if ((verb == Verb.HOLD) != (held != null)) {
      throw LoamException.invalid("hold needs a value, and no other verb takes one");
    } else if ((verb == Verb.SCHEDULE) != (timetable != null)) {
      throw LoamException.invalid("schedule needs a cron line, and no other verb takes one");
    }
  }

  static StepTerms decode(Decoder in) {
    return new StepTerms(
        in.flag(),
        (int) in.number(),
        in.flag() ? Decoder.of(in.bytes()).value() : null,
        in.flag() ? Timetable.decode(in) : null);
  }

  Encoder encode(Encoder out) {
    out.flag(isForced).number(limit).flag(held != null);
    if (held != null) {
      // Leases are sent to callers, and no mark may leave the store.
      out.bytes(new Encoder().withoutMarks().value(held).toByteArray());
    }
    out.flag(timetable != null);
    return timetable == null ? out : timetable.encode(out);
  }
}
