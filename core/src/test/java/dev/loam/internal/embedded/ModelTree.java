package dev.loam.internal.embedded;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Value;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * The model in its plainest form: nested maps, in which whatever has expired is removed at once.
 */
final class ModelTree {
  private static final long NEVER = Long.MAX_VALUE;

  static final class Item {
    /** Null for an object. */
    Value value;

    final TreeMap<String, Item> members = new TreeMap<>();
    boolean isImplicit;
    Lifetime lifetime = Lifetime.sticky();
    long deadline = NEVER;

    /** Whether it has ever had a deadline, its own or an ancestor's. Its copies share this. */
    boolean[] hasHadLifetime = {false};

    /** Whether it has been moved, alone or with an ancestor. Its copies share this too. */
    boolean[] hasMoved = {false};

    void noteMove() {
      hasMoved[0] = true;
      members.values().forEach(Item::noteMove);
    }

    Value toValue() {
      Map<String, Value> values = new HashMap<>();
      members.forEach((name, member) -> values.put(name, member.toValue()));
      return value == null ? Value.object(values) : value;
    }

    Item copy() {
      Item copy = new Item();
      copy.value = value;
      copy.isImplicit = isImplicit;
      copy.lifetime = lifetime;
      copy.deadline = deadline;
      copy.hasHadLifetime = hasHadLifetime;
      copy.hasMoved = hasMoved;
      members.forEach((name, member) -> copy.members.put(name, member.copy()));
      return copy;
    }
  }

  private Item root = new Item();
  private long now;

  /** The lifetimes that policies give to new members. */
  private final Map<Key, Lifetime> policies = new HashMap<>();

  /** The values that have expired or were evicted. */
  private final List<Value> ended = new ArrayList<>();

  ModelTree copy() {
    ModelTree copy = new ModelTree();
    copy.root = root.copy();
    copy.now = now;
    copy.policies.putAll(policies);
    return copy;
  }

  /** Returns the values that have expired or were evicted since the last call. */
  List<Value> takeEnded() {
    List<Value> taken = List.copyOf(ended);
    ended.clear();
    return taken;
  }

  /** Marks the items that have a lifetime now. */
  void noteLifetimes() {
    noteLifetimes(root, false);
  }

  private static void noteLifetimes(Item item, boolean inherits) {
    boolean hasLifetime = inherits || item.deadline != NEVER;
    item.hasHadLifetime[0] |= hasLifetime;
    item.members.values().forEach(member -> noteLifetimes(member, hasLifetime));
  }

  void setPolicy(Key key, Lifetime ofMembers) {
    policies.put(key, ofMembers);
  }

  void advanceTo(long millis) {
    now = millis;
    prune(root);
  }

  private void prune(Item item) {
    for (Item member : item.members.values()) {
      if (member.deadline <= now) {
        ended.add(member.toValue());
      } else {
        prune(member);
      }
    }
    item.members
        .values()
        .removeIf(
            member -> member.deadline <= now || (member.isImplicit && member.members.isEmpty()));
  }

  Item find(Key key) {
    Item item = root;
    for (String name : key.names()) {
      item = item == null ? null : item.members.get(name);
    }
    return item;
  }

  Optional<Value> peek(Key key) {
    return Optional.ofNullable(find(key)).map(Item::toValue);
  }

  Optional<Value> get(Key key) {
    if (find(key) != null) {
      visit(key);
    }
    return peek(key);
  }

  Optional<Instant> expires(Key key) {
    long deadline = NEVER;
    for (int size = 1; size <= key.size(); size++) {
      deadline = Math.min(deadline, find(key.prefix(size)).deadline);
    }
    return deadline == NEVER ? Optional.empty() : Optional.of(Instant.ofEpochMilli(deadline));
  }

  /** Returns the key of the list into which a key leads by an index, or null. */
  Key enteredList(Key key) {
    for (int size = 1; size < key.size(); size++) {
      Item ancestor = find(key.prefix(size));
      if (ancestor != null && ancestor.value != null) {
        boolean isList = ancestor.value.type() == Value.Type.LIST;
        return isList && key.name(size).matches("-?[0-9]+") ? key.prefix(size) : null;
      }
    }
    return null;
  }

  boolean liesBeneathAScalarOrList(Key key) {
    for (int size = 1; size < key.size(); size++) {
      Item ancestor = find(key.prefix(size));
      if (ancestor != null && ancestor.value != null) {
        return true;
      }
    }
    return false;
  }

  /** Stores a value. The lifetime is null if none was given. */
  void put(Key key, Value value, Lifetime given) {
    replace(key, value, given, null);
  }

  /** Stores a value on condition of a revision, which keeps the deadlines that nothing sets. */
  void putBack(Key key, Value value, Lifetime given) {
    replace(key, value, given, find(key));
  }

  private void replace(Key key, Value value, Lifetime given, Item old) {
    Item parent = root;
    for (int size = 1; size < key.size(); size++) {
      if (find(key.prefix(size)) == null) {
        Item implicit = item(key.prefix(size), Value.object(Map.of()), null, null);
        implicit.isImplicit = true;
        parent.members.put(key.name(size - 1), implicit);
      }
      parent = find(key.prefix(size));
    }
    parent.members.put(key.name(key.size() - 1), item(key, value, given, old));
    visit(key);
  }

  private Item item(Key key, Value value, Lifetime given, Item old) {
    Item item = new Item();
    Lifetime byPolicy = policies.getOrDefault(key.parent(), Lifetime.sticky());
    if (given != null || byPolicy.millis() > 0) {
      start(item, given == null ? byPolicy : given);
    } else if (old != null) {
      item.lifetime = old.lifetime;
      item.deadline = old.deadline;
    }
    if (value.type() != Value.Type.OBJECT) {
      item.value = value;
      return item;
    }
    value
        .asMap()
        .forEach(
            (name, member) -> {
              Item oldMember = old == null ? null : old.members.get(name);
              item.members.put(name, item(key.child(name), member, null, oldMember));
            });
    return item;
  }

  private void start(Item item, Lifetime lifetime) {
    item.lifetime = lifetime;
    item.deadline = lifetime.millis() == 0 ? NEVER : now + lifetime.millis();
  }

  boolean expire(Key key, Lifetime lifetime) {
    Item item = find(key);
    if (item != null) {
      start(item, lifetime);
      visit(key);
    }
    return item != null;
  }

  /** Returns the deadlines of the expiring nodes beneath a key. */
  Map<Key, Long> deadlinesBeneath(Key key) {
    Map<Key, Long> deadlines = new HashMap<>();
    Item item = find(key);
    for (String name : item == null ? List.<String>of() : item.members.keySet()) {
      deadlines.putAll(deadlinesBeneath(key.child(name)));
      if (item.members.get(name).deadline != NEVER) {
        deadlines.put(key.child(name), item.members.get(name).deadline);
      }
    }
    return deadlines;
  }

  void evict(Key key) {
    noteLifetimes();
    find(key).deadline = now;
    prune(root);
  }

  boolean delete(Key key) {
    if (find(key) == null) {
      return false;
    }
    visit(key);
    find(key.parent()).members.remove(key.name(key.size() - 1));
    prune(root);
    return true;
  }

  /** Moves or copies a node. It keeps its deadlines, and policies give those that it lacks. */
  void relocate(Key from, Key to, boolean keepsSource) {
    Item item = find(from).copy();
    boolean isFixed = false;
    item.deadline = NEVER;
    for (int size = 1; size <= from.size(); size++) {
      Item left = find(from.prefix(size));
      if (size >= to.size() || !to.startsWith(from.prefix(size))) {
        isFixed |= left.lifetime.kind() == Lifetime.Kind.TTL;
        if (left.deadline < item.deadline) {
          item.deadline = left.deadline;
          item.lifetime = left.lifetime;
        }
      }
    }
    item.lifetime = isFixed ? Lifetime.ttl(item.lifetime.duration()) : item.lifetime;
    if (!keepsSource) {
      item.noteMove();
      visit(from.parent());
      find(from.parent()).members.remove(from.name(from.size() - 1));
    }
    put(to, Value.NULL, null);
    find(to.parent()).members.put(to.name(to.size() - 1), item);
    applyPolicies(to, item);
    prune(root);
  }

  private void applyPolicies(Key key, Item item) {
    if (item.deadline == NEVER) {
      start(item, policies.getOrDefault(key.parent(), Lifetime.sticky()));
    }
    item.members.forEach((name, member) -> applyPolicies(key.child(name), member));
  }

  /** Replaces a list by the result of an edit inside it. */
  void replaceList(Key key, Value list) {
    find(key).value = list;
    visit(key);
  }

  /** Changes the items of a list, which must be there. */
  void editList(Key key, Consumer<List<Value>> edit) {
    List<Value> items = new ArrayList<>(find(key).value.asList());
    edit.accept(items);
    if (!items.equals(find(key).value.asList())) {
      find(key).value = Value.list(items);
      visit(key);
    }
  }

  private void visit(Key key) {
    for (int size = 1; size <= key.size(); size++) {
      Item item = find(key.prefix(size));
      if (item.lifetime.kind() == Lifetime.Kind.IDLE) {
        item.deadline = Math.max(item.deadline, now + item.lifetime.millis());
      }
    }
  }
}
