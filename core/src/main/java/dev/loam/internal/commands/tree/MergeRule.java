package dev.loam.internal.commands.tree;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.MemberPrefetch;
import dev.loam.internal.value.Packed;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * The ways to merge a value into what is stored. Each goes member by member wherever both are
 * objects, so that those objects keep their lifetimes, and replaces anything else.
 */
public enum MergeRule {
  /** Adds the value's members to those that are there, nulls included. */
  OVERLAY,
  /** Applies a JSON Merge Patch (RFC 7396), in which a null deletes a member. */
  PATCH,
  /** Makes the node equal to the value, by editing in place only what differs. */
  REVISE;

  /** May refuse a merge that would replace an object by something else. */
  public interface Guard {
    void check(Key key, LiveNode object);
  }

  /**
   * Merges a value into the node at a key.
   *
   * @param lifetime the node's lifetime if it is created or replaced as a whole
   */
  public void apply(Context context, Key key, Value value, @Nullable Lifetime lifetime) {
    apply(context, key, value, lifetime, null);
  }

  /** Does the same with a guard, which so needs no look-ups of its own. */
  public void apply(
      Context context, Key key, Value value, @Nullable Lifetime lifetime, @Nullable Guard guard) {
    boolean isObject = value.type() == Value.Type.OBJECT;
    // A transaction depends on what it inspects, so a node is inspected only if that matters.
    LiveNode node = isObject || this == REVISE || guard != null ? context.inspect(key) : null;
    if (guard != null && !isObject && node != null && node.type() == Value.Type.OBJECT) {
      guard.check(key, node);
    }
    if (!isObject || node == null || node.type() != Value.Type.OBJECT) {
      if (this != REVISE) {
        context.edit().put(key, this == PATCH ? withoutNulls(value) : value, lifetime);
      } else if (node == null || !node.holds(value)) {
        context.edit().update(key, value, lifetime);
      }
      return;
    }
    List<byte[]> dropped =
        this == REVISE ? namesMissingFrom(value, node, context) : new ArrayList<>(0);
    Value[] members = Packed.children(value);
    MemberPrefetch prefetch =
        MemberPrefetch.suits(value) ? new MemberPrefetch(context, node, value) : null;
    for (int i = 0; i < members.length; i++) {
      if (prefetch != null) {
        prefetch.next(i);
      }
      if (this == PATCH && members[i].type() == Value.Type.NULL) {
        dropped.add(Packed.name(value, i));
      } else {
        apply(context, Packed.child(key, Packed.name(value, i)), members[i], null, guard);
      }
    }
    // Deletions come last, because an implicit parent is removed with its last member.
    for (byte[] name : dropped) {
      context.edit().delete(Packed.child(key, name));
    }
    if (this != OVERLAY) {
      context.edit().keepObject(key, this == PATCH ? Value.object(Map.of()) : value, node);
    }
  }

  private static Value withoutNulls(Value patch) {
    if (patch.type() != Value.Type.OBJECT) {
      return patch;
    }
    SortedMap<byte[], Value> kept = Packed.newMembers();
    Value[] members = Packed.children(patch);
    for (int i = 0; i < members.length; i++) {
      if (members[i].type() != Value.Type.NULL) {
        kept.put(Packed.name(patch, i), withoutNulls(members[i]));
      }
    }
    return Packed.object(kept);
  }

  private static List<byte[]> namesMissingFrom(Value object, LiveNode node, Context context) {
    List<byte[]> missing = new ArrayList<>();
    int count = Packed.children(object).length;
    int at = 0;
    for (LiveNode.Walk walk = node.children(); walk.next(); ) {
      while (at < count && Arrays.compareUnsigned(Packed.name(object, at), walk.name()) < 0) {
        at++;
      }
      if (at == count || !Arrays.equals(Packed.name(object, at), walk.name())) {
        context.collect(walk.name().length + 8L);
        missing.add(walk.name());
      }
    }
    return missing;
  }
}
