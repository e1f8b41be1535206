package dev.loam.internal.commands.steps;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.DelayedItems;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.ItemNotes;
import dev.loam.internal.machine.ReadCommand;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.WriteCommand;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Encoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The commands that fill a queue with delayed items, and that show and retry its failures. */
public final class QueueCommands {
  /** The most failures that one command shows or puts back. */
  public static final int BATCH_ITEMS = 1_000;

  private QueueCommands() {}

  /** Appends the items of a list, to be claimed after a delay, and gives the commit's revision. */
  public record Enqueue(Key key, Value items, long delayMillis, @Nullable Lifetime lifetime)
      implements WriteCommand<Long>, Returns.OfLong {
    public Enqueue {
      if (items.type() != Value.Type.LIST) {
        throw LoamException.invalid("the items to add to " + key + " must be given as a list");
      } else if (delayMillis < 0 || delayMillis > Limits.DURATION_MILLIS) {
        throw LoamException.invalid("the delay for " + key + " must be from 0s to 1,000 years");
      }
    }

    @Override
    public Long run(Context context) {
      ItemNotes.checkQueue(context, key);
      context.edit().push(key, Editor.End.BACK, items, lifetime);
      if (delayMillis > 0) {
        new DelayedItems(context, key)
            .delayLast(
                Packed.children(items).length,
                context.nowMillis() + delayMillis,
                DelayedItems.Cause.DELAY);
      }
      return context.revision();
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.QUEUE_ENQUEUE.writeTo(out).key(key).value(items);
      out.number(delayMillis).lifetime(lifetime);
    }
  }

  /**
   * Some failures, oldest first, each as the object that users are shown.
   *
   * @param next where the next page starts, or 0 after the last
   */
  public record FailurePage(List<Value> failures, long next) {}

  /**
   * Gives a page of a queue's failures.
   *
   * @param after 0, or the {@link FailurePage#next} of the page before
   */
  public record ListFailures(Key key, long after, long limit) implements ReadCommand<FailurePage> {
    public ListFailures {
      if (after < 0 || limit < 1 || limit > BATCH_ITEMS) {
        throw LoamException.invalid("a page has from 1 to " + BATCH_ITEMS + " failures");
      }
    }

    @Override
    public FailurePage run(Context context) {
      return new FailedItems(context, key).page(after, limit);
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.QUEUE_FAILURES.writeTo(out).key(key).number(after).number(limit);
    }

    @Override
    public Value encodeResult(FailurePage page) {
      return Value.list(Value.list(page.failures), Value.of(page.next));
    }

    @Override
    public FailurePage decodeResult(@Nullable Value encoded) {
      Value[] parts = Packed.children(requireNonNull(encoded));
      return new FailurePage(parts[0].asList(), parts[1].asLong());
    }
  }

  /**
   * Puts some of a queue's oldest failures back, and gives their number. That is 0 only if there
   * are none.
   */
  public record RetryFailed(Key key, long limit) implements WriteCommand<Long>, Returns.OfLong {
    @Override
    public Long run(Context context) {
      return new FailedItems(context, key).retry(Math.min(limit, BATCH_ITEMS));
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.QUEUE_RETRY.writeTo(out).key(key).number(limit);
    }
  }

  /** Gives a queue's {@link QueueCounts}. */
  public record Count(Key key) implements ReadCommand<QueueCounts> {
    @Override
    public QueueCounts run(Context context) {
      return QueueCounts.of(context, key);
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.QUEUE_COUNT.writeTo(out).key(key);
    }

    @Override
    public Value encodeResult(QueueCounts backlog) {
      return Value.list(
          Value.of(backlog.ready()),
          Value.of(backlog.delayed()),
          Value.of(backlog.failed()),
          Value.of(backlog.paused()),
          Value.of(backlog.dueInMillis()));
    }

    @Override
    public QueueCounts decodeResult(@Nullable Value encoded) {
      Value[] counts = Packed.children(requireNonNull(encoded));
      return new QueueCounts(
          counts[0].asLong(),
          counts[1].asLong(),
          counts[2].asLong(),
          counts[3].asLong(),
          counts[4].asLong());
    }
  }
}
