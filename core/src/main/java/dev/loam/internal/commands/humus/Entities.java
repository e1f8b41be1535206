package dev.loam.internal.commands.humus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Policy;
import dev.loam.Value;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.ReadCommand;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.WriteCommand;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The commands on Humus's entities. An entity is a node with a lifetime and its paths are implicit
 * parents, so expiry, erasure and capacity need nothing from here, and leave nothing behind.
 */
public final class Entities {
  private static final int MAX_PLACES = 64;

  /** Which of the entities that a {@link Gather} lists it renews. The order is encoded. */
  public enum Renewing {
    OWN_PATH,
    ALL_BENEATH
  }

  private Entities() {}

  /** An entity's node that a walk has found. */
  private record Found(EntityPath place, EntityPath.Name name, LiveNode node) {}

  private static List<Found> allBeneath(
      Context context, EntityPath place, @Nullable LiveNode node) {
    List<Found> found = new ArrayList<>();
    if (node != null) {
      collect(context, place, node, found);
    }
    return found;
  }

  private static void collect(Context context, EntityPath place, LiveNode node, List<Found> found) {
    if (node.type() != Value.Type.OBJECT) {
      return;
    }
    for (LiveNode.Walk walk = node.children(); walk.next(); ) {
      String text = new String(walk.name(), UTF_8);
      EntityPath.Name name = EntityPath.Name.parse(text);
      if (name == null) {
        collect(
            context, new EntityPath(place.root(), place.path().child(text)), walk.member(), found);
      } else {
        // A small value comes into the heap with its node.
        context.collect(32 + Math.min(walk.member().weight(), 4096) / 4);
        found.add(new Found(place, name, walk.member()));
      }
    }
  }

  /**
   * Adds an entity, and gives its id.
   *
   * @param also further paths for the same entity
   * @param given its lifetime; if null, that of the nearest policy, else the fallback
   */
  public record Add(
      EntityPath place,
      List<EntityPath> also,
      Value value,
      @Nullable Lifetime given,
      Lifetime fallback)
      implements WriteCommand<Long>, Returns.OfLong {
    public Add {
      also = also.stream().distinct().filter(other -> !other.equals(place)).toList();
      if (also.size() >= MAX_PLACES) {
        throw Limits.exceeded("an entity's list of paths", MAX_PLACES + " paths");
      }
    }

    public static Add decode(Decoder in) {
      EntityPath place = EntityPath.decode(in);
      List<EntityPath> also = new ArrayList<>();
      for (int left = in.count(); left > 0; left--) {
        also.add(new EntityPath(place.root(), in.key()));
      }
      Value value = in.value();
      Lifetime given = in.lifetime();
      Lifetime fallback = in.lifetime();
      in.require(fallback != null);
      return new Add(place, also, value, given, requireNonNull(fallback));
    }

    @Override
    public Long run(Context context) {
      long id = context.revision() + 1;
      // Only entities that were imported from another store can be in the way.
      while (Entity.find(context, place, id) != null) {
        id++;
      }
      Entity entity = new Entity(new EntityPath.Name(id, !also.isEmpty()), place, also);
      entity.write(context, value, given, entity.policy(context, fallback));
      return id;
    }

    @Override
    public void encode(Encoder out) {
      place.encode(CommandCode.HUMUS_ADD.writeTo(out)).number(also.size());
      also.forEach(other -> out.key(other.path()));
      out.value(value).lifetime(given).lifetime(fallback);
    }
  }

  /**
   * What a {@link Gather} has found.
   *
   * @param values those of the entities, oldest first
   * @param renewed the ids of the entities that it has renewed
   */
  public record Gathered(List<Value> values, List<Long> renewed) {}

  /** Gives the entities at or beneath a place. */
  public record Gather(EntityPath place, Renewing renewing) implements ReadCommand<Gathered> {
    @Override
    public Gathered run(Context context) {
      List<Found> found = allBeneath(context, place, context.read(place.key()));
      // Where a shared entity is found twice, the place that may renew it comes first.
      found.sort(
          Comparator.comparingLong((Found each) -> each.name().id())
              .thenComparingInt(each -> each.place().path().size()));
      List<Value> values = new ArrayList<>();
      List<Long> renewed = new ArrayList<>();
      Set<Entity> shared = new HashSet<>();
      for (Found each : found) {
        boolean renews = renewing == Renewing.ALL_BENEATH || each.place().equals(place);
        if (each.name().isShared()) {
          Entity entity = Entity.findShared(context, each.place(), each.name());
          if (entity == null || !shared.add(entity)) {
            continue;
          }
          values.add(entity.value(context));
          if (renews) {
            entity.renew(context);
          }
        } else {
          values.add(each.node().held());
          if (renews) {
            context.renew(each.place().key(each.name()), each.node());
          }
        }
        if (renews && each.node().lifetime().kind() == Lifetime.Kind.IDLE) {
          renewed.add(each.name().id());
        }
      }
      return new Gathered(values, renewed);
    }

    @Override
    public void encode(Encoder out) {
      place.encode(CommandCode.HUMUS_GATHER.writeTo(out)).choice(renewing);
    }

    @Override
    public Value encodeResult(Gathered result) {
      Value renewed =
          Value.list(result.renewed.stream().map(id -> Value.of(id.longValue())).toList());
      return Value.object(Map.of("values", Value.list(result.values), "renewed", renewed));
    }

    @Override
    public Gathered decodeResult(@Nullable Value encoded) {
      Value fields = requireNonNull(encoded);
      return new Gathered(
          fields.fetch("values").asList(),
          fields.fetch("renewed").asList().stream().map(Value::asLong).toList());
    }
  }

  /** Gives one entity's value and renews it, if it is at that place. */
  public record Fetch(EntityPath place, long id)
      implements ReadCommand<Optional<Value>>, Returns.OfOptionalValue {
    @Override
    public Optional<Value> run(Context context) {
      Entity entity = Entity.find(context, place, id);
      if (entity == null) {
        return Optional.empty();
      }
      entity.renew(context);
      return Optional.of(entity.value(context));
    }

    @Override
    public void encode(Encoder out) {
      place.encode(CommandCode.HUMUS_FETCH.writeTo(out)).number(id);
    }
  }

  /**
   * Replaces an entity's value and starts its life again; gives whether there was one.
   *
   * @param given its new lifetime; if null it keeps the one that it has
   */
  public record Replace(EntityPath place, long id, Value value, @Nullable Lifetime given)
      implements WriteCommand<Boolean>, Returns.OfBoolean {
    @Override
    public Boolean run(Context context) {
      Entity entity = Entity.find(context, place, id);
      if (entity == null) {
        return false;
      }
      Lifetime lifetime = given == null ? entity.lifetime(context) : given;
      Policy policy = entity.policy(context, lifetime);
      // A lifetime that is kept already includes its jitter.
      entity.write(context, value, lifetime, given == null ? policy.withJitter(0) : policy);
      return true;
    }

    @Override
    public void encode(Encoder out) {
      place.encode(CommandCode.HUMUS_REPLACE.writeTo(out)).number(id).value(value).lifetime(given);
    }
  }

  /** Removes one entity from all its places, and gives whether there was one. */
  public record Remove(EntityPath place, long id)
      implements WriteCommand<Boolean>, Returns.OfBoolean {
    @Override
    public Boolean run(Context context) {
      Entity entity = Entity.find(context, place, id);
      if (entity != null) {
        entity.delete(context);
      }
      return entity != null;
    }

    @Override
    public void encode(Encoder out) {
      place.encode(CommandCode.HUMUS_REMOVE.writeTo(out)).number(id);
    }
  }

  /** Removes every entity at or beneath a place, from all its places. Other data there stays. */
  public record Clear(EntityPath place) implements WriteCommand<Void>, Returns.Nothing {
    @Override
    public Void run(Context context) {
      for (Found each : allBeneath(context, place, context.inspect(place.key()))) {
        Key key = each.place().key(each.name());
        Entity shared =
            each.name().isShared() ? Entity.findShared(context, each.place(), each.name()) : null;
        if (shared != null) {
          shared.delete(context);
        }
        context.edit().delete(key);
      }
      return null;
    }

    @Override
    public void encode(Encoder out) {
      place.encode(CommandCode.HUMUS_CLEAR.writeTo(out));
    }
  }
}
