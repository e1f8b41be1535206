package dev.loam.internal.commands.topics;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.ReadCommand;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.WriteCommand;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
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

  /** Gives a list of the URLs that have queued messages. */
  public record Waiting() implements ReadCommand<List<String>>, Returns.OfStrings {
    @Override
    public List<String> run(Context context) {
      context.access().checkRead(Key.root());
      List<String> urls = new ArrayList<>();
      LiveNode all = context.inspect(Outbox.ALL);
      if (all != null) {
        for (LiveNode.Walk walk = all.children(); walk.next(); ) {
          context.collect(walk.name().length + 16L);
          urls.add(new String(walk.name(), UTF_8));
        }
      }
      return urls;
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.DELIVERY_WAITING.writeTo(out);
    }
  }

  /**
   * Gives the next {@link Delivery}, unless there is none or another sender has claimed the outbox.
   */
  public record Claim(String url, long senderId) implements WriteCommand<Optional<Delivery>> {
    @Override
    public Optional<Delivery> run(Context context) {
      return Optional.ofNullable(outbox(context, url).claim(senderId));
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.DELIVERY_CLAIM.writeTo(out).text(url).number(senderId);
    }

    @Override
    public @Nullable Value encodeResult(Optional<Delivery> result) {
      return result.map(Delivery::toValue).orElse(null);
    }

    @Override
    public Optional<Delivery> decodeResult(@Nullable Value encoded) {
      return Optional.ofNullable(encoded).map(Delivery::fromValue);
    }
  }

  /** Gives a message that was too large to come with its claim, unless it has been dropped. */
  public record Message(long id) implements ReadCommand<Optional<Value>>, Returns.OfOptionalValue {
    @Override
    public Optional<Value> run(Context context) {
      context.access().checkWrite(Key.root());
      return Optional.ofNullable(Messages.get(context, id));
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.DELIVERY_MESSAGE.writeTo(out).number(id);
    }
  }

  /** Renews a claim during a slow attempt, and gives whether this sender still has it. */
  public record Hold(String url, long senderId)
      implements WriteCommand<Boolean>, Returns.OfBoolean {
    @Override
    public Boolean run(Context context) {
      return outbox(context, url).hold(senderId);
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.DELIVERY_HOLD.writeTo(out).text(url).number(senderId);
    }
  }

  /** Ends an attempt and its claim. The failure is null if the message was delivered. */
  public record Settle(String url, long senderId, long id, @Nullable String failure)
      implements WriteCommand<Void>, Returns.Nothing {
    public static Settle decode(Decoder in) {
      return new Settle(in.text(), in.number(), in.number(), in.flag() ? in.text() : null);
    }

    @Override
    public Void run(Context context) {
      outbox(context, url).settle(senderId, id, failure);
      return null;
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.DELIVERY_SETTLE
          .writeTo(out)
          .text(url)
          .number(senderId)
          .number(id)
          .flag(failure != null);
      if (failure != null) {
        out.text(failure);
      }
    }
  }
}
