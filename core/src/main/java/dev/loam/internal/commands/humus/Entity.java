package dev.loam.internal.commands.humus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Policy;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LifetimeEdits;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.Policies;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One Humus entity, and the places (paths) at which it is stored. With one place, its node is its
 * value. With several, the first has <code>{"also": [PATH…], "value": VALUE}</code> and each other
 * <code>{"see": PATH} </code>; all these nodes are written and renewed together, so they expire at
 * the same instant.
 */
record Entity(EntityPath.Name name, EntityPath home, List<EntityPath> also) {
  private static final byte[] VALUE = "value".getBytes(UTF_8);
  private static final byte[] ALSO = "also".getBytes(UTF_8);
  private static final byte[] SEE = "see".getBytes(UTF_8);

  /** Returns the entity with that id, if it is at that place. */
  static @Nullable Entity find(Context context, EntityPath place, long id) {
    EntityPath.Name single = new EntityPath.Name(id, false);
    return context.exists(place.key(single))
        ? new Entity(single, place, List.of())
        : findShared(context, place, new EntityPath.Name(id, true));
  }

  /** Returns the entity that a shared node stands for; null if its first place has lost it. */
  static @Nullable Entity findShared(Context context, EntityPath place, EntityPath.Name name) {
    Value see = field(context, place.key(name), SEE);
    EntityPath home = see == null ? place : place.sibling(see);
    Value also = field(context, home.key(name), ALSO);
    if (also == null || !context.exists(home.key(name).child("value"))) {
      return null;
    }
    return new Entity(name, home, also.asList().stream().map(home::sibling).toList());
  }

  private static @Nullable Value field(Context context, Key key, byte[] name) {
    LiveNode node = context.inspect(key);
    LiveNode field = node == null ? null : node.member(name);
    return field == null || field.type() != Value.Type.LIST ? null : field.value();
  }

  /** Returns the value as a read sees it, which may have faded. It renews nothing of the entity. */
  Value value(Context context) {
    LiveNode holder = requireNonNull(context.read(home.key()));
    LiveNode node = requireNonNull(holder.member(name.text().getBytes(UTF_8)));
    return (name.isShared() ? requireNonNull(node.member(VALUE)) : node).held();
  }

  /** Returns the lifetime, with the jitter that it was given. */
  Lifetime lifetime(Context context) {
    return requireNonNull(context.inspect(home.key(name))).lifetime();
  }

  void renew(Context context) {
    for (Key key : keys()) {
      LiveNode node = context.inspect(key);
      if (node != null) {
        context.renew(key, node);
      }
    }
  }

  void write(Context context, Value value, @Nullable Lifetime given, Policy policy) {
    Key key = home.key(name);
    Value paths = Value.list(also.stream().map(place -> place.path().toValue()).toList());
    Value stored = name.isShared() ? Value.object(Map.of("also", paths, "value", value)) : value;
    LifetimeEdits.putUnder(context, key, stored, given, policy);
    Value link = Value.object(Map.of("see", home.path().toValue()));
    // A capacity may evict the entity at any of these steps.
    for (int i = 0; i < also.size() && context.exists(key); i++) {
      LifetimeEdits.putUnder(context, also.get(i).key(name), link, lifetime(context), Policy.NONE);
    }
  }

  void delete(Context context) {
    keys().forEach(context.edit()::delete);
  }

  /**
   * Returns the nearest policy above the entity that sets a lifetime, jitter or fading. One without
   * a lifetime inherits that of the next above it, and failing that the fallback.
   */
  Policy policy(Context context, Lifetime fallback) {
    @Nullable Policy[] above = Policies.onTheWayTo(context, home.key());
    Policy nearest = Policy.of(fallback);
    for (int level = 0; above != null && level < above.length; level++) {
      Policy own = above[level] == null ? Policy.NONE : above[level].withCapacity(0);
      if (!own.equals(Policy.NONE)) {
        Lifetime lifetime = own.lifetime().millis() > 0 ? own.lifetime() : nearest.lifetime();
        nearest = new Policy(lifetime, own.jitter(), own.fade(), 0);
      }
    }
    return nearest;
  }

  private List<Key> keys() {
    List<Key> keys = new ArrayList<>(List.of(home.key(name)));
    also.forEach(place -> keys.add(place.key(name)));
    return keys;
  }
}
