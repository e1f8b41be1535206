package dev.loam.internal.commands.topics;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Subscription;
import dev.loam.Value;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Counter;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.codec.Utf8;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The commands of those who publish and subscribe. A token's subtree limits topics like keys. */
public final class TopicCommands {
  /** Each subscriber adds to the cost of every publish. */
  static final int MAX_SUBSCRIBERS = 1_000;

  enum Op {
    PUBLISH,
    SUBSCRIBE,
    UNSUBSCRIBE,
    SUBSCRIBERS,
    SUBSCRIPTIONS,
    WAITING,
    CLAIM,
    HOLD,
    SETTLE,
    MESSAGE
  }

  private TopicCommands() {}

  /** Reads a command of this family. */
  public static Command decode(Decoder in) {
    return switch (in.choice(Op.values())) {
      case PUBLISH -> new Publish(in.key(), in.value());
      case SUBSCRIBE -> new Subscribe(in.key(), in.text(), in.text());
      case UNSUBSCRIBE -> new Unsubscribe(in.key(), in.text());
      case SUBSCRIBERS -> new Subscribers(in.key());
      case SUBSCRIPTIONS -> new Subscriptions(in.key());
      case WAITING -> new DeliveryCommands.Waiting();
      case CLAIM -> new DeliveryCommands.Claim(in.text(), in.number());
      case HOLD -> new DeliveryCommands.Hold(in.text(), in.number());
      case SETTLE -> DeliveryCommands.Settle.decode(in);
      case MESSAGE -> new DeliveryCommands.Message(in.number());
    };
  }

  static Encoder start(Encoder out, Op op) {
    return out.choice(Command.Family.TOPICS).choice(op);
  }

  /** Returns the key if it can be a topic, and else refuses it. */
  public static Key checkTopic(Key topic) {
    if (topic.isRoot()) {
      throw LoamException.invalid("a topic needs a name");
    }
    return topic;
  }

  /**
   * Shows a message to the topic's listeners and queues it for its subscribers. It gives an object
   * with the commit's {@code revision} and the number of URLs that it was {@code queued} for.
   */
  public record Publish(Key topic, Value message) implements Writes.Write {
    public Publish {
      checkTopic(topic);
    }

    @Override
    public Value run(Context context) {
      context.edit().announce(topic, message);
      // The commit runs this again. Queues that a trial run had read would make it conflict with
      // every other publish and delivery.
      int queued = context.isRehearsal() ? 0 : enqueue(context);
      return Value.object(
          Map.of("revision", Value.of(context.revision()), "queued", Value.of(queued)));
    }

    private int enqueue(Context context) {
      List<SubscriptionRecord> readers = new ArrayList<>();
      for (SubscriptionRecord enrolment : SubscriptionRecord.allOf(context, topic)) {
        if (enrolment.isCallable()) {
          readers.add(enrolment);
        }
      }
      if (!readers.isEmpty()) {
        long id = Messages.add(context, message, readers.size());
        for (SubscriptionRecord reader : readers) {
          new Outbox(context, reader.subscriber()).add(reader, id, Packed.size(message));
        }
      }
      return readers.size();
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.PUBLISH).key(topic).value(message);
    }
  }

  /**
   * Adds a subscriber, and gives whether it is new. One that is not a URL is kept and never called.
   *
   * @param label what the topic is called in the notifications that the subscriber gets
   */
  public record Subscribe(Key topic, String subscriber, String label) implements Writes.Write {
    public Subscribe {
      checkTopic(topic);
      if (Utf8.encode(subscriber).length > Limits.NAME_BYTES) {
        throw Limits.exceeded("the subscriber's URL", "4 KiB");
      }
    }

    /** Returns the command for a subscriber that must be an http or https URL. */
    public static Subscribe url(Key topic, String url) {
      WebhookUrl endpoint = WebhookUrl.parse(url).orElse(null);
      if (endpoint == null) {
        throw LoamException.invalid(
            "cannot subscribe to " + topic + ": give a URL such as http://127.0.0.1:8080/hook");
      }
      endpoint.checkHostName();
      return new Subscribe(topic, url, String.join("/", topic.names()));
    }

    @Override
    public Value run(Context context) {
      context.access().checkWrite(topic);
      if (SubscriptionRecord.find(context, topic, subscriber) != null) {
        return Value.of(false);
      } else if (SubscriptionRecord.count(context, topic) >= MAX_SUBSCRIBERS) {
        throw Limits.exceeded("another subscriber to " + topic, "1,000 for one topic");
      }
      WebhookUrl endpoint = WebhookUrl.parse(subscriber).orElse(null);
      // Loam 0.1.0 did not take a name with an underscore for a host.
      boolean isCallable =
          endpoint != null
              && !(context.rules() == RulesVersion.V1 && endpoint.host().contains("_"));
      new SubscriptionRecord(
              topic, subscriber, label, Counter.TOPIC_SERIAL.next(context), isCallable, 0, 0)
          .save(context);
      return Value.of(true);
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.SUBSCRIBE).key(topic).text(subscriber).text(label);
    }
  }

  /** Removes a subscriber with the topic's messages that wait for it; gives whether it was one. */
  public record Unsubscribe(Key topic, String subscriber) implements Writes.Write {
    public Unsubscribe {
      checkTopic(topic);
    }

    @Override
    public Value run(Context context) {
      context.access().checkWrite(topic);
      SubscriptionRecord enrolment = SubscriptionRecord.find(context, topic, subscriber);
      if (enrolment == null) {
        return Value.of(false);
      }
      if (enrolment.waiting() > 0) {
        new Outbox(context, subscriber).discard(topic);
      }
      enrolment.delete(context);
      return Value.of(true);
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.UNSUBSCRIBE).key(topic).text(subscriber);
    }
  }

  /** Gives a list of a topic's subscribers, newest first. */
  public record Subscribers(Key topic) implements Reads.Read {
    public Subscribers {
      checkTopic(topic);
    }

    @Override
    public Value run(Context context) {
      context.access().checkRead(topic);
      return Value.list(
          SubscriptionRecord.allOf(context, topic).stream()
              .sorted(Comparator.comparingLong(SubscriptionRecord::serial).reversed())
              .map(enrolment -> Value.of(enrolment.subscriber()))
              .toList());
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.SUBSCRIBERS).key(topic);
    }
  }

  /** Gives a list of {@link Subscription#toValue} for the topics at or beneath a key. */
  public record Subscriptions(Key key) implements Reads.Read {
    @Override
    public Value run(Context context) {
      context.access().checkRead(key);
      List<Value> listed = new ArrayList<>();
      for (SubscriptionRecord each : SubscriptionRecord.allBeneath(context, key)) {
        Optional<Subscription.Failure> failure =
            each.waiting() == 0
                ? Optional.empty()
                : new Outbox(context, each.subscriber()).failure();
        listed.add(
            new Subscription(
                    each.topic(), each.subscriber(), each.waiting(), each.dropped(), failure)
                .toValue());
      }
      return Value.list(listed);
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.SUBSCRIPTIONS).key(key);
    }
  }
}
