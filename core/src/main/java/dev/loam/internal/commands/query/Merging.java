package dev.loam.internal.commands.query;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.value.Packed;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Merges a value into what is stored, member by member. Unlike a merge patch, it keeps nulls. */
record Merging(Context context) {
  /** Adds an object's members to those that are there, and replaces anything else. */
  void merge(Key key, Value value) {
    LiveNode node = value.type() == Value.Type.OBJECT ? context.inspect(key) : null;
    if (node == null || node.type() != Value.Type.OBJECT) {
      context.edit().put(key, value, null);
      return;
    }
    Value[] members = Packed.children(value);
    for (int i = 0; i < members.length; i++) {
      merge(Packed.child(key, Packed.name(value, i)), members[i]);
    }
  }

  /** Makes the node equal to the value, by edits in place of only what differs. */
  void revise(Key key, Value value) {
    LiveNode node = context.inspect(key);
    if (node == null || node.type() != Value.Type.OBJECT || value.type() != Value.Type.OBJECT) {
      if (node == null || !node.holds(value)) {
        context.edit().update(key, value, null);
      }
      return;
    }
    List<byte[]> dropped = namesMissingFrom(value, node);
    Value[] members = Packed.children(value);
    for (int i = 0; i < members.length; i++) {
      revise(Packed.child(key, Packed.name(value, i)), members[i]);
    }
    for (byte[] name : dropped) {
      context.edit().delete(Packed.child(key, name));
    }
    context.edit().keepObject(key, value, node);
  }

  private List<byte[]> namesMissingFrom(Value object, LiveNode node) {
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
