package dev.loam.internal.commands.topics;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.SystemKeys;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The stored record of one subscription.
 *
 * @param label what the topic is called in notifications
 * @param serial is higher for a later subscription
 * @param isCallable whether the subscriber is a URL
 */
record SubscriptionRecord(
    Key topic,
    String subscriber,
    String label,
    long serial,
    boolean isCallable,
    long waiting,
    long dropped) {
  private static final String AREA = "subscribers";

  static @Nullable SubscriptionRecord find(Context context, Key topic, String subscriber) {
    LiveNode node = context.inspect(key(topic, subscriber));
    return node == null ? null : decode(topic, subscriber, node.bytes());
  }

  static long count(Context context, Key topic) {
    LiveNode all = context.inspect(SystemKeys.recordOf(AREA, topic));
    return all == null ? 0 : all.size();
  }

  static List<SubscriptionRecord> allOf(Context context, Key topic) {
    LiveNode all = context.inspect(SystemKeys.recordOf(AREA, topic));
    return all == null ? List.of() : decodeAll(context, topic, all);
  }

  static List<SubscriptionRecord> allBeneath(Context context, Key key) {
    List<SubscriptionRecord> found = new ArrayList<>();
    LiveNode place = context.inspect(SystemKeys.mirror(AREA, key));
    if (place != null) {
      collect(context, key, place, found);
    }
    return found;
  }

  private static void collect(
      Context context, Key topic, LiveNode place, List<SubscriptionRecord> found) {
    for (LiveNode.Walk walk = place.children(); walk.next(); ) {
      byte[] name = SystemKeys.unmirrored(walk.name());
      if (name == null) {
        found.addAll(decodeAll(context, topic, walk.member()));
      } else {
        collect(context, Packed.child(topic, name), walk.member(), found);
      }
    }
  }

  /** Returns this record with so many more messages waiting, and so many more dropped. */
  SubscriptionRecord plus(long moreWaiting, long moreDropped) {
    return new SubscriptionRecord(
        topic, subscriber, label, serial, isCallable, waiting + moreWaiting, dropped + moreDropped);
  }

  void save(Context context) {
    Encoder out = new Encoder().text(label).number(serial).flag(isCallable);
    byte[] record = out.number(waiting).number(dropped).toByteArray();
    context.edit().put(key(topic, subscriber), Packed.scalar(Value.Type.BYTES, record), null);
  }

  void delete(Context context) {
    context.edit().delete(key(topic, subscriber));
  }

  private static List<SubscriptionRecord> decodeAll(Context context, Key topic, LiveNode all) {
    List<SubscriptionRecord> found = new ArrayList<>();
    for (LiveNode.Walk walk = all.children(); walk.next(); ) {
      context.collect(walk.member().weight() + 64);
      found.add(decode(topic, new String(walk.name(), UTF_8), walk.member().bytes()));
    }
    return found;
  }

  private static SubscriptionRecord decode(Key topic, String subscriber, byte[] record) {
    Decoder in = Decoder.trusted(record, 0, record.length);
    return new SubscriptionRecord(
        topic, subscriber, in.text(), in.number(), in.flag(), in.number(), in.number());
  }

  private static Key key(Key topic, String subscriber) {
    return SystemKeys.recordOf(AREA, topic).child(subscriber);
  }
}
