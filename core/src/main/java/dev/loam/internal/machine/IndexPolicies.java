package dev.loam.internal.machine;

import dev.loam.Key;
import dev.loam.Policy;
import dev.loam.Value;
import java.util.List;

/** Stores the groups {@code index} and {@code unique} of policies. */
final class IndexPolicies {
  private static final String AREA = "indexes";

  private IndexPolicies() {}

  /** Returns a policy with the key's indexes added. */
  static Policy addTo(Policy policy, Context context, Key key) {
    LiveNode record = context.inspect(SystemKeys.recordOf(AREA, key));
    if (record == null) {
      return policy;
    }
    Policy stored = Policy.fromValue(record.value());
    return joined(policy, stored.indexes(), stored.unique());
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

  /** Replaces those of the two groups that a policy sets. */
  static void set(Context context, Key key, Policy given) {
    Policy before = addTo(Policy.NONE, context, key);
    Policy after =
        joined(
            Policy.NONE,
            (given.sets(Policy.Group.INDEX) ? given : before).indexes(),
            (given.sets(Policy.Group.UNIQUE) ? given : before).unique());
    Value value = after.toValue();
    if (value.asMap().isEmpty()) {
      context.edit().delete(SystemKeys.recordOf(AREA, key));
    } else {
      context.edit().put(SystemKeys.recordOf(AREA, key), value, null);
    }
  }
}
