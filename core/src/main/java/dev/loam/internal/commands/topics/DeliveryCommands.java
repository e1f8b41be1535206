package dev.loam.internal.commands.topics;

import static dev.loam.internal.commands.topics.TopicCommands.start;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.commands.topics.TopicCommands.Op;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The commands of a {@link WebhookDispatcher}. An outbox mixes all topics, so they need full
 * access.
 */
public final class DeliveryCommands {
  private DeliveryCommands() {}

  private static Outbox outbox(Context context, String url) {
    context.access().checkWrite(Key.root());
    return new Outbox(context, url);
  }

  /** Gives a list of the URLs that something waits for. */
  public record Waiting() implements Reads.Read {
    @Override
    public Value run(Context context) {
      context.access().checkRead(Key.root());
      List<Value> urls = new ArrayList<>();
      LiveNode all = context.inspect(Outbox.ALL);
      if (all != null) {
        for (LiveNode.Walk walk = all.children(); walk.next(); ) {
          context.collect(walk.name().length + 16L);
          urls.add(Packed.scalar(Value.Type.STRING, walk.name()));
        }
      }
      return Value.list(urls);
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.WAITING);
    }
  }

  /** Gives the next {@link Delivery}; null if there is none, or another courier is at work. */
  public record Claim(String url, long courier) implements Writes.Write {
    @Override
    public @Nullable Value run(Context context) {
      Delivery next = outbox(context, url).claim(courier);
      return next == null ? null : next.toValue();
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.CLAIM).text(url).number(courier);
    }
  }

  /** Gives a message that was too large to come with its claim; null if it has been dropped. */
  public record Message(long id) implements Reads.Read {
    @Override
    public @Nullable Value run(Context context) {
      context.access().checkWrite(Key.root());
      return Messages.get(context, id);
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.MESSAGE).number(id);
    }
  }

  /** Renews a claim during a slow attempt, and gives whether the courier has it. */
  public record Hold(String url, long courier) implements Writes.Write {
    @Override
    public Value run(Context context) {
      return Value.of(outbox(context, url).hold(courier));
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.HOLD).text(url).number(courier);
    }
  }

  /** Ends an attempt and its claim. The failure is null if the message was delivered. */
  public record Settle(String url, long courier, long id, @Nullable String failure)
      implements Writes.Write {
    static Settle decode(Decoder in) {
      return new Settle(in.text(), in.number(), in.number(), in.flag() ? in.text() : null);
    }

    @Override
    public @Nullable Value run(Context context) {
      outbox(context, url).settle(courier, id, failure);
      return null;
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.SETTLE).text(url).number(courier).number(id).flag(failure != null);
      if (failure != null) {
        out.text(failure);
      }
    }
  }
}
