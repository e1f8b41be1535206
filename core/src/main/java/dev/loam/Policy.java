package dev.loam;

import java.util.HashMap;
import java.util.Map;

/**
 * Rules that belong to a key, whether or not anything is stored there.
 *
 * @param lifetime the lifetime of the key's new members, unless a write gives its own
 * @param jitter the fraction, from 0 to 1, by which a new member's lifetime is randomly made longer
 *     or shorter
 * @param fade whether new members with an idle lifetime fade: as such a member nears its deadline,
 *     reads of it return more and more noise. The stored value does not change.
 * @param capacity the most expiring nodes that may lie beneath the key, or 0 for no limit. Past it,
 *     those closest to expiry are evicted.
 */
public record Policy(Lifetime lifetime, double jitter, boolean fade, long capacity) {
  /** No rules. Setting this removes a key's policy. */
  public static final Policy NONE = new Policy(Lifetime.sticky(), 0, false, 0);

  /** Refuses a jitter or a capacity that is out of range. */
  public Policy {
    if (!(jitter >= 0 && jitter <= 1)) {
      throw LoamException.invalid("a policy's jitter must be from 0 to 1");
    }
    if (capacity < 0) {
      throw badCapacity();
    }
  }

  /** Returns the policy that gives new members this lifetime and does nothing else. */
  public static Policy of(Lifetime lifetime) {
    return new Policy(lifetime, 0, false, 0);
  }

  /** Returns this policy with another jitter. */
  public Policy withJitter(double fraction) {
    return new Policy(lifetime, fraction, fade, capacity);
  }

  /** Returns this policy with fading on. */
  public Policy withFading() {
    return new Policy(lifetime, jitter, true, capacity);
  }

  /** Returns this policy with another capacity. */
  public Policy withCapacity(long nodes) {
    return new Policy(lifetime, jitter, fade, nodes);
  }

  /**
   * Reads a policy from a JSON object with the optional fields {@code ttl} or {@code idle}, {@code
   * jitter}, {@code fade} and {@code capacity}.
   */
  public static Policy fromValue(Value value) {
    if (value.type() != Value.Type.OBJECT) {
      throw LoamException.invalid("a policy is a JSON object, such as {\"idle\": \"5m\"}");
    }
    Policy policy = NONE;
    for (Map.Entry<String, Value> field : value.asMap().entrySet()) {
      try {
        policy = policy.with(field.getKey(), field.getValue());
      } catch (LoamException e) {
        String name = Value.of(field.getKey()).toJson();
        throw LoamException.invalid("the policy's field " + name + " is wrong: " + e.getMessage());
      }
    }
    return policy;
  }

  private Policy with(String field, Value value) {
    return switch (field) {
      case "ttl" -> withOnly(Lifetime.ttl(Durations.parse(value.asString())));
      case "idle" -> withOnly(Lifetime.idle(Durations.parse(value.asString())));
      case "jitter" -> withJitter(plainNumber(value).asDouble());
      case "fade" -> value.asBoolean() ? withFading() : this;
      case "capacity" -> {
        if (plainNumber(value).asLong() == 0) {
          throw badCapacity();
        }
        yield withCapacity(value.asLong());
      }
      default -> throw LoamException.invalid("the fields are ttl, idle, jitter, fade and capacity");
    };
  }

  /**
   * Accepts only ASCII digits and exponents of up to nine digits. JDK versions differ in what else
   * they parse, and all nodes of a cluster must agree.
   */
  private static Value plainNumber(Value value) {
    if ((value.type() == Value.Type.NUMBER || value.type() == Value.Type.STRING)
        && !value.asString().matches("[-+.0-9]*([eE][-+]?[0-9]{1,9})?")) {
      throw LoamException.invalid("the text does not spell a number");
    }
    return value;
  }

  private Policy withOnly(Lifetime given) {
    if (lifetime.kind() != Lifetime.Kind.STICKY) {
      throw LoamException.invalid("give either ttl or idle, not both");
    }
    return new Policy(given, jitter, fade, capacity);
  }

  private static LoamException badCapacity() {
    return LoamException.invalid(
        "a policy's capacity must be at least 1; leave it out for no limit");
  }

  /** Returns the object that {@link #fromValue} reads, without the fields that are not set. */
  public Value toValue() {
    Map<String, Value> fields = new HashMap<>();
    if (lifetime.kind() != Lifetime.Kind.STICKY) {
      fields.put(lifetime.label(), Value.of(Durations.format(lifetime.duration())));
    }
    if (jitter > 0) {
      fields.put("jitter", Value.of(jitter));
    }
    if (fade) {
      fields.put("fade", Value.of(true));
    }
    if (capacity > 0) {
      fields.put("capacity", Value.of(capacity));
    }
    return Value.object(fields);
  }
}
