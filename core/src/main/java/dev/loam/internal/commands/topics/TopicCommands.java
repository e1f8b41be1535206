package dev.loam.internal.commands.topics;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Subscription;
import dev.loam.Value;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Counter;
import dev.loam.internal.machine.ReadCommand;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.machine.WriteCommand;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.codec.Utf8;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The commands of those who publish and subscribe. A token's subtree limits topics like keys. */
public final class TopicCommands {
  /** Each subscriber adds to the cost of every publish. */
  static final int MAX_SUBSCRIBERS = 1_000;

  private TopicCommands() {}

  /** Returns the key if it can be a topic, and else refuses it. */
  public static Key checkTopic(Key topic) {
    if (topic.isRoot()) {
      throw LoamException.invalid("a topic needs a name");
    }
    return topic;
  }

  /**
   * What became of a message.
   *
   * @param revision that of the commit which published it
   * @param queued the number of URLs that it now waits for
   */
  public record Published(long revision, long queued) {}

  /** Shows a message to the topic's listeners, and queues it for its subscribers. */
  public record Publish(Key topic, Value message) implements WriteCommand<Published> {
    public Publish {
      checkTopic(topic);
    }

    @Override
    public Published run(Context context) {
      context.edit().announce(topic, message);
      // The commit runs this again. Queues that a trial run had read would make it conflict with
      // every other publish and delivery.
      int queued = context.isTrialRun() ? 0 : enqueue(context);
      return new Published(context.revision(), queued);
    }

    private int enqueue(Context context) {
      List<SubscriptionRecord> readers = new ArrayList<>();
      for (SubscriptionRecord subscription : SubscriptionRecord.allOf(context, topic)) {
        if (subscription.isCallable()) {
          readers.add(subscription);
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
      CommandCode.PUBLISH.writeTo(out).key(topic).value(message);
    }

    @Override
    public Value encodeResult(Published result) {
      return Value.object(
          Map.of("revision", Value.of(result.revision), "queued", Value.of(result.queued)));
    }

    @Override
    public Published decodeResult(@Nullable Value encoded) {
      Value fields = requireNonNull(encoded);
      return new Published(fields.fetch("revision").asLong(), fields.fetch("queued").asLong());
    }
  }

  /**
   * Adds a subscriber, and gives whether it is new. One that is not a URL is kept and never called.
   *
   * @param label what the topic is called in the notifications that the subscriber gets
   */
  public record Subscribe(Key topic, String subscriber, String label)
      implements WriteCommand<Boolean>, Returns.OfBoolean {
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
    public Boolean run(Context context) {
      context.access().checkWrite(topic);
      if (SubscriptionRecord.find(context, topic, subscriber) != null) {
        return false;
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
      return true;
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.SUBSCRIBE.writeTo(out).key(topic).text(subscriber).text(label);
    }
  }

  /** Removes a subscriber with the topic's messages that wait for it; gives whether it was one. */
  public record Unsubscribe(Key topic, String subscriber)
      implements WriteCommand<Boolean>, Returns.OfBoolean {
    public Unsubscribe {
      checkTopic(topic);
    }

    @Override
    public Boolean run(Context context) {
      context.access().checkWrite(topic);
      SubscriptionRecord subscription = SubscriptionRecord.find(context, topic, subscriber);
      if (subscription == null) {
        return false;
      }
      if (subscription.waiting() > 0) {
        new Outbox(context, subscriber).discard(topic);
      }
      subscription.delete(context);
      return true;
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.UNSUBSCRIBE.writeTo(out).key(topic).text(subscriber);
    }
  }

  /** Gives a list of a topic's subscribers, newest first. */
  public record Subscribers(Key topic) implements ReadCommand<List<String>>, Returns.OfStrings {
    public Subscribers {
      checkTopic(topic);
    }

    @Override
    public List<String> run(Context context) {
      context.access().checkRead(topic);
      return SubscriptionRecord.allOf(context, topic).stream()
          .sorted(Comparator.comparingLong(SubscriptionRecord::serial).reversed())
          .map(SubscriptionRecord::subscriber)
          .toList();
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.SUBSCRIBERS.writeTo(out).key(topic);
    }
  }

  /** Gives the subscriptions to the topics at or beneath a key. */
  public record Subscriptions(Key key) implements ReadCommand<List<Subscription>> {
    @Override
    public List<Subscription> run(Context context) {
      context.access().checkRead(key);
      List<Subscription> listed = new ArrayList<>();
      for (SubscriptionRecord each : SubscriptionRecord.allBeneath(context, key)) {
        Optional<Subscription.Failure> failure =
            each.waiting() == 0
                ? Optional.empty()
                : new Outbox(context, each.subscriber()).failure();
        listed.add(
            new Subscription(
                each.topic(), each.subscriber(), each.waiting(), each.dropped(), failure));
      }
      return listed;
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.SUBSCRIPTIONS.writeTo(out).key(key);
    }

    @Override
    public Value encodeResult(List<Subscription> result) {
      return Value.list(result.stream().map(Subscription::toValue).toList());
    }

    @Override
    public List<Subscription> decodeResult(@Nullable Value encoded) {
      return requireNonNull(encoded).asList().stream().map(Subscription::fromValue).toList();
    }
  }
}
