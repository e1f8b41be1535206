package dev.loam;

import dev.loam.internal.value.Limits;
import dev.loam.internal.value.fields.Field;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Rules that belong to a key, whether or not anything is stored there. They come in {@linkplain
 * Group groups}. Setting a policy replaces the groups that it has, removes those that it is {@link
 * #without}, and leaves the others. So adding an index never makes expiring members permanent.
 *
 * @param lifetime the lifetime of the key's new members, unless a write gives its own
 * @param jitter the fraction, from 0 to 1, by which a new member's lifetime is randomly made longer
 *     or shorter
 * @param fade whether new members with an idle lifetime fade: as such a member nears its deadline,
 *     reads of it return more and more noise. The stored value does not change.
 * @param capacity the most expiring nodes that may lie beneath the key, or 0 for no limit. Past it,
 *     those closest to expiry are evicted.
 * @param indexes the fields of each index on the key's members
 * @param unique the fields of each index in which no two members may have the same values
 * @param history for how long the history at and beneath the key is kept, whatever its size. Zero
 *     keeps none. Only full access may set it.
 * @param removed the groups that setting this policy removes. A stored policy has none.
 */
public record Policy(
    Lifetime lifetime,
    double jitter,
    boolean fade,
    long capacity,
    List<List<String>> indexes,
    List<List<String>> unique,
    Optional<Duration> history,
    List<Group> removed) {
  /** No rules. Setting this removes a key's policy, with all of its groups. */
  public static final Policy NONE = new Policy(Lifetime.sticky(), 0, false, 0);

  private static final int MOST_INDEXES = 16;
  private static final int MOST_INDEX_FIELDS = 6;

  /** The parts of a policy that are set and removed together. */
  public enum Group {
    /** The lifetime, the jitter, fading and the capacity. */
    LIFETIME,
    /** The {@link #indexes}. */
    INDEX,
    /** The {@link #unique} fields. */
    UNIQUE,
    /** The {@link #history}. */
    HISTORY
  }

  /** Refuses a jitter or a capacity that is out of range, and a field that cannot be indexed. */
  public Policy {
    if (!(jitter >= 0 && jitter <= 1)) {
      throw LoamException.invalid("a policy's jitter must be from 0 to 1");
    }
    if (capacity < 0) {
      throw badCapacity();
    }
    if (history.isPresent()) {
      // It is stored in whole milliseconds, and within the limit on durations.
      history =
          Optional.of(
              history.get().isZero() ? Duration.ZERO : Lifetime.ttl(history.get()).duration());
    }
    indexes = checked(indexes);
    unique = checked(unique);
    for (int i = 0; i < unique.size(); i++) {
      if (unique.get(i).contains(":modified") || unique.get(i).contains(":bytes")) {
        throw LoamException.invalid(
            ":modified and :bytes cannot be unique, since expiry changes them");
      }
    }
    removed = List.copyOf(removed);
  }

  /** Makes a policy that has only the lifetime's group. */
  public Policy(Lifetime lifetime, double jitter, boolean fade, long capacity) {
    this(lifetime, jitter, fade, capacity, List.of(), List.of(), Optional.empty(), List.of());
  }

  /** Returns the policy that gives new members this lifetime and does nothing else. */
  public static Policy of(Lifetime lifetime) {
    return new Policy(lifetime, 0, false, 0);
  }

  /** Returns this policy with another jitter. */
  public Policy withJitter(double fraction) {
    Parts parts = new Parts(this);
    parts.jitter = fraction;
    return parts.policy();
  }

  /** Returns this policy with fading on. */
  public Policy withFading() {
    Parts parts = new Parts(this);
    parts.fade = true;
    return parts.policy();
  }

  /** Returns this policy with another capacity. */
  public Policy withCapacity(long nodes) {
    Parts parts = new Parts(this);
    parts.capacity = nodes;
    return parts.policy();
  }

  /** Returns this policy with one more index, which is ordered by these fields in turn. */
  public Policy withIndex(String... fields) {
    Parts parts = new Parts(this);
    parts.indexes.add(List.of(fields));
    return parts.policy();
  }

  /** Returns this policy with one more field, or combination of fields, that must be unique. */
  public Policy withUnique(String... fields) {
    Parts parts = new Parts(this);
    parts.unique.add(List.of(fields));
    return parts.policy();
  }

  /** Returns this policy with the key's history kept for so long, or for zero not at all. */
  public Policy withHistory(Duration keep) {
    Parts parts = new Parts(this);
    parts.history = Optional.of(keep);
    return parts.policy();
  }

  /** Returns this policy without a group, which setting it then removes from the key. */
  public Policy without(Group group) {
    Parts parts = new Parts(this);
    parts.clear(group);
    if (!removed.contains(group)) {
      parts.removed.add(group);
    }
    return parts.policy();
  }

  /** Returns whether the policy has any rule of a group. */
  public boolean has(Group group) {
    return switch (group) {
      case LIFETIME ->
          lifetime.kind() != Lifetime.Kind.STICKY || jitter > 0 || fade || capacity > 0;
      case INDEX -> !indexes.isEmpty();
      case UNIQUE -> !unique.isEmpty();
      case HISTORY -> history.isPresent();
    };
  }

  /** Returns whether setting the policy replaces or removes a group, rather than leaving it. */
  public boolean sets(Group group) {
    boolean isNone = removed.isEmpty();
    for (Group any : Group.values()) {
      isNone &= !has(any);
    }
    return isNone || has(group) || removed.contains(group);
  }

  /**
   * Reads a policy from a JSON object with the optional fields {@code ttl} or {@code idle}, {@code
   * jitter}, {@code fade}, {@code capacity}, {@code index}, {@code unique} and {@code history}. A
   * field that is null removes its group.
   */
  public static Policy fromValue(Value value) {
    if (value.type() != Value.Type.OBJECT) {
      throw LoamException.invalid("a policy is a JSON object, such as {\"idle\": \"5m\"}");
    }
    Policy policy = NONE;
    List<Group> named = new ArrayList<>();
    for (Map.Entry<String, Value> field : value.asMap().entrySet()) {
      try {
        named.add(groupOf(field.getKey()));
        if (field.getValue().type() != Value.Type.NULL) {
          policy = policy.with(field.getKey(), field.getValue());
        }
      } catch (LoamException e) {
        String name = Value.of(field.getKey()).toJson();
        throw LoamException.invalid("the policy's field " + name + " is wrong: " + e.getMessage());
      }
    }
    for (Group group : Group.values()) {
      policy = named.contains(group) && !policy.has(group) ? policy.without(group) : policy;
    }
    return policy;
  }

  private static Group groupOf(String field) {
    return switch (field) {
      case "ttl", "idle", "jitter", "fade", "capacity" -> Group.LIFETIME;
      case "index" -> Group.INDEX;
      case "unique" -> Group.UNIQUE;
      case "history" -> Group.HISTORY;
      default ->
          throw LoamException.invalid(
              "the fields are ttl, idle, jitter, fade, capacity, index, unique and history");
    };
  }

  private Policy with(String field, Value value) {
    Parts parts = new Parts(this);
    switch (field) {
      case "ttl" -> parts.lifetime = only(Lifetime.ttl(Durations.parse(value.asString())));
      case "idle" -> parts.lifetime = only(Lifetime.idle(Durations.parse(value.asString())));
      case "jitter" -> parts.jitter = plainNumber(value).asDouble();
      case "fade" -> parts.fade = value.asBoolean();
      case "capacity" -> {
        parts.capacity = plainNumber(value).asLong();
        if (parts.capacity == 0) {
          throw badCapacity();
        }
      }
      case "index" -> parts.indexes = readIndexes(value);
      case "unique" -> parts.unique = readIndexes(value);
      case "history" -> parts.history = Optional.of(readHistory(value));
      default -> throw new IllegalStateException("nothing reads " + field);
    }
    return parts.policy();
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

  private Lifetime only(Lifetime given) {
    if (lifetime.kind() != Lifetime.Kind.STICKY) {
      throw LoamException.invalid("give either ttl or idle, not both");
    }
    return given;
  }

  private static Duration readHistory(Value value) {
    if (value.type() == Value.Type.STRING) {
      return Durations.parse(value.asString());
    } else if (value.equals(Value.of(false))) {
      return Duration.ZERO;
    }
    throw LoamException.invalid(
        "write a duration such as \"30d\", false for none, or null for the default");
  }

  private static LoamException badCapacity() {
    return LoamException.invalid(
        "a policy's capacity must be at least 1; leave it out for no limit");
  }

  private static List<List<String>> readIndexes(Value list) {
    if (list.type() != Value.Type.LIST) {
      throw badIndexes();
    }
    List<List<String>> indexes = new ArrayList<>();
    for (Value index : list.asList()) {
      List<String> fields = new ArrayList<>();
      for (Value field : index.type() == Value.Type.LIST ? index.asList() : List.of(index)) {
        if (field.type() != Value.Type.STRING) {
          throw badIndexes();
        }
        fields.add(field.asString());
      }
      indexes.add(fields);
    }
    return indexes;
  }

  private static LoamException badIndexes() {
    return LoamException.invalid(
        "write a list of fields and of lists of fields, such as [\"size\", [\"section\", \"size\"]]");
  }

  /** Returns an immutable copy in which each index stands once. */
  private static List<List<String>> checked(List<List<String>> indexes) {
    if (indexes.isEmpty()) {
      return List.of();
    } else if (indexes.size() > MOST_INDEXES) {
      throw Limits.exceeded("the number of indexes", MOST_INDEXES + " in one group");
    }
    List<List<String>> copies = new ArrayList<>();
    for (List<String> fields : indexes) {
      checkIndex(fields);
      if (!copies.contains(fields)) {
        copies.add(List.copyOf(fields));
      }
    }
    return List.copyOf(copies);
  }

  private static void checkIndex(List<String> fields) {
    if (fields.isEmpty() || fields.size() > MOST_INDEX_FIELDS) {
      throw LoamException.invalid("an index has from 1 to " + MOST_INDEX_FIELDS + " fields");
    }
    List<Field> seen = new ArrayList<>();
    for (String text : fields) {
      Field field = Field.parse(text);
      if (field.kind == Field.Kind.EXPIRES) {
        throw LoamException.invalid(
            ":expires cannot be indexed, since it changes with reads and with a parent's lifetime");
      } else if (seen.contains(field)) {
        throw LoamException.invalid("an index has the field " + Value.of(text) + " twice");
      }
      seen.add(field);
    }
  }

  /** Returns the object that {@link #fromValue} reads, without the fields that are not set. */
  public Value toValue() {
    Map<String, Value> fields = new HashMap<>();
    for (Group group : removed) {
      String field =
          switch (group) {
            case LIFETIME -> "ttl";
            case INDEX -> "index";
            case UNIQUE -> "unique";
            case HISTORY -> "history";
          };
      fields.put(field, Value.NULL);
    }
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
    if (history.isPresent()) {
      fields.put(
          "history",
          history.get().isZero() ? Value.of(false) : Value.of(Durations.format(history.get())));
    }
    if (has(Group.INDEX)) {
      fields.put("index", indexesValue(indexes));
    }
    if (has(Group.UNIQUE)) {
      fields.put("unique", indexesValue(unique));
    }
    return Value.object(fields);
  }

  private static Value indexesValue(List<List<String>> indexes) {
    List<Value> list = new ArrayList<>();
    for (List<String> index : indexes) {
      List<Value> fields = new ArrayList<>();
      for (String field : index) {
        fields.add(Value.of(field));
      }
      list.add(fields.size() == 1 ? fields.get(0) : Value.list(fields));
    }
    return Value.list(list);
  }

  /** A policy that is being changed. */
  private static final class Parts {
    Lifetime lifetime;
    double jitter;
    boolean fade;
    long capacity;
    List<List<String>> indexes;
    List<List<String>> unique;
    Optional<Duration> history;
    final List<Group> removed;

    Parts(Policy from) {
      lifetime = from.lifetime;
      jitter = from.jitter;
      fade = from.fade;
      capacity = from.capacity;
      indexes = new ArrayList<>(from.indexes);
      unique = new ArrayList<>(from.unique);
      history = from.history;
      removed = new ArrayList<>(from.removed);
    }

    void clear(Group group) {
      switch (group) {
        case LIFETIME -> {
          lifetime = Lifetime.sticky();
          jitter = 0;
          fade = false;
          capacity = 0;
        }
        case INDEX -> indexes.clear();
        case UNIQUE -> unique.clear();
        case HISTORY -> history = Optional.empty();
      }
    }

    Policy policy() {
      return new Policy(lifetime, jitter, fade, capacity, indexes, unique, history, removed);
    }
  }
}
