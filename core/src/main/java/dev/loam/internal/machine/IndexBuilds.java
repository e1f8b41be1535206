package dev.loam.internal.machine;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Policy;
import dev.loam.Value;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * Builds a policy's indexes in steps, each a short commit, so that other writes get their turns and
 * the memtable is flushed as it fills. All of a build's state lies in the tree, so any process or
 * node can take the next step. The policy comes into force with the last one, or never.
 */
public final class IndexBuilds {
  /** Mirrors the keys whose builds are under way. */
  private static final String AREA = "index-builds";

  private static final byte[] AREA_NAME = AREA.getBytes(US_ASCII);

  /** Tells those who wait for a build why it has ended, whoever took that step. */
  private static final String FAILURES = "index-failures";

  private static final long FAILURE_MILLIS = 60_000;
  private static final int STEP_ENTRIES = 4096;

  private IndexBuilds() {}

  /** Takes the first step, whose refusal is that of the command which sets the policy. */
  static void start(Context context, Key key, Policy policy) {
    Editor editor = context.edit();
    editor.delete(SystemKeys.recordOf(FAILURES, key));
    editor.put(IndexPolicies.recordKey(key, IndexPolicies.BEING_BUILT), policy.toValue(), null);
    editor.put(SystemKeys.recordOf(AREA, key), Value.NULL, null);
    advance(context, key);
  }

  private static boolean advance(Context context, Key key) {
    if (!IndexPolicies.adjust(context, key, STEP_ENTRIES)) {
      return false;
    }
    Policy built = requireNonNull(IndexPolicies.stored(context, key, IndexPolicies.BEING_BUILT));
    Key inForce = IndexPolicies.recordKey(key, IndexPolicies.IN_FORCE);
    if (IndexPolicies.hasIndexes(built)) {
      context.edit().put(inForce, built.toValue(), null);
    } else {
      context.edit().delete(inForce);
    }
    end(context, key);
    return true;
  }

  /** Forgets the build, and drops the indexes that the policy in force does not ask for. */
  private static void end(Context context, Key key) {
    context.edit().delete(IndexPolicies.recordKey(key, IndexPolicies.BEING_BUILT));
    context.edit().delete(SystemKeys.recordOf(AREA, key));
    IndexPolicies.adjust(context, key, Long.MAX_VALUE);
  }

  /** Returns a key whose build is under way, or null if there is none. */
  public static @Nullable Key anyUnfinished(Tree tree, long nowMillis) {
    if (tree.find(tree.space(true), AREA_NAME) == null) {
      return null;
    }
    Key key = Key.root();
    LiveNode place = requireNonNull(Context.reading(tree, nowMillis).find(SystemKeys.of(AREA)));
    while (place.member(SystemKeys.RECORD) == null) {
      LiveNode.Walk walk = place.children();
      walk.next();
      key = Packed.child(key, requireNonNull(SystemKeys.unmirrored(walk.name())));
      place = walk.member();
    }
    return key;
  }

  /**
   * Takes the next step of a key's build, if it has one. A failure must be committed, since it ends
   * the build, so it is part of the result. Read that with {@link #isDone}.
   */
  public record Step(Key key) implements WriteCommand<Value>, Returns.OfValue {
    /** Returns whether no step is left, or throws why the build has failed. */
    public static boolean isDone(Value result) {
      if (result.type() == Value.Type.BOOLEAN) {
        return result.asBoolean();
      }
      Value[] kindAndMessage = Packed.children(result);
      throw LoamException.of(
          LoamException.Kind.valueOf(kindAndMessage[0].asString()), kindAndMessage[1].asString());
    }

    @Override
    public Value run(Context context) {
      context.access().checkWrite(key);
      Key failure = SystemKeys.recordOf(FAILURES, key);
      if (!context.exists(SystemKeys.recordOf(AREA, key))) {
        LiveNode failed = context.inspect(failure);
        return failed == null ? Value.of(true) : failed.value();
      }
      try {
        return Value.of(NestedCommand.run(new Advance(key), context).booleanValue());
      } catch (LoamException refusal) {
        if (refusal.kind() != LoamException.Kind.DUPLICATE
            && refusal.kind() != LoamException.Kind.LIMIT) {
          throw refusal;
        }
        end(context, key);
        String message = refusal.getMessage() + "; the indexes are as they were";
        Value result = Value.list(Value.of(refusal.kind().name()), Value.of(message));
        LifetimeEdits.putErasable(context, failure, result, context.nowMillis() + FAILURE_MILLIS);
        return result;
      }
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.BUILD_INDEXES.writeTo(out).key(key);
    }
  }

  /** The part of a step that is undone if it is refused. */
  private record Advance(Key key) implements WriteCommand<Boolean>, Returns.OfBoolean {
    @Override
    public Boolean run(Context context) {
      return advance(context, key);
    }

    @Override
    public void encode(Encoder out) {
      throw new UnsupportedOperationException("it runs only inside a step");
    }
  }
}
