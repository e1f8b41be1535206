package dev.loam.internal.machine;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Policy;
import dev.loam.Value;
import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.storage.tree.Index;
import dev.loam.internal.storage.tree.IndexDefinition;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Stores the groups {@code index} and {@code unique} of policies, and gives each object or list the
 * indexes that its key's policy asks for. The tree then keeps those true by itself.
 *
 * <p>A key's record has the groups that are in force and, while {@link IndexBuilds} is at work,
 * those that are to replace them. The node meanwhile has the indexes of both.
 */
final class IndexPolicies {
  static final String IN_FORCE = "now";
  static final String BEING_BUILT = "next";

  private IndexPolicies() {}

  static Key recordKey(Key key, String which) {
    return SystemKeys.recordOf(Policies.INDEX_AREA, key).child(which);
  }

  /** Returns one of a key's two policies, which have only these groups, or null if it lacks it. */
  static @Nullable Policy stored(Context context, Key key, String which) {
    LiveNode record = context.find(recordKey(key, which));
    return record == null ? null : Policy.fromValue(record.value());
  }

  /** Returns a policy with the key's indexes added. */
  static Policy addTo(Policy policy, Context context, Key key) {
    context.inspect(SystemKeys.recordOf(Policies.INDEX_AREA, key));
    Policy stored = stored(context, key, IN_FORCE);
    return stored == null ? policy : joined(policy, stored.indexes(), stored.unique());
  }

  private static Policy joined(Policy base, List<List<String>> indexes, List<List<String>> unique) {
    Policy policy = base;
    for (List<String> fields : indexes) {
      policy = policy.withIndex(fields.toArray(new String[0]));
    }
    for (List<String> fields : unique) {
      policy = policy.withUnique(fields.toArray(new String[0]));
    }
    return policy;
  }

  /** Replaces those of the two groups that a policy sets, at once if few members need filing. */
  static void set(Context context, Key key, Policy given) {
    Policy building = stored(context, key, BEING_BUILT);
    Policy before = building != null ? building : addTo(Policy.NONE, context, key);
    Policy after =
        joined(
            Policy.NONE,
            (given.sets(Policy.Group.INDEX) ? given : before).indexes(),
            (given.sets(Policy.Group.UNIQUE) ? given : before).unique());
    if (hasIndexes(after) || hasIndexes(before) || building != null) {
      IndexBuilds.start(context, key, after);
    }
  }

  static boolean hasIndexes(Policy policy) {
    return policy.has(Policy.Group.INDEX) || policy.has(Policy.Group.UNIQUE);
  }

  /**
   * Gives the nodes that a change has made, or brought from elsewhere, their keys' indexes.
   *
   * @param firstNewLevel the first level of the change's key whose node is new
   */
  static void afterReplacing(Context context, Change change, int firstNewLevel) {
    Key key = change.key();
    for (int level = firstNewLevel; level < key.size(); level++) {
      if (context.find(SystemKeys.recordOf(Policies.INDEX_AREA, key.prefix(level))) != null) {
        adjust(context, key.prefix(level), Long.MAX_VALUE);
      }
    }
    List<Key> keys = new ArrayList<>();
    SystemKeys.collectKeys(
        context, context.find(SystemKeys.mirror(Policies.INDEX_AREA, key)), key, keys);
    if (change.kind() == Change.Kind.MOVE_IN) {
      Key source = requireNonNull(change.other());
      SystemKeys.collectKeys(
          context, context.find(SystemKeys.mirror(Policies.INDEX_AREA, source)), key, keys);
    }
    for (Key indexed : keys) {
      adjust(context, indexed, Long.MAX_VALUE);
    }
  }

  /**
   * Makes a node have the indexes that its key's records ask for, and writes about so many of their
   * entries. Returns whether all are ready.
   */
  static boolean adjust(Context context, Key key, long entries) {
    // An object whose members have all expired may yet get new ones, so it counts too.
    if (!(context.draft.node(key) instanceof Branch branch)) {
      return true;
    }
    List<IndexDefinition> wanted = new ArrayList<>();
    addDefinitions(stored(context, key, IN_FORCE), branch, wanted);
    addDefinitions(stored(context, key, BEING_BUILT), branch, wanted);
    if (!hasReady(branch, wanted)) {
      List<Value> listed = new ArrayList<>();
      for (IndexDefinition definition : wanted) {
        listed.add(definition.toValue());
      }
      context.edit().emit(new Change(Change.Kind.INDEX, key, Value.list(listed), entries, null));
    }
    return hasReady((Branch) requireNonNull(context.draft.node(key)), wanted);
  }

  private static void addDefinitions(
      @Nullable Policy policy, Branch branch, List<IndexDefinition> wanted) {
    List<IndexDefinition> own = new ArrayList<>();
    for (List<String> fields : policy == null ? List.<List<String>>of() : policy.unique()) {
      own.add(IndexDefinition.of(fields, true));
    }
    for (List<String> fields : policy == null ? List.<List<String>>of() : policy.indexes()) {
      IndexDefinition plain = IndexDefinition.of(fields, false);
      if (own.stream().noneMatch(unique -> unique.covers(plain))) {
        own.add(plain);
      }
    }
    for (IndexDefinition definition : own) {
      if (!wanted.contains(definition)
          && (branch.type == Value.Type.OBJECT || definition.suitsItems())) {
        wanted.add(definition);
      }
    }
  }

  private static boolean hasReady(Branch branch, List<IndexDefinition> wanted) {
    for (Index index : branch.indexes()) {
      if (!index.isReady || !wanted.contains(index.definition)) {
        return false;
      }
    }
    return branch.indexes().size() == wanted.size();
  }
}
