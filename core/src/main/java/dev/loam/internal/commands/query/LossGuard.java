package dev.loam.internal.commands.query;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.tree.MergeRule;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.value.Packed;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a write without {@code -r} that would destroy everything that a node holds. An unset
 * variable makes a path one name short, and the write then falls on the parent of the node that was
 * meant.
 */
final class LossGuard {
  private static final String REMEDY = "put -r before the path if its members are to go too";

  private LossGuard() {}

  static void check(Query query, Context context, Key key, LiveNode node) {
    if (query.has(Option.RECURSIVE)) {
      return;
    }
    switch (query.operator) {
      case ASSIGN -> refuseAnyMember("replace", key, node);
      case DELETE -> {
        // A list's item is one value, as it is to --pop.
        if (context.enteredList(key) == null
            || requireNonNull(context.inspect(key.parent())).type() != Value.Type.LIST) {
          refuseAnyMember("delete", key, node);
        }
      }
      case POP -> refuseAnyMember("pop", key, node);
      default -> {
        if (context.rules() != RulesVersion.V1) {
          checkSinceV2(query, context, key, node);
        }
      }
    }
  }

  private static void checkSinceV2(Query query, Context context, Key key, LiveNode node) {
    switch (query.operator) {
      case SET, REVISE -> checkReplacement(key, node, query.operand());
      case MERGE -> checkImport(key, node);
      case EXPIRE -> checkDeadline(key, node, requireNonNull(query.lifetime), context.nowMillis());
      default -> {}
    }
  }

  private static void refuseAnyMember(String action, Key key, LiveNode node) {
    if (node.type() == Value.Type.OBJECT && !node.isEmpty()) {
      throw Editor.wrongType(action, key, node.type(), REMEDY);
    }
  }

  /** A value that shares a name with the object is taken for a new version of it. */
  private static void checkReplacement(Key key, LiveNode node, Value value) {
    int count = value.type() == Value.Type.OBJECT ? Packed.children(value).length : 0;
    for (int i = 0; i < count; i++) {
      if (node.member(Packed.name(value, i)) != null) {
        return;
      }
    }
    refuseSeveralMembers(key, node);
  }

  private static void refuseSeveralMembers(Key key, LiveNode node) {
    if (hasSeveralMembers(node)) {
      throw refusal("cannot replace " + key + ": none of its members would be kept; " + REMEDY);
    }
  }

  /**
   * Whoever imports onto a list may well mean to add to it. A list further down is taken for a
   * setting, and is replaced.
   */
  private static void checkImport(Key key, LiveNode node) {
    if (node.type() == Value.Type.LIST && !node.isEmpty()) {
      throw Editor.wrongType(
          "import into",
          key,
          node.type(),
          "put -r before the path to replace its items, or write --import FILE --append to add to"
              + " them");
    }
  }

  /** Returns the guard of the objects that a merge comes upon, or null if the query needs none. */
  static MergeRule.@Nullable Guard ofMerge(Query query, Context context) {
    return query.has(Option.RECURSIVE) || context.rules() == RulesVersion.V1
        ? null
        : LossGuard::refuseSeveralMembers;
  }

  /**
   * Only an earlier deadline is refused. A later one, as for a session that is in use, loses no
   * data.
   */
  private static void checkDeadline(Key key, LiveNode node, Lifetime lifetime, long nowMillis) {
    if (lifetime.kind() != Lifetime.Kind.STICKY
        && nowMillis + lifetime.millis() < node.expiresMillis()
        && hasSeveralMembers(node)) {
      throw refusal("cannot expire " + key + ": all of its members would end with it; " + REMEDY);
    }
  }

  private static boolean hasSeveralMembers(LiveNode node) {
    int count = 0;
    if (node.type() == Value.Type.OBJECT) {
      for (LiveNode.Walk walk = node.children(); count < 2 && walk.next(); ) {
        count++;
      }
    }
    return count == 2;
  }

  private static LoamException refusal(String message) {
    return new LoamException(LoamException.Kind.WRONG_TYPE, message);
  }
}
