package dev.loam.cluster.records;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.WriteCommand;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.List;

/**
 * The nodes that want to run an exclusive transaction, in order of arrival. The first has the turn.
 * Each place is a lease, which lapses unless its node renews it.
 */
public final class TurnQueue {
  public static final long LEASE_MILLIS = 10_000;

  private static final Key QUEUE = ClusterCommands.AREA.child("turns");

  private record Place(String node, long renewedMillis) {
    /** A place that lies far in the future comes from a clock that has since been put right. */
    boolean holdsAt(long nowMillis) {
      return Math.abs(nowMillis - renewedMillis) < LEASE_MILLIS;
    }
  }

  private TurnQueue() {}

  /** Returns whether a node is at the head of the queue. */
  public static boolean isFirst(Context context, String node) {
    List<Place> places = read(context);
    return !places.isEmpty() && places.get(0).node.equals(node);
  }

  private static List<Place> read(Context context) {
    List<Place> places = new ArrayList<>();
    LiveNode stored = context.inspect(QUEUE);
    if (stored != null) {
      byte[] bytes = stored.bytes();
      for (Decoder in = Decoder.trusted(bytes, 0, bytes.length); in.hasMore(); ) {
        places.add(new Place(in.text(), in.number()));
      }
    }
    return places;
  }

  private static void write(Context context, List<Place> places) {
    Encoder out = new Encoder();
    places.forEach(place -> out.text(place.node).number(place.renewedMillis));
    context.edit().put(QUEUE, Value.of(out.toByteArray()), null);
  }

  /** Takes a place at the back, or renews the node's own. It gives whether that is the first. */
  public record Stand(String node) implements WriteCommand<Boolean>, Returns.OfBoolean {
    @Override
    public Boolean run(Context context) {
      Place renewed = new Place(node, context.nowMillis());
      List<Place> places = read(context);
      places.replaceAll(place -> place.node.equals(node) ? renewed : place);
      places.removeIf(place -> !place.holdsAt(context.nowMillis()));
      if (!places.contains(renewed)) {
        places.add(renewed);
      }
      write(context, places);
      return places.get(0).equals(renewed);
    }

    @Override
    public void encode(Encoder out) {
      ClusterCommands.start(out, ClusterCommands.Op.QUEUE).text(node);
    }
  }

  /** Gives up a node's place. */
  public record Leave(String node) implements WriteCommand<Void>, Returns.Nothing {
    @Override
    public Void run(Context context) {
      List<Place> places = read(context);
      if (places.removeIf(place -> place.node.equals(node))) {
        write(context, places);
      }
      return null;
    }

    @Override
    public void encode(Encoder out) {
      ClusterCommands.start(out, ClusterCommands.Op.LEAVE).text(node);
    }
  }
}
